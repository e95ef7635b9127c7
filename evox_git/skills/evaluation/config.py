"""The configuration of agent runs."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from evox_git.errors import UsageError
from evox_git.trials.budget import Budget
from evox_git.trials.runner import Runner

type ProgressCallback = Callable[[str], None]

DEFAULT_BUDGET = Budget(total_seconds=60 * 60)


@dataclass(frozen=True)
class TrialConfig:
    """How to run the agent. `on_progress` receives one line after each run."""

    runner_command: str | None
    working_directory: str
    budget: Budget = DEFAULT_BUDGET
    on_progress: ProgressCallback | None = None
    included_paths: tuple[str, ...] = ()  # Git-ignored paths that each run needs.

    @cached_property
    def runner(self) -> Runner:
        """The runner for `runner_command` or $EVOX_RUNNER. Runs cost money, so none is implied."""
        command = self.runner_command or os.environ.get("EVOX_RUNNER")
        if not command:
            raise UsageError(
                "No runner is configured.",
                "Pass --runner with pi, claude, codex or a command, or set EVOX_RUNNER.",
            )
        return Runner(command)

    def validate_runner(self) -> None:
        """Raise an error now if no usable runner is configured."""
        _ = self.runner

    def report_progress(self, line: str) -> None:
        if self.on_progress:
            self.on_progress(line)
