"""Summarize the runs of an experiment as estimates, in JSON form."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, TypedDict

from evox_git.trials.experiments import intervals
from evox_git.trials.experiments.execution import (
    COMPARED_ARMS,
    ExperimentArm,
    ExperimentRun,
    PreparedTrap,
)
from evox_git.trials.experiments.genes import ExperimentGene
from evox_git.trials.experiments.intervals import Estimate

# A Literal, not an enum, because the measures are keys of the TypedDicts below.
type Measure = Literal["success", "errors", "tokens"]

_ESTIMATORS: dict[Measure, Callable[[Sequence[float]], Estimate]] = {
    "success": intervals.estimate_proportion,
    "errors": intervals.estimate_count,
    "tokens": intervals.estimate_mean,
}
MEASURES = tuple(_ESTIMATORS)

_CONTRASTS = (
    (ExperimentArm.GENE, ExperimentArm.NONE),
    (ExperimentArm.GENE, ExperimentArm.NEUTRAL),
    # The effect of running again, without a gene.
    (ExperimentArm.NONE, ExperimentArm.ROUND_ONE),
)


class EstimateJson(TypedDict):
    """An Estimate. An infinite bound is None, because JSON has no infinity."""

    mean: float
    low: float | None
    high: float | None


class MeasureEstimates(TypedDict):
    """An estimate of each measure, or None for a measure that no run reported."""

    success: EstimateJson | None
    errors: EstimateJson | None
    tokens: EstimateJson | None


class ArmSummary(MeasureEstimates):
    """The estimates of one arm, and its number of valid runs."""

    runs: int


class ArmComparison(TypedDict):
    """The estimates of each arm, and of the differences between arms."""

    arms: dict[ExperimentArm, ArmSummary]
    differences: dict[str, MeasureEstimates]


class TrapSummary(ArmComparison):
    """The comparison within one trap."""

    name: str
    gene: ExperimentGene | None
    injected_characters: int
    notes: list[str]


class RunMeasurements(TypedDict):
    """The measurements of one run."""

    trap: str
    arm: ExperimentArm
    repeat: int
    success: bool | None
    errors: int | None
    tokens: int | None
    cost: float | None
    seconds: float
    failure: str | None


class ExperimentSummary(TypedDict):
    """The results for each trap, for all traps together and for each run."""

    traps: list[TrapSummary]
    overall: ArmComparison
    runs: list[RunMeasurements]


def summarize_runs(
    traps: Sequence[PreparedTrap], runs: Sequence[ExperimentRun]
) -> ExperimentSummary:
    """Summarize `runs` for each of `traps` and overall. Estimates use only the valid runs."""
    valid_runs = [run for run in runs if run.is_valid]
    # Traps differ far more than arms do, so every arm must have the same mix of traps.
    block_sizes = Counter(
        (run.trap_name, run.repeat) for run in valid_runs if run.arm in COMPARED_ARMS
    )
    balanced_runs = [
        run for run in valid_runs if block_sizes[run.trap_name, run.repeat] == len(COMPARED_ARMS)
    ]
    return {
        "traps": [_summarize_trap(prepared, valid_runs) for prepared in traps],
        "overall": _compare_arms(balanced_runs),
        "runs": [_summarize_run(run) for run in runs],
    }


def list_result_groups(summary: ExperimentSummary) -> list[tuple[str, ArmComparison]]:
    """List the groups in a table or plot: each trap that ran and, if several did, their total."""
    groups: list[tuple[str, ArmComparison]] = [
        (trap["name"], trap) for trap in summary["traps"] if trap["arms"]
    ]
    if len(groups) > 1 and summary["overall"]["arms"]:
        groups.append(("all traps", summary["overall"]))
    return groups


def _summarize_run(run: ExperimentRun) -> RunMeasurements:
    output = run.output
    return {
        "trap": run.trap_name,
        "arm": run.arm,
        "repeat": run.repeat,
        "success": run.success if run.is_valid else None,
        # The counts of a run that ended early would be too low.
        "errors": None if output.failure else output.error_count,
        "tokens": None if output.failure else output.tokens,
        "cost": output.cost,
        "seconds": round(output.seconds, 2),
        "failure": output.failure or None,
    }


def _summarize_trap(prepared: PreparedTrap, valid_runs: Sequence[ExperimentRun]) -> TrapSummary:
    runs = [run for run in valid_runs if run.trap_name == prepared.name]
    notes = [prepared.note] if prepared.note else []
    baseline_error_counts = {
        run.output.error_count for run in runs if run.arm == ExperimentArm.NONE
    }
    if baseline_error_counts == {0}:
        notes.append("No run of the `none` arm had a tool error: the trap may not trigger here.")
    if prepared.snapshot.skipped_paths:
        notes.append(f"Not copied for the runs: {', '.join(prepared.snapshot.skipped_paths)}.")
    return {
        "name": prepared.name,
        "gene": prepared.gene,
        "injected_characters": len(prepared.injection),
        "notes": notes,
        **_compare_arms(runs),
    }


def _compare_arms(runs: Sequence[ExperimentRun]) -> ArmComparison:
    comparison: ArmComparison = {"arms": {}, "differences": {}}
    estimates = {}
    for arm in ExperimentArm:
        arm_runs = [_summarize_run(run) for run in runs if run.arm == arm]
        if arm_runs:
            estimates[arm] = _estimate_measures(arm_runs)
            comparison["arms"][arm] = {"runs": len(arm_runs), **_serialize_measures(estimates[arm])}
    for first_arm, second_arm in _CONTRASTS:
        if first_arm in estimates and second_arm in estimates:
            differences = {
                measure: intervals.estimate_difference(estimate, estimates[second_arm][measure])
                for measure, estimate in estimates[first_arm].items()
                if measure in estimates[second_arm]
            }
            name = f"{first_arm} vs {second_arm}"
            comparison["differences"][name] = _serialize_measures(differences)
    return comparison


def _estimate_measures(runs: Sequence[RunMeasurements]) -> dict[Measure, Estimate]:
    estimates = {}
    for measure, estimate in _ESTIMATORS.items():
        values = [run[measure] for run in runs]
        reported_values = [value for value in values if value is not None]
        if reported_values:
            estimates[measure] = estimate(reported_values)
    return estimates


def _serialize_measures(estimates: Mapping[Measure, Estimate]) -> MeasureEstimates:
    result: MeasureEstimates = {"success": None, "errors": None, "tokens": None}
    for measure, estimate in estimates.items():
        result[measure] = {
            "mean": round(estimate.mean, 4),
            "low": _serialize_bound(estimate.low),
            "high": _serialize_bound(estimate.high),
        }
    return result


def _serialize_bound(bound: float) -> float | None:
    return round(bound, 4) if math.isfinite(bound) else None
