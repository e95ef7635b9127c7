"""Tracking of a failed call until a retry succeeds, to distinguish a fix from flakiness (T4)."""

import json
from zlib import crc32

from evox_git.hooks import change_relevance, side_effects
from evox_git.hooks.change_relevance import Relevance
from evox_git.hosts.events import HookEvent
from evox_git.journal.event_log import sanitize_text
from evox_git.text import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NotRequired, TypedDict

    class OpenFailure(TypedDict):
        """A failed call, as stored in the conversation's state.

        Texts are masked. Hashes have 16 bits, which can match a word but cannot reveal a secret.
        """

        error: str
        # The checksum of the error's fingerprint.
        fingerprint: int
        tool: str
        call: str
        command: str
        # The hashes of the call's simple commands.
        attempt: list[int]
        # The hashes of the program and operands of the command that must succeed.
        goal: list[int]
        # Whether a retry may have other operands: `pip install b` can retry `pip install a`,
        # but `go test b` does not retry `go test a`.
        open_ended: bool
        # Whether a retry may use another program.
        missing_program: bool
        # Whether the call was read-only.
        reads: bool
        # Whether a fix could be worth a deposit.
        notable: bool
        # Whether the error is a failed assertion.
        assertion: bool
        # The relevant commands since the failure. "" is a change that cannot be named.
        changes: list[str]
        # The ids of the genes that matched this or an earlier failure with the same goal.
        genes: NotRequired[list[str]]
        # Whether the failure occurred in the previous task.
        old: NotRequired[bool]


MAX_COMMAND_LENGTH = 300
_MAX_OPEN_FAILURES = 5
_MAX_CHANGES = 4
_MAX_HASHED_OPERANDS = 20


def add_failure(failures: list[OpenFailure], event: HookEvent, error: str) -> list[OpenFailure]:
    """Return `failures` followed by the call in `event`, which replaces one with the same goal."""
    from evox_git.text.error_text import compute_fingerprint

    fingerprint = compute_fingerprint(error)
    goal = _find_goal(event.simple_commands)
    is_open_ended = (
        goal is not None
        and len(goal.operands) > 1
        and side_effects.has_side_effect(goal.subcommand)
    )
    failure: OpenFailure = {
        "error": sanitize_text(error),
        "fingerprint": crc32(fingerprint.encode(errors="replace")),
        "tool": event.tool,
        "call": event.call_id,
        "command": sanitize_text(event.command),
        "attempt": _hash_attempt(event),
        "goal": _hash_command(goal) if goal else _hash_strings([event.tool]),
        "open_ended": is_open_ended,
        "missing_program": "not found" in error[-200:],
        "reads": shell.are_read_only(event.simple_commands),
        "notable": not is_trivial_error(event, error),
        "assertion": any(keyword in fingerprint.lower() for keyword in ("assert", "expect(")),
        "changes": [],
    }
    other_failures = []
    for other in failures:
        if other["goal"] == failure["goal"]:
            failure["genes"] = other.get("genes", [])
        else:
            other_failures.append(other)
    return [*other_failures, failure][-_MAX_OPEN_FAILURES:]


def resolve_failures(failures: list[OpenFailure], event: HookEvent) -> list[OpenFailure]:
    """Remove and return the `failures` that the successful call in `event` retries.

    The call is added to the `changes` of each failure that it can have fixed. A returned failure
    without changes ended by itself.
    """
    if not failures:
        return []
    is_change = not shell.are_read_only(event.simple_commands) or bool(
        side_effects.detect_side_effects(event)
    )
    retried_failures = [failure for failure in failures if _is_retry(failure, event)]
    for failure in list(failures):
        if failure in retried_failures:
            failures.remove(failure)
            if _is_modified_retry(failure, event):
                failure["changes"].append(_describe_change(event))
        elif is_change:
            _add_change(failure, event)
    return retried_failures


def carry_over_failures(failures: list[OpenFailure]) -> list[OpenFailure]:
    """Return the `failures` that a new task can still fix: those of the previous task."""
    return [{**failure, "old": True} for failure in failures if not failure.get("old")]


def is_trivial_error(event: HookEvent, error: str) -> bool:
    """Return whether `error` is only a misused built-in tool, a missing file or an empty search."""
    if not event.command:
        return bool(event.tool) and not event.tool.lower().startswith("mcp")
    if event.tool == "apply_patch" or "apply_patch" in event.command.split(maxsplit=1):
        return True
    if shell.are_read_only(event.simple_commands) and "no such file" in error.lower():
        return True
    return shell.is_negative_result(event.simple_commands, error)


def is_worth_depositing(failure: OpenFailure) -> bool:
    """Return whether the fixed `failure` is a pitfall. Editing code to pass a test is not one."""
    is_fixed_by_edits = not any(failure["changes"])
    return failure["notable"] and not (failure["assertion"] and is_fixed_by_edits)


def _find_goal(commands: list[shell.SimpleCommand]) -> shell.SimpleCommand | None:
    """Return the last of `commands` that is not read-only, or else the last one."""
    for command in reversed(commands):
        if not command.is_read_only:
            return command
    return commands[-1] if commands else None


def _is_modified_retry(failure: OpenFailure, event: HookEvent) -> bool:
    """Return whether the retry in `event` differs from `failure` in a way that can be the fix."""
    if change_relevance.is_outage(failure["error"]):
        return change_relevance.changes_network_settings(event.command, failure["command"])
    # Only omitting commands is not a fix, because an omitted command may have failed.
    return not set(_hash_attempt(event)) <= set(failure["attempt"])


def _add_change(failure: OpenFailure, event: HookEvent) -> None:
    commands = [] if event.tool == "apply_patch" else event.simple_commands
    relevance = change_relevance.assess_relevance(commands, failure["command"], failure["error"])
    if relevance != Relevance.UNRELATED:
        change = _describe_change(event) if relevance == Relevance.RELATED else ""
        changes = list(dict.fromkeys([*failure["changes"], change]))
        # With more changes than this, only the agent knows which one was the fix.
        failure["changes"] = changes if len(changes) <= _MAX_CHANGES else [""]


def _describe_change(event: HookEvent) -> str:
    """Return the masked command of `event`, or "" for an edit or a long script."""
    if event.tool == "apply_patch" or len(event.command) > MAX_COMMAND_LENGTH:
        return ""
    return sanitize_text(event.command)


def _is_retry(failure: OpenFailure, event: HookEvent) -> bool:
    """Return whether the successful call in `event` achieves the goal of `failure`."""
    goal = failure["goal"]
    if not event.simple_commands:
        return goal == _hash_strings([event.tool])
    if event.is_background or _repeats_error(failure, event):
        return False
    for command in event.simple_commands:
        if command.is_read_only and not failure["reads"]:
            continue
        hashes = _hash_command(command)
        if _is_subsequence(goal, hashes):
            return True
        replaces_operands = failure["open_ended"] and hashes[:2] == goal[:2]
        replaces_program = failure["missing_program"] and len(goal) > 1 and hashes[1:] == goal[1:]
        if (replaces_operands or replaces_program) and not failure["changes"]:
            return True
    return False


def _is_subsequence(items: list[int], sequence: list[int]) -> bool:
    remaining = iter(sequence)
    return all(item in remaining for item in items)


def _repeats_error(failure: OpenFailure, event: HookEvent) -> bool:
    """Return whether `event` has an unknown status and prints the last line of the error again."""
    last_line = failure["error"].rpartition("\n")[2].strip()
    return event.is_status_unknown and " " in last_line and last_line in event.text


def _hash_attempt(event: HookEvent) -> list[int]:
    """Hash the call's commands, ignoring whitespace and commands such as `sleep` or `tail`."""
    commands = event.simple_commands
    if not commands:
        return _hash_strings([json.dumps(event.arguments)])
    significant_commands = [
        command for command in commands if not command.is_read_only or command.program == "cd"
    ]
    return _hash_strings([" ".join(command.words) for command in significant_commands or commands])


def _hash_command(command: shell.SimpleCommand) -> list[int]:
    return _hash_strings([command.program, *command.operands[:_MAX_HASHED_OPERANDS]])


def _hash_strings(strings: list[str]) -> list[int]:
    return [crc32(string.encode(errors="replace")) & 0xFFFF for string in strings]
