"""Pi's extension events, as `shim.js` forwards them."""

from evox_git.hosts.events import EventKind, HookEvent, HookResponse
from evox_git.hosts.payloads import (
    Payload,
    append_text_block,
    set_process_result,
    to_object,
    to_text,
)

EVENTS = {
    "session_start": EventKind.START,
    "before_agent_start": EventKind.PROMPT,
    "tool_call": EventKind.ACTION,
    "tool_result": EventKind.RESULT,
    "session_compact": EventKind.COMPACT,
    "agent_before_settle": EventKind.STOP,
    "session_shutdown": EventKind.END,
}


def parse_event(hook_name: str, payload: Payload) -> HookEvent:
    """Convert `payload` to an event."""
    event = parse_common_fields(EVENTS[hook_name], payload, payload.get("input"))
    is_completed = payload.get("outcome", "completed") == "completed"
    event.accepts_text = hook_name != "tool_call" and is_completed
    event.is_headless = payload.get("mode", "tui") != "tui"
    event.can_notify_user = payload.get("mode") == "tui"
    details = to_object(payload.get("structuredContent"))
    if isinstance(details.get("exit_code"), int) and "output" in details:
        set_process_result(event, to_text(details["output"]), details["exit_code"])
    else:
        event.text = to_text(payload.get("prompt") or payload.get("content"))
        event.failed = bool(payload.get("isError"))
    return event


def parse_common_fields(kind: EventKind, payload: Payload, arguments: object) -> HookEvent:
    """Build an event of `kind` from `arguments` and the `payload` fields shared with OpenClaw."""
    return HookEvent(
        kind,
        conversation=to_text(payload.get("session_id")),
        cwd=to_text(payload.get("cwd")),
        model=to_text(payload.get("model")),
        tool=to_text(payload.get("toolName")),
        call_id=to_text(payload.get("toolCallId")),
        arguments=to_object(arguments),
    )


def format_response(hook_name: str, payload: Payload, response: HookResponse) -> Payload:
    """Convert `response` to the handler's value, plus the fields that `shim.js` consumes."""
    result = _format_handler_result(hook_name, payload, response) if response.text else {}
    if response.asks_user:
        result["asksUser"] = True
    if response.user_message:
        result["userMessage"] = response.user_message
    return result


def _format_handler_result(hook_name: str, payload: Payload, response: HookResponse) -> Payload:
    message = {"customType": "evox", "content": response.text, "display": True}
    if hook_name == "before_agent_start":
        return {"message": message}
    if hook_name == "tool_call":
        return {"block": True, "reason": response.text}
    if hook_name == "agent_before_settle":
        entries = payload.get("entries") or []
        return {"entries": [*entries, {"type": "custom_message", **message}], "continue": True}
    result = {"content": append_text_block(payload.get("content"), response.text)}
    # Pi discards the structured result unless the handler returns it with the content.
    if "structuredContent" in payload:
        result["structuredContent"] = payload["structuredContent"]
    return result
