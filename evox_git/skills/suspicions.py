"""Local storage for suspicions, which hooks record and a user may confirm."""

import time
from zlib import crc32

from evox_git.errors import NotFoundError
from evox_git.journal import event_log, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.skills.state_types import Suspicion

MAX_SUSPICIONS = 128
# Even at six bytes per escaped character, MAX_SUSPICIONS texts fit in one state file.
_MAX_TEXT_LENGTH = 250
_TOPIC = "skill-suspicions"


def record_suspicion(kind: str, text: str, skill: str, conversation: str) -> str:
    """Store a suspicion about `skill` and return its id.

    Return an empty string if `conversation` already has one with the same `kind` and `text`, or if
    the state file cannot be written.
    """
    checksum = crc32(f"{kind} {conversation} {text}".encode(errors="replace"))
    suspicion_id = f"{checksum:08x}"
    state_file = state.get_topic_state(_TOPIC)
    with state_file as suspicions:
        if suspicion_id in suspicions:
            return ""
        suspicions[suspicion_id] = {
            "kind": kind,
            "text": event_log.sanitize_text(text)[:_MAX_TEXT_LENGTH],
            "skill": skill,
            "at": int(time.time()),
        }
        if len(suspicions) > MAX_SUSPICIONS:
            oldest_id = next(iter(suspicions))
            del suspicions[oldest_id]
    return suspicion_id if state_file.is_saved else ""


def list_suspicions() -> list[Suspicion]:
    """Return all stored suspicions, oldest first."""
    suspicions = state.get_topic_state(_TOPIC).read_values()
    for suspicion_id, suspicion in suspicions.items():
        suspicion["id"] = suspicion_id
    return list(suspicions.values())


def get_suspicion(suspicion_id: str) -> Suspicion:
    """Return the suspicion with `suspicion_id`, or raise NotFoundError."""
    for suspicion in list_suspicions():
        if suspicion["id"] == suspicion_id.strip().lower():
            return suspicion
    raise NotFoundError(
        f"Suspicion `{suspicion_id[:20]}` does not exist.",
        "Run `evox skill suspicions` to list the ids.",
    )


def confirm_suspicion(suspicion_id: str, candidate_id: str) -> None:
    """Record that the suspicion `suspicion_id` led to the candidate `candidate_id`."""
    with state.get_topic_state(_TOPIC) as suspicions:
        if suspicion_id in suspicions:
            suspicions[suspicion_id]["candidate"] = candidate_id
