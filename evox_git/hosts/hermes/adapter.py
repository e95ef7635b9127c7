"""Hermes's shell-hook format, which `shim.py` also sends."""

from evox_git.hosts.events import EventKind, HookEvent, HookResponse
from evox_git.hosts.notices import is_host_notice
from evox_git.hosts.payloads import Payload, set_process_result, to_object, to_text

EVENTS = {
    "pre_llm_call": EventKind.PROMPT,
    "pre_tool_call": EventKind.ACTION,
    "transform_tool_result": EventKind.RESULT,
    "context_compacted": EventKind.COMPACT,
    "pre_verify": EventKind.STOP,
    "on_session_end": EventKind.END,
}


def parse_event(hook_name: str, payload: Payload) -> HookEvent | None:
    """Convert `payload` to an event, or return None for a notice."""
    extra = to_object(payload.get("extra"))
    if is_host_notice(to_text(extra.get("user_message"))):
        return None
    event = HookEvent(
        EVENTS[hook_name],
        conversation=to_text(payload.get("session_id")),
        cwd=to_text(payload.get("cwd")),
        model=to_text(extra.get("model")),
        tool=to_text(payload.get("tool_name")),
        call_id=to_text(extra.get("tool_call_id")),
        arguments=to_object(payload.get("tool_input")),
        accepts_text=hook_name != "pre_tool_call" and not extra.get("attempt"),
    )
    event.is_headless = not payload.get("is_interactive")
    result = to_object(extra.get("result"))
    output = to_text([result.get("output"), result.get("error")])
    exit_code = result.get("exit_code")
    # The exit code takes precedence: a command that fails still has the status "ok".
    if isinstance(exit_code, int):
        set_process_result(event, output, exit_code)
    else:
        event.text = to_text(extra.get("user_message")) or output or to_text(extra.get("result"))
        event.failed = extra.get("status") == "error"
    return event


def format_response(hook_name: str, payload: Payload, response: HookResponse) -> Payload:
    """Convert `response` to the JSON that Hermes expects from a shell hook."""
    # Hermes's own approval request passes automatically in YOLO mode, so `asks_user` denies.
    if response.blocks:
        return {"decision": "block", "reason": response.text}
    return {"context": response.text}
