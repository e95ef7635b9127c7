"""Copilot's command hooks: Claude Code's event names, with other results and responses."""

from evox_git.hosts.claude_code import adapter as claude_code
from evox_git.hosts.events import EventKind, HookEvent, HookResponse
from evox_git.hosts.notices import is_host_notice
from evox_git.hosts.payloads import Payload, parse_exit_code, set_process_result, to_object, to_text

EVENTS = claude_code.EVENTS


def parse_event(hook_name: str, payload: Payload) -> HookEvent | None:
    """Convert `payload` to an event, or return None for a notice."""
    event = claude_code.parse_common_fields(EVENTS[hook_name], payload)
    if is_host_notice(event.text):
        return None
    # Payloads do not distinguish an interactive session from `copilot -p` or the cloud agent.
    event.is_headless = True
    if not event.tool:
        return event
    # Tool calls have no id, so the timestamp distinguishes them.
    event.call_id = event.call_id or to_text(payload.get("timestamp"))
    tool_input = payload.get("tool_input")
    if isinstance(tool_input, str) and tool_input.startswith("*** Begin Patch"):
        event.tool, event.arguments = "apply_patch", {"patch": tool_input}
    if event.kind == EventKind.ACTION:
        event.accepts_text = False
    elif hook_name == "PostToolUseFailure":
        event.text = to_text(payload.get("error"))
        event.failed = True
    else:
        _set_result(
            event, to_text(to_object(payload.get("tool_result")).get("text_result_for_llm"))
        )
    return event


def format_response(hook_name: str, payload: Payload, response: HookResponse) -> Payload:
    """Convert `response` to the JSON that Copilot expects from `hook_name`."""
    if hook_name == "Stop":
        return {"decision": "block", "reason": response.text}
    if response.blocks:
        decision = "ask" if response.asks_user else "deny"
        return {"permissionDecision": decision, "permissionDecisionReason": response.text}
    return {"additionalContext": response.text}


def _set_result(event: HookEvent, result: str) -> None:
    """Set the status from `result`, whose last line has the exit code of a finished command."""
    output, _, last_line = result.rstrip().rpartition("\n")
    exit_code = None
    if last_line.startswith("<") and last_line.endswith(">"):
        exit_code = parse_exit_code(last_line[:-1].rpartition(" with ")[2], "exit code ")
    if exit_code is not None:
        set_process_result(event, output, exit_code)
    else:
        event.text = result
        # A command without an exit code is still running.
        event.failed = None if event.tool == "Bash" else False
