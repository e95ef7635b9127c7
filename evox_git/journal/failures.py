"""Extract the failed tool calls that may merit a gene from the journal and from transcripts."""

import re
from collections import defaultdict
from dataclasses import dataclass

from evox_git.hosts.transcript_steps import TranscriptStep
from evox_git.journal.event_log import JournalEventKind, read_events, sanitize_text
from evox_git.journal.reader import get_gene_ids

_FAILURE_KINDS = (
    JournalEventKind.ERROR,
    JournalEventKind.FIX,
    JournalEventKind.RECALL,
    JournalEventKind.INJECTION,
)
# The `trigger` of a recall or an injection that a hook performed in response to an error.
ERROR_TRIGGER = "T3"
# The text that hosts add around a command's output.
_HOST_WRAPPER = re.compile(
    r"\AExit code -?\d+\s*|Command exited with code -?\d+\Z|</?tool_use_error>"
)
# Hosts flag these outputs as errors, but the user or a hook stopped the call, or they are empty.
_IGNORED_OUTPUT = re.compile(
    r"The user doesn't want to|\[Request interrupted|Permission to use \S+ .{0,2000}been denied"
    r"|evox needs a person to decide"
    r"|PreToolUse:\S+ hook|(?:Command|Tool call) blocked by|(?:Command|Operation) aborted"
    r"|\(no output\)\s*\Z|\Z"
)
_EVOX_COMMAND = re.compile(r"(?:\A|[;&|(\n])[ \t]{0,8}(?:git[ -]|[\w./~-]{0,200}/)?evox\s")


@dataclass
class ToolFailure:
    """A failed tool call. `text` is its error, and `fix_command` is what resolved it, if known."""

    text: str
    tool: str
    command: str
    host: str
    conversation: str
    call_id: str
    timestamp: float
    is_resolved: bool = False
    fix_command: str = ""
    # Whether a gene that matches the error was injected, before the call or in response to it.
    has_received_fix: bool = False

    def mark_resolved(self, fix_command: str) -> None:
        self.is_resolved = True
        self.fix_command = fix_command


def is_evox_command(command: str) -> bool:
    """Return whether `command` runs evox.

    evox's errors quote the rejected gene, which is not an occurrence of its error.
    """
    return "evox" in command and _EVOX_COMMAND.search(command) is not None


def read_journal_failures(since: float, problems: list[str]) -> list[ToolFailure]:
    """Return the journal's failures from the timestamp `since` on, adding to `problems`."""
    failures = []
    # By conversation and either the call id, the error text, or "" for the latest failure.
    latest_failures: dict[tuple[str, str], ToolFailure] = {}
    injected_ids: defaultdict[str, set[str]] = defaultdict(set)
    for event in read_events(*_FAILURE_KINDS, since=since, problems=problems):
        command = event.get("command", "")
        conversation = event.get("conversation", "")
        call_id = event.get("call", "")
        text = event.get("text", "")
        if event["kind"] == JournalEventKind.FIX:
            if failure := latest_failures.get((conversation, call_id or text)):
                failure.mark_resolved(command)
        elif event["kind"] != JournalEventKind.ERROR:
            gene_ids = get_gene_ids(event)
            if event["kind"] == JournalEventKind.INJECTION:
                injected_ids[conversation].update(gene_ids)
            failure = latest_failures.get((conversation, call_id))
            if failure and event.get("trigger") == ERROR_TRIGGER:
                failure.has_received_fix |= not injected_ids[conversation].isdisjoint(gene_ids)
        elif error := _extract_error(text, command):
            failure = ToolFailure(
                text=error,
                tool=event.get("tool", ""),
                command=command,
                host=event.get("host", ""),
                conversation=conversation,
                call_id=call_id,
                timestamp=event["at"],
            )
            latest_failures[conversation, call_id] = failure
            latest_failures[conversation, text] = failure
            latest_failures[conversation, ""] = failure
            failures.append(failure)
    return failures


def extract_step_failure(step: TranscriptStep) -> ToolFailure | None:
    """Return the failure, if any, in the transcript `step`, sanitized like a journal event."""
    error = _extract_error(step.text, step.command) if step.failed else None
    if error is None:
        return None
    return ToolFailure(
        text=sanitize_text(error),
        tool=step.tool,
        command=sanitize_text(step.command),
        host=step.host,
        conversation=step.conversation,
        call_id=step.call_id,
        timestamp=step.timestamp,
    )


def _extract_error(output: str, command: str) -> str | None:
    text = _HOST_WRAPPER.sub("", output.strip()).strip()
    return None if _IGNORED_OUTPUT.match(text) or is_evox_command(command) else text
