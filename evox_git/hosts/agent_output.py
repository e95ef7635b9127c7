"""The answer, tool calls and resource usage of one agent run."""

from dataclasses import dataclass, field
from typing import NamedTuple


class ToolUse(NamedTuple):
    """One tool call and its output."""

    action: str
    output: str
    failed: bool
    """The host's own error flag. Words such as "error" in `output` do not set it."""


@dataclass
class AgentOutput:
    """The unmasked output of one run. A value that the runner does not report is None, not 0."""

    answer: str = ""
    tool_uses: list[ToolUse] | None = None
    tokens: int | None = None
    cost: float | None = None
    seconds: float = 0.0
    failure: str = ""
    """Why the run gave no usable answer: a crash, a model error or a timeout."""
    timed_out: bool = False
    raw: str = field(default="", repr=False)

    @property
    def error_count(self) -> int | None:
        """The number of failed tool calls, or None if the runner reports no tool calls."""
        if self.tool_uses is None:
            return None
        return sum(use.failed for use in self.tool_uses)
