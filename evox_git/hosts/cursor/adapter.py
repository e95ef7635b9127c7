"""Cursor's command hooks."""

from evox_git.hosts.events import EventKind, HookEvent, HookResponse
from evox_git.hosts.payloads import Payload, describe_exit_code, parse_exit_code, to_object, to_text

EVENTS = {
    "beforeSubmitPrompt": EventKind.PROMPT,
    "preToolUse": EventKind.ACTION,
    "postToolUse": EventKind.RESULT,
    "postToolUseFailure": EventKind.RESULT,
    "preCompact": EventKind.COMPACT,
    "stop": EventKind.STOP,
}


def parse_event(hook_name: str, payload: Payload) -> HookEvent | None:
    """Convert `payload` to an event, or return None if the call was interrupted or denied."""
    if payload.get("is_interrupt") or payload.get("failure_type") == "permission_denied":
        return None
    is_completed = payload.get("status", "completed") == "completed"
    event = HookEvent(
        EVENTS[hook_name],
        conversation=to_text(payload.get("conversation_id")),
        cwd=to_text(payload.get("cwd")),
        model=to_text(payload.get("model")),
        text=to_text(payload.get("prompt") or _get_error(payload) or _get_output(payload)),
        tool=to_text(payload.get("tool_name")),
        call_id=to_text(payload.get("tool_use_id")),
        arguments=to_object(payload.get("tool_input")),
        failed=hook_name == "postToolUseFailure",
        accepts_text=is_completed and not payload.get("loop_count"),
    )
    # Payloads do not distinguish the editor from `agent -p`.
    event.is_headless = True
    return event


def format_response(hook_name: str, payload: Payload, response: HookResponse) -> Payload:
    """Convert `response` to the JSON that Cursor expects from `hook_name`."""
    if hook_name == "stop":
        return {"followup_message": response.text}
    if response.blocks:
        return {"permission": "deny", "user_message": response.text}
    return {"additional_context": response.text}


def _get_error(payload: Payload) -> str:
    error = to_text(payload.get("error_message"))
    # Cursor substitutes this message for the output of a command that printed nothing.
    exit_code = parse_exit_code(error, "Command failed with exit code ")
    return error if exit_code is None else describe_exit_code(exit_code)


def _get_output(payload: Payload) -> str:
    tool_output = payload.get("tool_output")
    fields = to_object(tool_output)
    streams = [fields.get(name) for name in ("output", "stdout", "stderr")]
    return to_text(streams) or to_text(tool_output)
