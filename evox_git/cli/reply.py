"""The result of a command, and the text formatting that all commands share."""

from collections.abc import Iterable, Mapping

from evox_git.errors import EvoxError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from evox_git.pool.findings import FindingJson

_CONTROL_CODE_POINTS = [
    *range(0x09),  # C0 controls, except tab and line feed
    *range(0x0B, 0x20),
    *range(0x7F, 0xA0),  # DEL and C1 controls
    *range(0x202A, 0x202F),  # bidirectional embeddings and overrides
    *range(0x2066, 0x206A),  # bidirectional isolates
]
_ESCAPES = {code_point: f"\\u{code_point:04x}" for code_point in _CONTROL_CODE_POINTS}


class Reply:
    """A command's result: `data` is printed under `--json`, and `text` otherwise.

    `error` is for a command that fails but has results. It goes to stderr and sets the exit code.
    Set `is_escaped` if `text` comes from `TerminalFormatter`, whose escape sequences must remain.
    """

    __slots__ = ("data", "error", "exit_code", "is_escaped", "text")

    def __init__(
        self,
        data: Mapping[str, Any],
        text: str,
        exit_code: int = 0,
        error: EvoxError | None = None,
        is_escaped: bool = False,
    ) -> None:
        self.data = data
        self.text = text
        self.is_escaped = is_escaped
        self.error = error
        self.exit_code = error.exit_status if error else exit_code


def escape_control_characters(text: str) -> str:
    """Replace the characters of `text` that a terminal would interpret with `\\uXXXX` escapes."""
    return text.translate(_ESCAPES)


def format_findings(findings: Iterable[FindingJson]) -> list[str]:
    """Format each of `findings` as `path:line: [gate/rule] message`."""
    lines = []
    for finding in findings:
        location = f"{finding['path']}:{finding['line']}: " if finding["path"] else ""
        level = "warning: " if finding["level"] == "warning" else ""
        lines.append(f"{location}{level}[{finding['gate']}/{finding['rule']}] {finding['message']}")
    return lines


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by the singular or plural of `noun`."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
