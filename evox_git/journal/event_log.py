"""The event log: JSON Lines in a fixed number of rotating segment files.

Every hook writes to it. A write takes constant time, never waits for the disk and never raises.
Corruption affects only the lines that it overwrites. Masking and reading are imported on demand,
because most hooks need neither.
"""

import json
import os
import time
from collections.abc import Iterator
from enum import StrEnum
from io import FileIO

from evox_git.journal.storage import get_journal_path, list_directory, open_locked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.journal.reader import JournalEvent

MAX_SEGMENT_BYTES = 8 * 2**20
MAX_SEGMENTS = 8
MAX_TEXT_LENGTH = 2000
MAX_LIST_LENGTH = 50
_MAX_LABEL_LENGTH = 200
# Longer than any secret, so that a secret split by truncation lies entirely in the removed part.
_TRUNCATION_MARGIN = 4000
# Fields whose values come from evox or a host, never from the user. All other fields are masked.
_LABEL_FIELDS = frozenset(
    {"host", "model", "conversation", "session", "call", "trigger", "tool", "mode"}
    | {"gene", "genes", "verb", "cause", "state", "outcome", "skill", "group", "hook", "targets"}
)
_SEGMENT_PREFIX = "v1-"
_SEGMENT_SUFFIX = ".jsonl"


class JournalEventKind(StrEnum):
    PROMPT = "prompt"
    RECALL = "recall"
    INJECTION = "injection"
    ERROR = "error"
    FIX = "fix"
    DEPOSIT = "deposit"
    FEEDBACK = "feedback"
    VERIFICATION = "verification"
    SESSION_OPEN = "session-open"
    SESSION_CLOSE = "session-close"
    HOOK_FAILURE = "hook-failure"
    SKILL_USE = "skill-use"
    ASSIGNMENT = "assignment"
    OUTCOME = "outcome"


class ObservedOutcome(StrEnum):
    """What a hook observed after a gene matched."""

    # The failing command later succeeded.
    RECOVERED = "recovered"
    # An error matched the gene again.
    RECURRED = "recurred"


def record_event(kind: JournalEventKind, **fields: str | float | list[str] | None) -> bool:
    """Append an event of the given `kind`, and return whether it was stored.

    `fields` that are None are omitted.
    """
    event: dict[str, object] = {"kind": kind, "at": round(time.time(), 3)}
    for name, value in fields.items():
        sanitize = _truncate_label if name in _LABEL_FIELDS else sanitize_text
        if isinstance(value, str):
            event[name] = sanitize(value)
        elif isinstance(value, list):
            event[name] = [sanitize(item) for item in value[:MAX_LIST_LENGTH]]
        elif value is not None:
            event[name] = value
    line = json.dumps(event, ensure_ascii=False, separators=(",", ":")) + "\n"
    try:
        return _append_line(line.encode(errors="replace"))
    except OSError:
        return False


def sanitize_text(text: str) -> str:
    """Mask the secrets in `text`, and remove its middle if it exceeds MAX_TEXT_LENGTH."""
    if not text:
        return text
    from evox_git.gates import mask_leaks

    part_length = MAX_TEXT_LENGTH // 2 - 2
    window_length = part_length + _TRUNCATION_MARGIN
    if len(text) <= 2 * window_length:
        head = tail = mask_leaks(text)
        if len(head) <= MAX_TEXT_LENGTH:
            return head
    else:
        head = mask_leaks(text[:window_length])[:-_TRUNCATION_MARGIN]
        tail = mask_leaks(text[-window_length:])[_TRUNCATION_MARGIN:]
    return f"{head[:part_length]}\n…\n{tail[-part_length:]}"


def read_events(
    *kinds: JournalEventKind,
    since: float = 0,
    substring: str = "",
    newest_first: bool = False,
    problems: list[str] | None = None,
) -> Iterator[JournalEvent]:
    """Yield the events of `kinds` (default: all) from the timestamp `since` on.

    `substring` is an optimization: events whose JSON does not contain it may be skipped.
    A message for each unreadable line or file is appended to `problems`.
    """
    from evox_git.journal.reader import read_segment_events

    if problems is None:
        problems = []
    paths = list_segment_paths()
    for path in reversed(paths) if newest_first else paths:
        yield from read_segment_events(path, kinds, since, substring, newest_first, problems)


def list_segment_paths() -> list[str]:
    """Return the paths of the segment files, oldest first."""
    return [_get_segment_path(number) for number in _list_segment_numbers()]


def _truncate_label(text: str) -> str:
    return text[:_MAX_LABEL_LENGTH]


def _list_segment_numbers() -> list[int]:
    stems = (
        name.removeprefix(_SEGMENT_PREFIX).removesuffix(_SEGMENT_SUFFIX)
        for name in list_directory(get_journal_path())
        if name.endswith(_SEGMENT_SUFFIX)
    )
    return sorted(int(stem) for stem in stems if stem.isdecimal())


def _get_segment_path(number: int) -> str:
    return get_journal_path(f"{_SEGMENT_PREFIX}{number:06}{_SEGMENT_SUFFIX}")


def _append_line(line: bytes) -> bool:
    numbers = _list_segment_numbers()
    current_number = max(numbers, default=1)
    try:
        with open_locked(_get_segment_path(current_number)) as file:
            if file.seek(0, os.SEEK_END) < MAX_SEGMENT_BYTES:
                return _write_line(file, line)
    except BlockingIOError, PermissionError, IsADirectoryError:
        pass  # A suspended process holds the lock, or the file is not writable: start a new one.
    with open_locked(_get_segment_path(current_number + 1)) as file:
        is_written = _write_line(file, line)
    for number in numbers[: 1 - MAX_SEGMENTS]:
        try:  # noqa: SIM105 (contextlib is slow to import)
            os.remove(_get_segment_path(number))
        except OSError:
            pass  # Another process removed it or, on Windows, reads it. The next rotation retries.
    return is_written


def _write_line(file: FileIO, line: bytes) -> bool:
    file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
    # A full disk or a crash can leave a partial line, which must not corrupt this one.
    if file.read(1) not in (b"", b"\n"):
        line = b"\n" + line
    return file.write(line) == len(line)
