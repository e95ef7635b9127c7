"""Run an experiment from start to end: validate, prepare the traps, execute, save the results."""

import json
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict, final

from evox_git import home
from evox_git.errors import EvoxError, InputError, UsageError
from evox_git.files import write_atomically
from evox_git.trials.budget import Budget, UsageMeter
from evox_git.trials.experiments.execution import (
    COMPARED_ARMS,
    Experiment,
    ExperimentRun,
    PreparedTrap,
)
from evox_git.trials.experiments.genes import GeneProvider, render_injection, select_gene
from evox_git.trials.experiments.plot import render_svg
from evox_git.trials.experiments.summary import (
    ExperimentSummary,
    list_result_groups,
    summarize_runs,
)
from evox_git.trials.experiments.trap import Trap, TrapSelection, load_traps
from evox_git.trials.runner import Runner

MAX_REPEATS = 100


@dataclass(frozen=True)
class ExperimentConfig:
    """The options of one experiment."""

    traps: TrapSelection
    runner_command: str
    budget: Budget
    repeats: int
    gene_prefix: str | None
    two_round: bool
    output_directory: str | None
    dry_run: bool

    def __post_init__(self) -> None:
        if not 1 <= self.repeats <= MAX_REPEATS:
            raise UsageError(
                f"--repeats={self.repeats} is out of range.",
                f"Use a number from 1 to {MAX_REPEATS}.",
            )
        if self.gene_prefix and self.two_round:
            raise UsageError(
                "--gene cannot be combined with --two-round, which distills the gene.",
                "Omit one of them.",
            )


class ExperimentPlan(TypedDict):
    """What is known before the first run."""

    form: str
    repeats: int
    format: int
    planned_runs: int


class StopReason(TypedDict):
    """Why an experiment ended early."""

    cause: str
    next_step: str


class TotalUsage(TypedDict):
    """The usage of all runs."""

    seconds: float
    tokens: int | None
    cost: float | None


@final
class DryRunResult(ExperimentPlan, ExperimentSummary):
    """The plan and the selected genes, without runs."""


@final
class ExperimentResult(ExperimentPlan, ExperimentSummary):
    """The content of results.json."""

    runner: str
    stopped: StopReason | None
    spent: TotalUsage
    folder: str
    plot: str | None


def execute_experiment(
    config: ExperimentConfig, provider: GeneProvider, on_progress: Callable[[str], None]
) -> ExperimentResult | DryRunResult:
    """Run the experiment that `config` describes. Call `on_progress` with a line for each run.

    All inputs are validated before the first run. If the experiment ends early, the completed runs
    are still saved and returned, and `stopped` gives the reason.
    """
    runner = Runner(config.runner_command)
    output_directory = _resolve_output_directory(config.output_directory)
    traps_by_path = load_traps(config.traps)
    with _prepare_traps(traps_by_path, config, provider, output_directory) as traps:
        plan = _build_plan(config, len(traps))
        if config.dry_run:
            return DryRunResult(**plan, **summarize_runs(traps, []))

        if config.output_directory is None:
            home.create_home()
        runs_directory = output_directory / "runs"
        runs_directory.mkdir(mode=0o700, parents=True)
        meter = UsageMeter(config.budget)

        def record_run(number: int, run: ExperimentRun) -> None:
            path = runs_directory / f"{number:04}.txt"
            write_atomically(path, run.output.raw.encode(), mode=0o600)
            on_progress(f"run {number} of {plan['planned_runs']} ({meter}) {run}")

        experiment = Experiment(traps, runner, config.repeats, meter, record_run)
        stop_reason = _run_rounds(experiment, provider, config.two_round)

    result: ExperimentResult = {
        **plan,
        "runner": runner.name,
        "stopped": stop_reason,
        "spent": {
            "seconds": round(meter.elapsed_seconds, 1),
            "tokens": meter.tokens,
            "cost": meter.cost,
        },
        **summarize_runs(traps, experiment.runs),
        "folder": str(output_directory),
        "plot": None,
    }
    if list_result_groups(result):
        plot_path = output_directory / "plot.svg"
        write_atomically(plot_path, render_svg(result))
        result["plot"] = str(plot_path)
    result_json = json.dumps(result, indent=2) + "\n"
    write_atomically(output_directory / "results.json", result_json.encode())
    return result


def _resolve_output_directory(requested_path: str | None) -> Path:
    if requested_path is None:
        timestamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        return Path(home.get_data_path("experiments", f"{timestamp}-{os.urandom(2).hex()}"))
    directory = Path(requested_path).absolute()
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise InputError(
            f"--out={requested_path} exists and is not an empty directory.", "Name a new directory."
        )
    return directory


@contextmanager
def _prepare_traps(
    traps_by_path: Mapping[Path, Trap],
    config: ExperimentConfig,
    provider: GeneProvider,
    output_directory: Path,
) -> Iterator[list[PreparedTrap]]:
    """Snapshot each trap and, unless round one will distill it, select its gene."""
    stem_counts = Counter(path.stem for path in traps_by_path)
    with ExitStack() as stack:
        prepared_traps = []
        for path, trap in traps_by_path.items():
            name = path.stem if stem_counts[path.stem] == 1 else str(path)
            # The trap file and the results contain the answer, so the agent must not see them.
            snapshot = stack.enter_context(trap.open_snapshot([path, output_directory]))
            prepared = PreparedTrap(name, trap, snapshot)
            if not config.two_round:
                prepared.gene = select_gene(provider, name, trap, config.gene_prefix)
                prepared.injection = render_injection(provider, prepared.gene)
            prepared_traps.append(prepared)
        yield prepared_traps


def _build_plan(config: ExperimentConfig, trap_count: int) -> ExperimentPlan:
    arm_count = len(COMPARED_ARMS) + 1 if config.two_round else len(COMPARED_ARMS)
    return {
        "form": "two-round" if config.two_round else "three-arm",
        "repeats": config.repeats,
        "format": 1,
        "planned_runs": trap_count * config.repeats * arm_count,
    }


def _run_rounds(
    experiment: Experiment, provider: GeneProvider, two_round: bool
) -> StopReason | None:
    """Run `experiment`. Return why it stopped early, or None if it finished."""
    try:
        if two_round:
            experiment.distill_genes(provider)
        experiment.compare_arms()
    except EvoxError as error:
        return {"cause": error.cause, "next_step": error.next_step}
    except OSError as error:
        return {"cause": f"{error}.", "next_step": "Check the permissions and the free disk space."}
    except KeyboardInterrupt, SystemExit:
        return {"cause": "It was interrupted.", "next_step": "Run it again for complete results."}
    return None
