"""`evox hook HOST`: read one payload from stdin, write at most one response, and exit with 0."""

import json
import os
import sys

from evox_git.hosts.events import EventKind
from evox_git.hosts.launcher import get_agent_program
from evox_git.hosts.payloads import Payload
from evox_git.hosts.registry import HOOK_HOSTS, detect_host, get_host
from evox_git.journal import event_log, state

MAX_PAYLOAD_BYTES = 32 * 2**20
USAGE = f"""usage: evox hook {"|".join(HOOK_HOSTS)} < PAYLOAD

Handle one event of an agent host. `evox install HOST` configures the host to run this command."""


def main(argv: list[str]) -> int:
    """Run the hook of the host in `argv`. Return 0, as any other status could block the agent."""
    if "-h" in argv or "--help" in argv:
        print(USAGE)
        return 0
    host = argv[0] if argv else ""
    hook_name = ""
    try:
        if sys.stdin.isatty():
            print(USAGE, file=sys.stderr)
            return 0
        # Read even if hooks are off, so that the host's write cannot fail.
        data = _read_stdin()
        mode = os.environ.get("EVOX_HOOKS", "").strip().lower()
        if mode == "off":
            return 0
        if host not in HOOK_HOSTS:
            raise ValueError(f"unknown host {host!r}; use one of {', '.join(HOOK_HOSTS)}")
        payload = _decode_payload(data)
        host = detect_host(host, payload)
        hook_name = _get_hook_name(payload)
        _handle_payload(host, hook_name, payload, mode)
    except (Exception, KeyboardInterrupt) as error:
        _report_failure(error, host, hook_name)
    return 0


def _read_stdin() -> bytes:
    """Read stdin to the end, and return at most `MAX_PAYLOAD_BYTES` + 1 bytes of it."""
    data = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(data) > MAX_PAYLOAD_BYTES:
        while sys.stdin.buffer.read(2**20):
            pass
    return data


def _decode_payload(data: bytes) -> Payload:
    if len(data) > MAX_PAYLOAD_BYTES:
        raise ValueError(f"the payload exceeds the limit of {MAX_PAYLOAD_BYTES:,} bytes")
    # Decode leniently, because a tool's output can contain any bytes.
    payload = json.loads(data.decode("utf-8-sig", "replace"), strict=False)
    if not isinstance(payload, dict):
        raise ValueError("the payload is not a JSON object")
    return payload


def _get_hook_name(payload: Payload) -> str:
    hook_name = payload.get("hook_event_name") or payload.get("type")
    if not hook_name:
        raise ValueError("the payload has no `hook_event_name` or `type` field")
    return str(hook_name)


def _handle_payload(host: str, hook_name: str, payload: Payload, mode: str) -> None:
    """Print the response to `payload`, if any. `mode` is the value of EVOX_HOOKS."""
    state.record_hook_call(host, hook_name)
    adapter = get_host(host).load_module("adapter")
    if hook_name not in adapter.EVENTS:
        return
    event = adapter.parse_event(hook_name, payload)
    if event is None:
        return
    # Imported here, so that `main` also catches a failure to import it.
    from evox_git.hooks.triggers import handle_event

    event.host = host
    event.program = get_agent_program()
    if not event.cwd:
        event.cwd = os.getcwd()
    # An extra turn replaces the final answer, which a program may consume in a headless run.
    allows_followup = mode == "followup" or (mode != "no-followup" and not event.is_headless)
    if event.kind == EventKind.STOP and not allows_followup:
        event.accepts_text = False
    response = handle_event(event)
    if response.text or response.user_message:
        print(json.dumps(adapter.format_response(hook_name, payload, response)), flush=True)


def _report_failure(error: BaseException, host: str, hook_name: str) -> None:
    try:
        message = f"{type(error).__name__}: {error}"
        event_log.record_event(
            event_log.JournalEventKind.HOOK_FAILURE, text=message, host=host, hook=hook_name
        )
        print(f"evox hook: {event_log.sanitize_text(message)}", file=sys.stderr)
    except Exception:
        return  # There is no other channel to report to.
