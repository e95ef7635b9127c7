"""Discovery and parsing of the hosts' JSON Lines transcripts."""

import json
import os
from codecs import BOM_UTF8
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from evox_git.errors import InputError
from evox_git.files import StrPath
from evox_git.hosts.registry import list_hosts
from evox_git.hosts.spec import HostSpec
from evox_git.hosts.transcript_branches import find_abandoned_lines
from evox_git.hosts.transcript_steps import JsonObject, RecordReader, StepKind, TranscriptStep
from evox_git.text.injected_text import strip_injected_text

MAX_LINE_BYTES = 32 * 2**20
# A file that starts with more unrecognized lines than this is not a transcript.
_MAX_UNRECOGNIZED_LINES = 200


def find_user_transcripts(since: float = 0.0, problems: list[str] | None = None) -> list[str]:
    """Return the current user's transcripts modified at or after the timestamp `since`.

    Append a message to `problems` for each unreadable path.
    """
    if problems is None:
        problems = []
    paths = []
    for host in list_hosts():
        if not host.transcript_directory:
            continue
        directory = Path(host.get_config_directory(), host.transcript_directory)
        if os.path.lexists(directory):
            paths += find_transcripts(directory, since, problems)
    return paths


def find_transcripts(directory: StrPath, since: float, problems: list[str]) -> list[str]:
    """Return the JSON Lines files under `directory` modified at or after the timestamp `since`.

    Append a message to `problems` for each unreadable path.
    """

    def report_error(error: OSError) -> None:
        problems.append(f"{error.filename}: {error.strerror}")

    paths = []
    for parent, _, names in os.walk(directory, onerror=report_error):
        for name in names:
            if not name.lower().endswith(".jsonl"):
                continue
            path = os.path.join(parent, name)
            try:
                if os.path.getmtime(path) >= since:
                    paths.append(path)
            except OSError as error:
                report_error(error)
    return sorted(paths)


def read_transcript(
    path: StrPath, problems: list[str], *, current_branch_only: bool = False
) -> Iterator[TranscriptStep]:
    """Yield the steps of the transcript at `path`, without the text that evox injected.

    A turn's answer is only the agent's last message, after its last tool call. Append a message to
    `problems` for each malformed line. Raise InputError if the file is not a readable transcript.
    If `current_branch_only`, omit the conversation branches that the user abandoned.
    """
    skipped_lines = find_abandoned_lines(_read_lines(path)) if current_branch_only else set()
    pending_calls: dict[str, TranscriptStep] = {}
    pending_answer = None
    for step in _parse_steps(path, problems, skipped_lines):
        if step.kind == StepKind.ANSWER:
            pending_answer = step
            continue
        if pending_answer and step.kind == StepKind.PROMPT:
            yield pending_answer
        pending_answer = None
        if step.kind == StepKind.CALL:
            pending_calls[step.call_id] = step
        elif step.kind == StepKind.RESULT and step.call_id in pending_calls:
            call = pending_calls.pop(step.call_id)
            step = step._replace(tool=call.tool, arguments=call.arguments)
        yield step
    if pending_answer:
        yield pending_answer


def _parse_steps(
    path: StrPath, problems: list[str], skipped_lines: set[int]
) -> Iterator[TranscriptStep]:
    """Yield every step in `path`, using the reader of the first host that recognizes a record."""
    host_name = ""
    reader: RecordReader | None = None
    # The line number and reason of each error before the host is detected.
    early_errors: list[tuple[int, str]] = []
    timestamp = 0.0
    for line_number, line in _read_lines(path):
        if line_number in skipped_lines:
            continue
        try:
            record = _decode_record(line)
            if reader is None:
                host_name, reader = _detect_host(record)
            steps = list(reader.parse_record(record))
            if steps:
                timestamp = _parse_timestamp(record) or timestamp
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            if reader:
                problems.append(f"{path}:{line_number}: {_describe_error(error)}")
            else:
                early_errors.append((line_number, _describe_error(error)))
            if len(early_errors) > _MAX_UNRECOGNIZED_LINES:
                break
            continue
        for step in steps:
            yield step._replace(
                text=strip_injected_text(step.text).strip(),
                timestamp=timestamp,
                host=host_name,
                conversation=reader.conversation or Path(path).stem,
                model=reader.model,
            )
    if early_errors and reader is None:
        _, first_reason = early_errors[0]
        *names, last_name = (host.display_name for host in _list_readable_hosts())
        raise InputError(
            f"{path} is not a {', '.join(names)} or {last_name} transcript ({first_reason}).",
            "Pass the host's .jsonl file, encoded as UTF-8 with one JSON object per line.",
        )
    problems.extend(f"{path}:{line_number}: {reason}" for line_number, reason in early_errors)


def _list_readable_hosts() -> list[HostSpec]:
    return [host for host in list_hosts() if host.transcript_directory]


def _detect_host(record: JsonObject) -> tuple[str, RecordReader]:
    """Return the name and a new reader of the host that wrote `record`, or raise ValueError."""
    for host in _list_readable_hosts():
        reader: RecordReader = host.load_module("transcript").TranscriptReader()
        if reader.can_parse(record):
            return host.name, reader
    raise ValueError("not a record of a known host")


def _read_lines(path: StrPath) -> Iterator[tuple[int, bytes]]:
    """Yield the number and content of each non-blank line in `path`."""
    try:
        with open(path, "rb") as file:
            line_number = 0
            while line := file.readline(MAX_LINE_BYTES + 1):
                line_number += 1
                if len(line) > MAX_LINE_BYTES:
                    raise InputError(
                        f"{path}:{line_number} exceeds the line limit of {MAX_LINE_BYTES:,} bytes.",
                        "Pass a copy of the file without that line.",
                    )
                if not line.isspace():
                    yield line_number, line
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from error


def _decode_record(line: bytes) -> JsonObject:
    record = json.loads(line.removeprefix(BOM_UTF8).decode())
    if not isinstance(record, dict):
        raise ValueError("not a JSON object")
    return record


def _parse_timestamp(record: JsonObject) -> float | None:
    if "timestamp" not in record:
        return None
    try:
        timestamp = datetime.fromisoformat(record["timestamp"])
    except ValueError, TypeError:
        raise ValueError("the timestamp is not in ISO 8601 format") from None
    return timestamp.replace(tzinfo=timestamp.tzinfo or UTC).timestamp()


def _describe_error(error: Exception) -> str:
    match error:
        case UnicodeDecodeError():
            return "not UTF-8 text"
        case json.JSONDecodeError() | RecursionError():
            return "not valid JSON"
        case KeyError():
            return f"the record lacks {error}"
        case ValueError():
            return str(error)
        case _:
            return "a field has an unexpected type"
