"""Codex's command hooks: Claude Code's format, but without the exit status of a command."""

import os

from evox_git.hosts.claude_code import adapter as claude_code
from evox_git.hosts.codex.exit_codes import read_exit_code, split_output
from evox_git.hosts.events import EventKind, HookEvent, HookResponse
from evox_git.hosts.notices import is_host_notice
from evox_git.hosts.payloads import Payload, set_process_result, to_text

EVENTS = {
    "UserPromptSubmit": EventKind.PROMPT,
    "PreToolUse": EventKind.ACTION,
    "PostToolUse": EventKind.RESULT,
    "PostCompact": EventKind.COMPACT,
    "Stop": EventKind.STOP,
}
# The transcript's first record states the session's source before its long instructions.
_METADATA_BYTES = 4096


def parse_event(hook_name: str, payload: Payload) -> HookEvent | None:
    """Convert `payload` to an event, reading a command's exit code from the transcript."""
    event = claude_code.parse_common_fields(EVENTS[hook_name], payload)
    if is_host_notice(event.text):
        return None
    transcript_path = to_text(payload.get("transcript_path"))
    event.is_headless = _is_exec_session(transcript_path)
    event.can_notify_user = not event.is_headless
    if hook_name != "PostToolUse":
        return event
    tool_response = payload.get("tool_response")
    if isinstance(tool_response, dict):
        event.text = to_text(tool_response)
        event.failed = bool(tool_response.get("isError"))
        return event
    exit_code, output = split_output(to_text(tool_response))
    if exit_code is None:
        exit_code = read_exit_code(transcript_path, event.call_id)
    set_process_result(event, output, exit_code)
    return event


def format_response(hook_name: str, payload: Payload, response: HookResponse) -> Payload:
    """Convert `response` to the JSON that Codex expects. Its hooks cannot ask the user."""
    return claude_code.format_common_response(hook_name, response, "deny")


def _is_exec_session(transcript_path: str) -> bool:
    # `codex exec --ephemeral` has no transcript.
    if not os.path.isfile(transcript_path):
        return True
    with open(transcript_path, "rb") as file:
        return b'"source":"exec"' in file.readline(_METADATA_BYTES)
