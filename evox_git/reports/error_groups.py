"""Group tool failures by their error, and store the user's mark for each group."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from evox_git.errors import InputError, NotFoundError, StorageError
from evox_git.journal.failures import ToolFailure
from evox_git.journal.state import get_topic_state
from evox_git.journal.storage import get_journal_path
from evox_git.text.error_text import compute_fingerprint

_STATE_TOPIC = "harvest"
# The number of marks that fit in a state file.
_MAX_MARKS = 5000


class Mark(StrEnum):
    OPEN = "open"
    DONE = "done"
    DISMISSED = "dismissed"


class ErrorGroup(NamedTuple):
    """The `failures` with one error fingerprint, oldest first."""

    id: str
    failures: list[ToolFailure]
    mark: Mark

    @property
    def latest_failure(self) -> ToolFailure:
        return self.failures[-1]

    @property
    def example_failure(self) -> ToolFailure:
        """The latest resolved failure or, if none was resolved, the latest failure."""
        resolved = [failure for failure in self.failures if failure.is_resolved]
        return resolved[-1] if resolved else self.latest_failure

    @property
    def has_recurred(self) -> bool:
        """Whether the error came back: after its fix was injected, or without being resolved."""
        conversations_with_fix = set()
        for failure in self.failures:
            if (failure.host, failure.conversation) in conversations_with_fix:
                return True
            if failure.has_received_fix:
                conversations_with_fix.add((failure.host, failure.conversation))
        return len(self.failures) > 1 and not self.latest_failure.is_resolved

    @property
    def conversation_count(self) -> int:
        return len({(failure.host, failure.conversation) for failure in self.failures})


def group_failures(failures: Iterable[ToolFailure]) -> list[ErrorGroup]:
    """Group `failures` by error, the group with the most conversations first."""
    compute_group_id = cache(_compute_group_id)
    failures_by_id = defaultdict(list)
    for failure in sorted(_merge_duplicates(failures), key=lambda failure: failure.timestamp):
        failures_by_id[compute_group_id(failure.text)].append(failure)
    stored_marks = get_topic_state(_STATE_TOPIC).read_values()
    groups = [
        ErrorGroup(group_id, members, _resolve_mark(stored_marks.get(group_id), members[-1]))
        for group_id, members in failures_by_id.items()
    ]
    return sorted(
        groups,
        key=lambda group: (
            -group.conversation_count,
            -len(group.failures),
            -group.latest_failure.timestamp,
            group.id,
        ),
    )


def find_group(groups: Sequence[ErrorGroup], prefix: str) -> ErrorGroup:
    """Return the only one of `groups` whose id starts with `prefix`."""
    prefix = prefix.strip().lower()
    matches = [group for group in groups if prefix and group.id.startswith(prefix)]
    if len(matches) > 1:
        raise InputError(f"{len(matches)} error ids start with {prefix}.", "Give more digits.")
    if not matches:
        raise NotFoundError(
            f"No error id starts with `{prefix[:20]}`.",
            "List the ids with `evox harvest --all`, using the same paths and --days.",
        )
    return matches[0]


def save_marks(marks: Mapping[str, Mark]) -> None:
    """Store `marks` by group id, and discard the oldest stored marks beyond the limit."""
    state_file = get_topic_state(_STATE_TOPIC)
    with state_file as stored_marks:
        for group_id, mark in marks.items():
            # Removing the key first keeps the dict ordered by age.
            stored_marks.pop(group_id, None)
            if mark != Mark.OPEN:
                stored_marks[group_id] = [mark, round(time.time(), 3)]
        for group_id in list(stored_marks)[:-_MAX_MARKS]:
            del stored_marks[group_id]
    if not state_file.is_saved:
        raise StorageError(f"Cannot save the marks in {get_journal_path()}.", "Run `evox doctor`.")


def _merge_duplicates(failures: Iterable[ToolFailure]) -> Iterable[ToolFailure]:
    """Keep one failure for each call, which may be in both the journal and a transcript."""
    failures_by_call: dict[object, ToolFailure] = {}
    for index, failure in enumerate(failures):
        key = (failure.conversation, failure.call_id) if failure.call_id else index
        first = failures_by_call.setdefault(key, failure)
        if failure.is_resolved and not first.is_resolved:
            first.mark_resolved(failure.fix_command)
    return failures_by_call.values()


def _compute_group_id(error: str) -> str:
    return hashlib.sha256(compute_fingerprint(error).encode(errors="replace")).hexdigest()[:8]


def _resolve_mark(stored_mark: object, latest_failure: ToolFailure) -> Mark:
    """Return the effective mark: `dismissed` is permanent, and a recurrence ends `done`."""
    match stored_mark:
        case [Mark.DISMISSED, _]:
            return Mark.DISMISSED
        case [Mark.DONE, float(marked_at)] if latest_failure.timestamp <= marked_at:
            return Mark.DONE
    return Mark.OPEN
