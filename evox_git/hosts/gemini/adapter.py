"""Gemini CLI's command hooks."""

from evox_git.hosts.claude_code import adapter as claude_code
from evox_git.hosts.events import EventKind, HookEvent, HookResponse
from evox_git.hosts.payloads import Payload, set_process_result, to_object, to_text

EVENTS = {
    "BeforeAgent": EventKind.PROMPT,
    "BeforeTool": EventKind.ACTION,
    "AfterTool": EventKind.RESULT,
    "PreCompress": EventKind.COMPACT,
    "AfterAgent": EventKind.STOP,
}
_TRAILER_PREFIXES = ("Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ", "</")
# Signals and timeouts map to the exit codes that a shell would report.
_EXIT_CODE_OFFSETS = {"Exit Code": 0, "Signal": 128}
_TIMEOUT_EXIT_CODE = 124
# A cancellation notice is within this many characters of the start of the output.
_NOTICE_LENGTH = 200


def parse_event(hook_name: str, payload: Payload) -> HookEvent | None:
    """Convert `payload` to an event, or return None for a cancelled call or a size check."""
    # An automatic `PreCompress` precedes every size check, even if no compression follows.
    if hook_name == "PreCompress" and payload.get("trigger") != "manual":
        return None
    event = claude_code.parse_common_fields(EVENTS[hook_name], payload)
    # Payloads do not distinguish an interactive session from `gemini -p`.
    event.is_headless = True
    event.can_notify_user = True
    if hook_name not in ("BeforeTool", "AfterTool"):
        return event
    # Tool calls have no id, so the timestamp distinguishes them.
    event.call_id = to_text(payload.get("timestamp"))
    if hook_name == "BeforeTool":
        event.accepts_text = False
        return event

    tool_response = to_object(payload.get("tool_response"))
    content = to_text(tool_response.get("llmContent"))
    if "Command was cancelled by user" in content[:_NOTICE_LENGTH]:
        return None
    if error := tool_response.get("error"):
        event.text = to_text(to_object(error).get("message") or error) or content
        event.failed = True
    elif payload.get("tool_name") == "run_shell_command":
        output, exit_code = _parse_shell_report(content)
        set_process_result(event, output, exit_code)
    else:
        event.text = content
        event.failed = False
    return event


def format_response(hook_name: str, payload: Payload, response: HookResponse) -> Payload:
    """Convert `response` to the JSON that Gemini CLI expects from `hook_name`."""
    # The decision "ask" makes a headless run wait forever, so `asks_user` denies.
    if response.blocks:
        return {"decision": "deny", "reason": response.text}
    return claude_code.format_common_response(hook_name, response, "deny")


def _parse_shell_report(report: str) -> tuple[str, int | None]:
    """Return the output and exit code in `report`, which states only nonzero exit codes."""
    if "Command was automatically cancelled" in report[:_NOTICE_LENGTH]:
        return report, _TIMEOUT_EXIT_CODE
    lines = report.rstrip().split("\n")
    exit_code = 0
    while lines and lines[-1].startswith(_TRAILER_PREFIXES):
        name, _, number = lines.pop().partition(": ")
        if name in _EXIT_CODE_OFFSETS and number.isdecimal():
            exit_code = _EXIT_CODE_OFFSETS[name] + int(number)
    body = "\n".join(lines)
    _, label, output = body.partition("Output: ")
    if not label:  # A model summarized the report, or the command is still running.
        return body, exit_code or None
    if output == "(empty)":
        return "", exit_code
    return output, exit_code
