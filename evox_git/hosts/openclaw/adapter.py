"""OpenClaw's plugin events, as `shim.js` forwards them. The format derives from Pi's."""

from evox_git.hosts.events import EventKind, HookEvent, HookResponse
from evox_git.hosts.notices import is_host_notice
from evox_git.hosts.payloads import (
    Payload,
    append_text_block,
    set_process_result,
    to_object,
    to_text,
)
from evox_git.hosts.pi import adapter as pi

EVENTS = {
    "before_prompt_build": EventKind.PROMPT,
    "before_tool_call": EventKind.ACTION,
    "tool_result": EventKind.RESULT,
    "after_compaction": EventKind.COMPACT,
    "before_agent_finalize": EventKind.STOP,
    "agent_end": EventKind.END,
}
# OpenClaw prepends a paragraph that starts with this to a hook's follow-up prompt.
_REVISION_PREFIX = "Before accepting the previous final answer"
_MAX_APPROVAL_LENGTH = 256


def parse_event(hook_name: str, payload: Payload) -> HookEvent | None:
    """Convert `payload` to an event, or return None for a notice or an unfinished call."""
    if is_host_notice(to_text(payload.get("prompt"))):
        return None
    result = to_object(payload.get("result"))
    details = to_object(result.get("details"))
    if details.get("status") in ("running", "approval-pending"):
        return None
    arguments = payload.get("params") or payload.get("args")
    event = pi.parse_common_fields(EVENTS[hook_name], payload, arguments)
    event.accepts_text = hook_name != "before_tool_call" and not payload.get("stopHookActive")
    # OpenClaw does not revise an answer after a turn that had side effects.
    event.may_ignore_block = True
    # The gateway serves people and programs alike.
    event.is_headless = True

    text = to_text(payload.get("prompt") or result)
    if text.startswith(_REVISION_PREFIX):
        text = text.partition("\n\n")[2]
    exit_code = details.get("exitCode")
    text = text.removesuffix(f"\n\n(Command exited with code {exit_code})")
    set_process_result(event, text.removeprefix("(no output)"), exit_code)
    if payload.get("isError") or details.get("status") in ("failed", "error"):
        event.failed = True
    return event


def format_response(hook_name: str, payload: Payload, response: HookResponse) -> Payload:
    """Convert `response` to the value that OpenClaw expects from the `hook_name` handler."""
    if hook_name == "before_prompt_build":
        return {"prependContext": response.text}
    if response.asks_user:
        approval = {"title": "evox", "description": response.text[:_MAX_APPROVAL_LENGTH]}
        return {"requireApproval": approval | {"allowedDecisions": ["allow-once", "deny"]}}
    if hook_name == "before_tool_call":
        return {"block": True, "blockReason": response.text}
    if hook_name == "before_agent_finalize":
        return {"action": "revise", "reason": response.text}
    result = to_object(payload.get("result"))
    return {"result": result | {"content": append_text_block(result.get("content"), response.text)}}
