"""OpenCode's plugin events, as `shim.js` forwards them. The format derives from Pi's."""

from evox_git.hosts.events import EventKind, HookEvent, HookResponse
from evox_git.hosts.payloads import Payload, set_process_result, to_text
from evox_git.hosts.pi import adapter as pi

EVENTS = {
    "chat.message": EventKind.PROMPT,
    "tool.execute.before": EventKind.ACTION,
    "tool.execute.after": EventKind.RESULT,
    "session.compacted": EventKind.COMPACT,
    "session.idle": EventKind.END,
}


def parse_event(hook_name: str, payload: Payload) -> HookEvent | None:
    """Convert `payload` to an event, or return None for a message without text from the user."""
    event = pi.parse_common_fields(EVENTS[hook_name], payload, payload.get("args"))
    event.accepts_text = event.kind in (EventKind.PROMPT, EventKind.RESULT)
    if event.kind == EventKind.PROMPT:
        event.text = to_text(payload.get("prompt"))
        return event if event.text else None
    output = to_text(payload.get("output"))
    if event.tool == "bash":
        set_process_result(event, output.removeprefix("(no output)"), payload.get("exit"))
    else:
        # A tool that fails throws an exception, and then OpenCode calls no handler.
        event.text = output
        event.failed = False
    return event


def format_response(hook_name: str, payload: Payload, response: HookResponse) -> Payload:
    """Convert `response` to the JSON that `shim.js` expects. A plugin cannot ask the user."""
    return {"reason": response.text} if response.blocks else {"context": response.text}
