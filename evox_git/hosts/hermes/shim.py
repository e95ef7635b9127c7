"""Written by `evox install`. It only forwards events to `evox hook`.

Hermes runs this plugin in its own interpreter, so it must be valid on Python 3.11.
"""

import json
import os
import subprocess
from functools import partial
from typing import Any

COMMAND = ["evox", "hook", "HOST"]
EVENTS = ("pre_llm_call", "pre_tool_call", "transform_tool_result", "pre_verify", "on_session_end")
TIMEOUT_SECONDS = 10
# ValueError includes the empty output of a hook that has no response.
IGNORED_ERRORS = (OSError, ValueError, subprocess.SubprocessError)
SUMMARY_MARKER = "[CONTEXT COMPACTION"

_summary_hashes: dict[str, int] = {}


def register(context: Any) -> None:
    """Register a handler for each of `EVENTS` with the plugin `context`."""
    for event in EVENTS:
        context.register_hook(event, partial(_forward_event, event))


def _forward_event(event: str, **fields: Any) -> Any:
    """Send `event` in Hermes's shell-hook format. A shell hook itself cannot change a result."""
    history = fields.pop("conversation_history", None)
    if history and _has_new_summary(str(fields.get("session_id")), history):
        _forward_event("context_compacted", session_id=fields.get("session_id"))
    payload = {
        "hook_event_name": event,
        "session_id": fields.get("session_id"),
        "tool_name": fields.get("tool_name"),
        "tool_input": fields.pop("args", None),
        "is_interactive": bool(os.environ.get("HERMES_INTERACTIVE")) and os.isatty(1),
        "extra": fields,
    }
    try:
        data = json.dumps(payload, default=str).encode()
        process = subprocess.run(COMMAND, input=data, capture_output=True, timeout=TIMEOUT_SECONDS)
        response = json.loads(process.stdout)
    except IGNORED_ERRORS:
        return None
    if "reason" in response:
        return {"action": "block", "message": response["reason"]}
    if event == "transform_tool_result":
        return _add_context(fields["result"], response["context"])
    return response


def _has_new_summary(session_id: str, history: list[dict[str, Any]]) -> bool:
    """Return whether `history` has a new compaction summary. Hermes has no compaction hook."""
    contents = [str(message.get("content")) for message in history]
    summary_hash = hash(tuple(content for content in contents if SUMMARY_MARKER in content))
    is_new = summary_hash != _summary_hashes.get(session_id, hash(()))
    _summary_hashes[session_id] = summary_hash
    return is_new


def _add_context(result: Any, context: str) -> str | None:
    """Return `result` with `context`. Hermes reads the status from JSON, which must stay valid."""
    if not isinstance(result, str):
        return None  # A string would replace the images in a multimodal result.
    try:
        return json.dumps({**json.loads(result), "evox": context}, ensure_ascii=False)
    except (ValueError, TypeError):  # fmt: skip
        return f"{result}\n\n{context}"
