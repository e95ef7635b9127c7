"""The part of a conversation's state that tracks skills."""

from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_HISTORY_LENGTH = 100


class SkillActivity:
    """A view of the `skills` object in a locked `ConversationState`.

    Only this class uses the object's keys:

    - turn, finished: the number of turns started and finished.
    - running: whether a turn is in progress.
    - used: the name and turn of the last skill loaded.
    - review: whether a review request must be sent with the next prompt.
    - prompts: checksums of the latest prompts.
    - written: the turn and content checksum of the last write, by the checksum of each path.
    - told: whether the agent has been notified of a suspicion.
    """

    __slots__ = ("_values",)

    def __init__(self, values: dict[str, Any]) -> None:
        self._values = values

    @property
    def finished_turn_count(self) -> int:
        return int(self._values.get("finished", 0))

    @property
    def last_skill(self) -> str:
        """The name of the last skill loaded in this conversation, or ""."""
        return str(self._values.get("used", [""])[0])

    def start_turn(self) -> None:
        self._values["turn"] = self._values.get("turn", 0) + 1
        self._values["running"] = True

    def finish_turn(self) -> bool:
        """Finish the running turn. Return False if there is none: an extended turn stops twice."""
        if not self._values.pop("running", False):
            return False
        self._values["finished"] = self.finished_turn_count + 1
        return True

    def register_use(self, skill_name: str) -> bool:
        """Record a load of `skill_name`. Return False if it repeats the last one in this turn."""
        use = [skill_name, self._values.get("turn")]
        is_new = self._values.get("used") != use
        self._values["used"] = use
        return is_new

    def set_review_pending(self, is_pending: bool) -> None:
        self._values["review"] = is_pending

    def pop_review_pending(self) -> bool:
        return bool(self._values.pop("review", False))

    def register_prompt(self, prompt: str) -> int:
        """Record `prompt`, and return how many of the latest prompts were equal to it."""
        checksum = _compute_checksum(prompt)
        history: list[int] = self._values.get("prompts", [])
        self._values["prompts"] = [*history, checksum][-_MAX_HISTORY_LENGTH:]
        return history.count(checksum)

    def register_write(self, path: str, content: str) -> bool:
        """Record a write to `path`. Return whether it changes what an earlier turn wrote."""
        writes = self._values.setdefault("written", {})
        key = str(_compute_checksum(path))
        turn = self._values.get("turn", 0)
        checksum = _compute_checksum(content)
        # Removing and reinserting the key keeps the least recently written path first.
        previous_turn, previous_checksum = writes.pop(key, (turn, checksum))
        writes[key] = [turn, checksum]
        if len(writes) > _MAX_HISTORY_LENGTH:
            del writes[next(iter(writes))]
        return bool(previous_turn < turn and previous_checksum != checksum)

    def register_notification(self) -> bool:
        """Record a suspicion notification, and return whether it is this conversation's first."""
        is_first = not self._values.get("told")
        self._values["told"] = True
        return is_first


def _compute_checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))
