"""Controlled experiments: the same task with no added text, with neutral text and with a gene."""

from collections.abc import Callable, Sequence
from typing import TypedDict, cast

from evox_git.api.genes import show
from evox_git.api.recall import recall
from evox_git.recall.rendering import render_results
from evox_git.recall.results import RecalledGene
from evox_git.trials.budget import Budget
from evox_git.trials.experiments.genes import ExperimentGene
from evox_git.trials.experiments.trap import TrapSelection, list_bundled_traps, read_trap
from evox_git.trials.experiments.workflow import (
    DryRunResult,
    ExperimentConfig,
    ExperimentResult,
    execute_experiment,
)


class TrapInfo(TypedDict):
    """One bundled trap."""

    name: str
    description: str
    path: str


class TrapListing(TypedDict):
    """The result of `list_traps`."""

    traps: list[TrapInfo]


class _PoolGeneProvider:
    """A GeneProvider that reads the active pools."""

    def load_gene(self, prefix: str) -> ExperimentGene:
        return show(prefix)

    def recall_by_error(self, error_text: str) -> ExperimentGene | None:
        results = recall(error=error_text, top=1)["results"]
        return results[0] if results else None

    def recall_by_task(self, task: str) -> ExperimentGene | None:
        results = recall(query=task, top=1)["results"]
        return results[0] if results else None

    def render_gene(self, gene: ExperimentGene) -> str:
        return render_results([cast(RecalledGene, gene)])


def list_traps() -> TrapListing:
    """List the bundled traps."""
    return {
        "traps": [
            {"name": name, "description": read_trap(path).description, "path": str(path)}
            for name, path in list_bundled_traps().items()
        ]
    }


def run_experiment(
    names: Sequence[str] = (),
    *,
    runner: str,
    task: str | None = None,
    expect: str | None = None,
    confirm: str | None = None,
    gene: str | None = None,
    two_round: bool = False,
    repeats: int = 5,
    run_seconds: float = 180,
    minutes: float = 120,
    max_cost: float | None = None,
    output_directory: str | None = None,
    dry_run: bool = False,
    on_progress: Callable[[str], None] = lambda line: None,
) -> ExperimentResult | DryRunResult:
    """Run an experiment with the command `runner`. The options are those of `evox experiment`.

    `names` are bundled traps, trap files or, with `task`, directories. The default is all bundled
    traps. If the experiment ends early, the result has the completed runs and `stopped` says why.
    """
    config = ExperimentConfig(
        traps=TrapSelection(names, task, expect, confirm),
        runner_command=runner,
        budget=Budget(run_seconds, minutes * 60, max_cost),
        repeats=repeats,
        gene_prefix=gene,
        two_round=two_round,
        output_directory=output_directory,
        dry_run=dry_run,
    )
    return execute_experiment(config, _PoolGeneProvider(), on_progress)
