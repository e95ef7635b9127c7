"""Parse the event log's segments. This is separate from the writer so that hooks do not load it."""

import json
import os
import re
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from typing import TypedDict

SECONDS_PER_DAY = 86_400
_MAX_TIMESTAMP = 2**34
_MAX_WARNINGS = 10
_LINE_PREFIX = re.compile(r'\{"kind":"(?P<kind>[a-z-]+)","at":(?P<seconds>\d{10})\.')
_decode_json = json.JSONDecoder().raw_decode


class _OptionalFields(TypedDict, total=False):
    text: str
    query: str
    command: str
    tool: str
    call: str
    host: str
    model: str
    conversation: str
    session: str
    trigger: str
    mode: str
    gene: str
    genes: list[str]
    verb: str
    cause: str
    state: str
    outcome: str
    skill: str
    hook: str
    group: str
    targets: str
    percent: int


class JournalEvent(_OptionalFields):
    """A stored event. `at` is in seconds since the epoch."""

    kind: str
    at: float


class FormattedEvent(_OptionalFields):
    """An event in a command's result. `at` is an ISO 8601 timestamp, as in the ledger."""

    kind: str
    at: str


_STRING_FIELDS = (JournalEvent.__optional_keys__ | {"kind"}) - {"genes", "percent"}


def read_segment(path: str, since: float, problems: list[str]) -> bytes:
    """Return the content of `path`, or nothing if it was last modified before `since`."""
    try:
        if os.path.getmtime(path) >= since - 2:  # FAT rounds modification times to two seconds.
            with open(path, "rb") as file:
                return file.read()
    except FileNotFoundError:
        pass  # A rotation removed the segment after it was listed.
    except OSError as error:
        problems.append(f"{path}: {error.strerror}")
    return b""


def read_segment_events(
    path: str,
    kinds: Collection[str],
    since: float,
    substring: str,
    newest_first: bool,
    problems: list[str],
) -> Iterator[JournalEvent]:
    """Yield the events of the segment `path`. `event_log.read_events` describes the parameters."""
    lines = read_segment(path, since, problems).decode(errors="replace").split("\n")
    since_digits = f"{int(since):010}"
    indexes = range(len(lines))
    for index in reversed(indexes) if newest_first else indexes:
        line = lines[index].removesuffix("\r")
        # The writer puts the kind and the time first, so most lines are skipped without parsing.
        prefix = _LINE_PREFIX.match(line)
        if prefix and (
            prefix["seconds"] < since_digits
            or (kinds and prefix["kind"] not in kinds)
            or substring not in line
        ):
            continue
        if event := parse_event(line):
            if event["at"] >= since and (not kinds or event["kind"] in kinds):
                yield event
        elif line:
            problems.append(f"{path}:{index + 1}: not an event")


def parse_event(line: str) -> JournalEvent | None:
    """Return the event in `line`, or None if `line` is not a valid event."""
    try:
        fields, end = _decode_json(line)
        gene_ids = fields.get("genes", [])
        # `join` raises TypeError for a value that is not a string, and is faster than `isinstance`.
        "".join(map(fields.__getitem__, _STRING_FIELDS.intersection(fields)))
        "".join(gene_ids)
        is_valid = (
            end == len(line)
            and "kind" in fields
            and isinstance(gene_ids, list)
            and 0 <= fields["at"] < _MAX_TIMESTAMP
        )
    except ValueError, TypeError, KeyError, AttributeError, RecursionError:
        return None
    return fields if is_valid else None


def get_gene_ids(event: JournalEvent | FormattedEvent) -> list[str]:
    return [event["gene"]] if "gene" in event else event.get("genes", [])


def get_event_verb(event: JournalEvent | FormattedEvent) -> str:
    """Return `hit` or `negate` for a feedback event, and the kind of any other `event`."""
    return event.get("verb", event["kind"])


def format_timestamp(timestamp: float) -> str:
    """Format `timestamp`, in seconds since the epoch, as the ledger does."""
    text = datetime.fromtimestamp(timestamp, UTC).isoformat(timespec="milliseconds")
    return text.replace("+00:00", "Z")


def format_event(event: JournalEvent) -> FormattedEvent:
    return {**event, "at": format_timestamp(event["at"])}


def format_warnings(problems: Sequence[str]) -> list[str]:
    """Return a warning for each of the first `problems`, and one that counts the rest."""
    warnings = [f"Skipped {problem}" for problem in problems[:_MAX_WARNINGS]]
    if len(problems) > _MAX_WARNINGS:
        remaining_count = len(problems) - _MAX_WARNINGS
        warnings.append(f"Skipped {remaining_count:,} more unreadable lines or files.")
    return warnings
