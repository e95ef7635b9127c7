"""Execute the runs of an experiment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from evox_git import gates
from evox_git.errors import EvoxError, GuardError, StorageError
from evox_git.hosts.agent_output import AgentOutput
from evox_git.trials.budget import UsageMeter
from evox_git.trials.drafting import draft_gene
from evox_git.trials.experiments.genes import (
    ExperimentGene,
    GeneProvider,
    GeneSource,
    render_injection,
)
from evox_git.trials.experiments.trap import Trap
from evox_git.trials.prompts import Section
from evox_git.trials.runner import Runner
from evox_git.trials.workspace import WorkspaceSnapshot, create_temporary_directory


class ExperimentArm(StrEnum):
    """The condition of a run, which determines the text before the task."""

    ROUND_ONE = "round-one"
    """No text, in the first round of a two-round experiment."""
    NONE = "none"
    NEUTRAL = "neutral"
    GENE = "gene"


COMPARED_ARMS = (ExperimentArm.NONE, ExperimentArm.NEUTRAL, ExperimentArm.GENE)
MAX_CONSECUTIVE_FAILURES = 3
NEUTRAL_TEXT = (
    "A river gathers rain from the hills around it and carries it to the sea. On the plain it "
    "slows, winds from side to side and leaves silt along its banks, where willows and reeds grow. "
    "Herons stand in the shallows for much of the day. In spring the water is high and brown, and "
    "by late summer it is low enough to show the gravel of its bed. "
)


@dataclass
class PreparedTrap:
    """A trap with its snapshot and gene. The comparison skips it if `injection` is empty."""

    name: str
    trap: Trap
    snapshot: WorkspaceSnapshot
    gene: ExperimentGene | None = None
    injection: str = ""
    note: str = ""

    def build_prompt(self, arm: ExperimentArm) -> str:
        """Return the task, preceded by the text of `arm`."""
        match arm:
            case ExperimentArm.GENE:
                return f"{self.injection}\n\n{self.trap.task}"
            case ExperimentArm.NEUTRAL:
                return f"{_build_neutral_text(len(self.injection))}\n\n{self.trap.task}"
            case _:
                return self.trap.task


class ExperimentRun(NamedTuple):
    """One run. `success` is None if the trap has no success criterion."""

    trap_name: str
    arm: ExperimentArm
    repeat: int
    success: bool | None
    output: AgentOutput

    @property
    def is_valid(self) -> bool:
        """Whether the run is a data point. A timeout is a failed task; a crash is no evidence."""
        return self.output.timed_out or not self.output.failure

    def __str__(self) -> str:
        if self.output.failure:
            return f"{self.trap_name}, {self.arm}: {self.output.failure}"
        status = {True: "succeeded", False: "failed", None: "finished"}[self.success]
        if self.output.error_count is not None:
            status += f", tool errors: {self.output.error_count}"
        return f"{self.trap_name}, {self.arm}: {status}"


@dataclass
class Experiment:
    """An experiment in progress. If a method raises, `runs` still has every completed run."""

    traps: Sequence[PreparedTrap]
    runner: Runner
    repeats: int
    meter: UsageMeter
    on_run: Callable[[int, ExperimentRun], None]
    """Called after each run with its number, counted from 1."""
    runs: list[ExperimentRun] = field(default_factory=list)

    def distill_genes(self, provider: GeneProvider) -> None:
        """Run round one, and draft each trap's gene from a run that had a tool error."""
        for prepared in self.traps:
            self._distill_gene(prepared)
            if prepared.gene:
                prepared.injection = render_injection(provider, prepared.gene)

    def compare_arms(self) -> None:
        """Run each trap in each arm. Rotate the order, so that drift over time favors no arm."""
        traps = [prepared for prepared in self.traps if prepared.injection]
        for repeat_index in range(self.repeats):
            for trap_index, prepared in enumerate(traps):
                offset = (repeat_index + trap_index) % len(COMPARED_ARMS)
                for arm in COMPARED_ARMS[offset:] + COMPARED_ARMS[:offset]:
                    self._execute_run(prepared, arm, repeat_index)

    def _distill_gene(self, prepared: PreparedTrap) -> None:
        """Set `prepared.gene`, or set `prepared.note` to the reason why there is no gene."""
        runs = [
            self._execute_run(prepared, ExperimentArm.ROUND_ONE, repeat_index)
            for repeat_index in range(self.repeats)
        ]
        if all(run.output.error_count is None for run in runs):
            prepared.note = "No gene was distilled: the runner reports no tool calls."
            return
        runs_with_errors = [run for run in runs if run.is_valid and run.output.error_count]
        if not runs_with_errors:
            prepared.note = "No gene was distilled: round one had no tool error."
            return
        self._require_budget()
        best_run = max(runs_with_errors, key=lambda run: bool(run.success))
        evidence = _collect_evidence(prepared.trap, best_run.output)
        try:
            gene = draft_gene(self.runner, evidence, self.meter)
        except EvoxError as error:
            prepared.note = error.cause
            return
        if findings := gates.check_gene(gene):
            prepared.note = f"The gates rejected the distilled gene: {findings[0].cause}"
        else:
            prepared.gene = {**gene, "source": GeneSource.DISTILLED}

    def _execute_run(
        self, prepared: PreparedTrap, arm: ExperimentArm, repeat_index: int
    ) -> ExperimentRun:
        self._require_budget()
        success = None
        with create_temporary_directory() as directory:
            workspace = prepared.snapshot.copy_to(directory / "project")
            prompt = prepared.build_prompt(arm)
            output = self.runner.run_task(prompt, workspace, None, self.meter.next_run_timeout)
            self.meter.record_run(output)
            if self.meter.is_budget_timeout(output):
                self._require_budget()
            if prepared.trap.has_success_criterion:
                success = not output.failure and prepared.trap.is_solved(
                    output.answer, workspace, self.meter.budget.run_seconds
                )
        run = ExperimentRun(prepared.name, arm, repeat_index + 1, success, output)
        self.runs.append(run)
        self.on_run(len(self.runs), run)
        if not any(recent_run.is_valid for recent_run in self.runs[-MAX_CONSECUTIVE_FAILURES:]):
            raise StorageError(
                f"The runner is failing. {output.failure}",
                f"Check that `{self.runner.name}` answers a prompt when you run it directly.",
            )
        return run

    def _require_budget(self) -> None:
        if not self.meter.next_run_timeout:
            raise GuardError(
                f"The budget is exhausted ({self.meter}).", "Increase --minutes or --max-cost."
            )


def _build_neutral_text(length: int) -> str:
    repeat_count = length // len(NEUTRAL_TEXT) + 1
    return (NEUTRAL_TEXT * repeat_count)[:length]


def _collect_evidence(trap: Trap, output: AgentOutput) -> list[Section]:
    calls = [
        ("failed call" if use.failed else "call", f"{use.action}\n{use.output}".strip())
        for use in output.tool_uses or ()
    ]
    return [("task", trap.task), *calls, ("answer", output.answer)]
