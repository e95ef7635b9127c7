"""Time and cost limits, and the usage counted against them."""

import math
import time
from dataclasses import asdict, dataclass, field

from evox_git.errors import UsageError
from evox_git.hosts.agent_output import AgentOutput


@dataclass(frozen=True)
class Budget:
    """The limits of one trial or experiment. Plans and settings store the field names."""

    run_seconds: float = 180
    total_seconds: float = 20 * 60
    dollars: float | None = None
    """Checked between runs, against the cost that the runner reports."""

    def __post_init__(self) -> None:
        for name, limit in asdict(self).items():
            if limit is not None and not 0 < limit < math.inf:
                raise UsageError(
                    f"The limit {name}={limit:g} is invalid.", "Use a finite number above zero."
                )


@dataclass
class UsageMeter:
    """The runs, time, tokens and cost used so far. An unreported total is None."""

    budget: Budget
    run_count: int = 0
    tokens: int | None = None
    cost: float | None = None
    start_time: float = field(default_factory=time.monotonic)

    @property
    def elapsed_seconds(self) -> float:
        return time.monotonic() - self.start_time

    @property
    def next_run_timeout(self) -> float:
        """The timeout of the next run in seconds, or 0 if the budget is exhausted."""
        if self.budget.dollars is not None and (self.cost or 0) >= self.budget.dollars:
            return 0
        remaining_seconds = self.budget.total_seconds - self.elapsed_seconds
        return max(0, min(self.budget.run_seconds, remaining_seconds))

    def record_run(self, output: AgentOutput) -> None:
        """Add the usage that `output` reports."""
        self.run_count += 1
        if output.tokens is not None:
            self.tokens = (self.tokens or 0) + output.tokens
        if output.cost is not None:
            self.cost = (self.cost or 0) + output.cost

    def is_budget_timeout(self, output: AgentOutput) -> bool:
        """Return whether `total_seconds`, not `run_seconds`, ended the run that gave `output`."""
        return output.timed_out and self.elapsed_seconds >= self.budget.total_seconds

    def __str__(self) -> str:
        parts = [f"{self.elapsed_seconds:.0f} s"]
        if self.tokens is not None:
            parts.append(f"{self.tokens:,} tokens")
        if self.cost is not None:
            parts.append(f"${self.cost:.2f}")
        return ", ".join(parts)
