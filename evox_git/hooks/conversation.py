"""The state that hooks store for each conversation, and its journal events."""

import os
from zlib import crc32

from evox_git.hooks import failure_tracking
from evox_git.hooks.skill_activity import SkillActivity
from evox_git.hosts.events import HookEvent
from evox_git.journal import event_log, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from evox_git.hooks.failure_tracking import OpenFailure
    from evox_git.recall.results import RecalledGene

# Genes are shown, and stored in the state, by this prefix of their id.
SHORT_ID_LENGTH = 12
_MAX_RECENT_EVENTS = 16
_MAX_COVERED_ERRORS = 200
_MAX_OFFERS_PER_TASK = 2


class ConversationState:
    """The stored state of the conversation that an event belongs to.

    It is a reusable context manager: entering locks and loads the state file, and exiting saves
    it. A *task* lasts from one prompt to the next. Only this class uses the stored keys:

    - recent: checksums of the latest events.
    - session: the id of the open journal session.
    - shown, unanswered: short ids of the genes shown, and of those that await feedback.
    - spent: the bytes of gene text injected in this task.
    - matched: short ids of the genes that matched, whether they were shown or withheld.
    - group: the holdout group, from the first match on.
    - deferred: results for an action, to inject with that action's result.
    - failures: the open failures.
    - covered: fingerprints of errors that need no deposit offer.
    - deposited: whether the agent has deposited since the last prompt or stop.
    - offers: the number of deposit offers in this task.
    - asked: whether a hook has extended a turn in this task.
    - overdue: whether a feedback request must be sent with the next prompt.
    - skills: the values of `SkillActivity`.
    """

    __slots__ = ("_file", "_values")

    def __init__(self, event: HookEvent) -> None:
        self._file = state.get_conversation_state(event.host, event.conversation or event.cwd)
        self._values: dict[str, Any] = {}

    def __enter__(self) -> ConversationState:
        self._values = self._file.__enter__()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *details: object) -> None:
        self._file.__exit__(error_type, *details)

    @property
    def is_saved(self) -> bool:
        """Whether the last `with` block saved its changes."""
        return self._file.is_saved

    @property
    def is_writable(self) -> bool:
        """Whether the current `with` block has opened the state file."""
        return self._file.is_open

    def clear(self) -> None:
        self._values.clear()

    def register_event(self, event: HookEvent) -> bool:
        """Record `event` and return True, or return False if it duplicates a recent event.

        A host may run both user and project hooks, and Cursor also runs Claude Code's.
        """
        fields = (event.kind, event.call_id, event.tool, event.command[:500], event.text[-2000:])
        checksum = crc32("\0".join(fields).encode(errors="replace"))
        recent = self._values.get("recent", [])
        # The events of concurrent tool calls interleave. Other duplicates are consecutive.
        if checksum in (recent if event.call_id else recent[-1:]):
            return False
        if event.tool:
            self._values["recent"] = [*recent, checksum][-_MAX_RECENT_EVENTS:]
        else:
            self._values["recent"] = [checksum]
        return True

    # Tasks

    def start_task(self) -> str:
        """Reset the per-task limits, and return the id of the task's new journal session."""
        self._values.update(deferred=[], spent=0, offers=0, asked=False, overdue=False)
        self._values["failures"] = failure_tracking.carry_over_failures(self._failures)
        session_id = os.urandom(16).hex()
        self._values["session"] = session_id
        return session_id

    def pop_session(self) -> str | None:
        """Remove and return the id of the open journal session, if there is one."""
        session_id: str | None = self._values.pop("session", None)
        return session_id

    @property
    def has_skill_activity(self) -> bool:
        return "skills" in self._values

    def get_skill_activity(self) -> SkillActivity:
        """Return the skill activity, creating it if necessary."""
        return SkillActivity(self._values.setdefault("skills", {}))

    # Injected genes

    @property
    def injected_bytes(self) -> int:
        """The size of the gene text injected in this task."""
        return int(self._values.get("spent", 0))

    def add_injected_bytes(self, byte_count: int) -> None:
        self._values["spent"] = self.injected_bytes + byte_count

    def is_shown(self, gene_id: str) -> bool:
        return gene_id[:SHORT_ID_LENGTH] in self._values.get("shown", [])

    def mark_shown(self, gene_ids: list[str]) -> None:
        """Record that the agent has seen `gene_ids`, which then await feedback."""
        new_ids = [gene_id[:SHORT_ID_LENGTH] for gene_id in gene_ids if not self.is_shown(gene_id)]
        self._values.setdefault("shown", []).extend(new_ids)
        self._values["unanswered"] = self.unanswered_ids + new_ids

    def forget_shown(self) -> None:
        """Allow every gene to be injected again, and request no feedback on the earlier ones."""
        self._values.update(shown=[], unanswered=[], spent=0)

    def register_matches(self, gene_ids: list[str]) -> list[str]:
        """Record that `gene_ids` matched, and return those that had matched or been shown."""
        matched_ids = self._values.setdefault("matched", [])
        repeated_ids = []
        for gene_id in gene_ids:
            short_id = gene_id[:SHORT_ID_LENGTH]
            if short_id in matched_ids or self.is_shown(gene_id):
                repeated_ids.append(gene_id)
            if short_id not in matched_ids:
                matched_ids.append(short_id)
        return repeated_ids

    @property
    def holdout_group(self) -> str | None:
        group: str | None = self._values.get("group")
        return group

    def set_holdout_group(self, group: str) -> None:
        self._values["group"] = group

    def defer_results(self, results: list[RecalledGene]) -> None:
        """Store `results` until `pop_deferred_results`."""
        self._values["deferred"] = results

    def pop_deferred_results(self) -> list[RecalledGene]:
        results: list[RecalledGene] = self._values.pop("deferred", [])
        return results

    # Feedback

    @property
    def unanswered_ids(self) -> list[str]:
        """The short ids of the shown genes that await feedback."""
        return list(self._values.get("unanswered", []))

    @property
    def is_feedback_overdue(self) -> bool:
        """Whether the last turn ended while genes still awaited feedback."""
        return bool(self._values.get("overdue"))

    @property
    def has_extended_turn(self) -> bool:
        """Whether a hook has blocked a stop in this task."""
        return bool(self._values.get("asked"))

    def mark_answered(self, id_prefixes: tuple[str, ...]) -> None:
        """Record feedback on the genes whose short ids start with one of `id_prefixes`."""
        self._values["unanswered"] = [
            gene_id for gene_id in self.unanswered_ids if not gene_id.startswith(id_prefixes)
        ]

    def clear_unanswered(self) -> None:
        self._values.pop("unanswered", None)

    def end_turn(self, is_extended: bool) -> None:
        """Record a stop. Genes that still await feedback are requested with the next prompt."""
        self._values["overdue"] = bool(self.unanswered_ids)
        self._values["asked"] = self.has_extended_turn or is_extended

    # Failures

    @property
    def _failures(self) -> list[OpenFailure]:
        failures: list[OpenFailure] = self._values.get("failures", [])
        return failures

    @property
    def has_unresolved_failure(self) -> bool:
        """Whether a non-trivial failure of the current task is still open."""
        return any(failure["notable"] and not failure.get("old") for failure in self._failures)

    def add_failure(self, event: HookEvent, error: str) -> OpenFailure:
        """Start tracking the call in `event`, which failed with `error`, and return its record."""
        failures = failure_tracking.add_failure(self._failures, event, error)
        self._values["failures"] = failures
        return failures[-1]

    def resolve_failures(self, event: HookEvent) -> list[OpenFailure]:
        """Close the failures that the successful `event` retries, and return them."""
        return failure_tracking.resolve_failures(self._failures, event)

    def attach_genes(self, failure: OpenFailure, gene_ids: list[str]) -> None:
        """Add `gene_ids` to the genes of the open failure that has the goal of `failure`."""
        for stored in self._failures:
            if stored["goal"] == failure["goal"]:
                stored["genes"] = list(dict.fromkeys([*stored.get("genes", []), *gene_ids]))

    def mark_failures_deposited(self) -> None:
        """Record a deposit, and prevent deposit offers for the open failures."""
        self._values["deposited"] = True
        for failure in self._failures:
            failure["notable"] = False

    def pop_deposited(self) -> bool:
        """Return whether the agent has deposited since the last call."""
        return bool(self._values.pop("deposited", False))

    def mark_covered(self, failure: OpenFailure) -> None:
        """Prevent deposit offers for errors with the fingerprint of `failure`."""
        fingerprints = [*self._values.get("covered", []), failure["fingerprint"]]
        self._values["covered"] = fingerprints[-_MAX_COVERED_ERRORS:]

    def can_offer_deposit(self, failure: OpenFailure) -> bool:
        """Return whether `failure` is not covered and this task is below its limit of offers."""
        is_covered = failure["fingerprint"] in self._values.get("covered", [])
        return not is_covered and self._values.get("offers", 0) < _MAX_OFFERS_PER_TASK

    def record_deposit_offer(self, failure: OpenFailure) -> None:
        self._values.setdefault("covered", []).append(failure["fingerprint"])
        self._values["offers"] = self._values.get("offers", 0) + 1


def record_journal_event(
    event: HookEvent, kind: event_log.JournalEventKind, **fields: str | int | list[str] | None
) -> None:
    """Record a journal event of `kind` with `fields` and the source of the hook `event`."""
    event_log.record_event(
        kind,
        host=event.host,
        conversation=event.conversation or None,
        model=event.model or None,
        **fields,
    )
