"""Helpers for the adapters. Host formats change, so a field of the wrong type counts as missing."""

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from evox_git.hosts.events import HookEvent

type Payload = dict[str, Any]


def to_text(value: object) -> str:
    """Return `value` if it is a string, the text of its content blocks, or ""."""
    if isinstance(value, list):
        return "\n".join(filter(None, map(to_text, value)))
    if isinstance(value, dict):
        return to_text(value.get("text") or value.get("content"))
    return value if isinstance(value, str) else ""


def to_object(value: object) -> Payload:
    """Return `value` if it is a JSON object, the object that it encodes as a string, or {}."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            # Another plugin may have appended text to the JSON.
            value, _ = json.JSONDecoder().raw_decode(value)
        except ValueError:
            return {}
    return value if isinstance(value, dict) else {}


def parse_exit_code(message: str, prefix: str) -> int | None:
    """Return the exit code if `message` is `prefix` followed by a number, else None."""
    digits = message.removeprefix(prefix)
    return int(digits) if message.startswith(prefix) and digits.isdecimal() else None


def describe_exit_code(exit_code: int) -> str:
    """Return the error message for a process that ended with `exit_code` and no output, or ""."""
    # `grep` and `test` report a negative result with exit code 1, which is not an error.
    return "" if exit_code in (0, 1) else f"Exit code {exit_code}"


def set_process_result(event: HookEvent, output: str, exit_code: object) -> None:
    """Set `event.text` and `event.failed` from a process's `output` and `exit_code`, if known."""
    event.text = output
    event.failed = None
    if isinstance(exit_code, int):
        event.failed = exit_code != 0
        if not output.strip():
            event.text = describe_exit_code(exit_code) or output


def append_text_block(content: object, text: str) -> list[object]:
    """Return a copy of the blocks in `content`, followed by a block with `text`."""
    blocks = content if isinstance(content, list) else []
    return [*blocks, {"type": "text", "text": text}]
