"""Claude Code's command hooks. The Codex and Gemini CLI formats derive from this one."""

import os

from evox_git.hosts.events import EventKind, HookEvent, HookResponse
from evox_git.hosts.notices import is_host_notice
from evox_git.hosts.payloads import Payload, parse_exit_code, set_process_result, to_object, to_text

EVENTS = {
    "UserPromptSubmit": EventKind.PROMPT,
    "PreToolUse": EventKind.ACTION,
    "PostToolUse": EventKind.RESULT,
    "PostToolUseFailure": EventKind.RESULT,
    # Copilot also runs these hooks, and it has no `PostCompact`.
    "PreCompact": EventKind.COMPACT,
    "Stop": EventKind.STOP,
}


def parse_event(hook_name: str, payload: Payload) -> HookEvent | None:
    """Convert `payload` to an event, or return None for a notice or an interrupted call."""
    tool_response = payload.get("tool_response")
    response_fields = to_object(tool_response)
    if payload.get("is_interrupt") or response_fields.get("interrupted"):
        return None
    event = parse_common_fields(EVENTS[hook_name], payload)
    if is_host_notice(event.text):
        return None
    # `claude -p` sets "sdk-cli", and the SDKs set "sdk-ts" and "sdk-py".
    event.is_headless = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
    event.can_notify_user = not event.is_headless
    if hook_name == "PostToolUse":
        output = to_text([response_fields.get("stdout"), response_fields.get("stderr")])
        event.text = output or to_text(tool_response)
        event.failed = False
    elif hook_name == "PostToolUseFailure":
        error = to_text(payload.get("error"))
        first_line, _, output = error.partition("\n")
        exit_code = parse_exit_code(first_line, "Exit code ")
        if exit_code is None:
            event.text = error
            event.failed = True
        else:
            set_process_result(event, output, exit_code)
    return event


def parse_common_fields(kind: EventKind, payload: Payload) -> HookEvent:
    """Build an event of `kind` from the fields of `payload` that the derived formats share."""
    # A subagent has its parent's session id but a separate context, so it is another conversation.
    ids = (to_text(payload.get("session_id")), to_text(payload.get("agent_id")))
    return HookEvent(
        kind,
        conversation="/".join(filter(None, ids)),
        cwd=to_text(payload.get("cwd")),
        model=to_text(payload.get("model")),
        text=to_text(payload.get("prompt")),
        tool=to_text(payload.get("tool_name")),
        call_id=to_text(payload.get("tool_use_id")),
        arguments=to_object(payload.get("tool_input")),
        accepts_text=not payload.get("stop_hook_active"),
    )


def format_response(hook_name: str, payload: Payload, response: HookResponse) -> Payload:
    """Convert `response` to the JSON that Claude Code expects from `hook_name`."""
    return format_common_response(hook_name, response, "ask" if response.asks_user else "deny")


def format_common_response(hook_name: str, response: HookResponse, decision: str) -> Payload:
    """Convert `response` to the shared format, in which a blocked call gets `decision`."""
    message = {"systemMessage": response.user_message} if response.user_message else {}
    if not response.text:
        return message
    if hook_name == "Stop":
        return {"decision": "block", "reason": response.text, **message}
    if response.blocks:
        output = {"permissionDecision": decision, "permissionDecisionReason": response.text}
    else:
        output = {"additionalContext": response.text}
    return {"hookSpecificOutput": {"hookEventName": hook_name, **output}, **message}
