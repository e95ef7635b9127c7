"""The JSON report of a trial."""

from typing import TypedDict

from evox_git.pool.skills.verdict import RunOutcome, Verdict
from evox_git.skills.evaluation.execution import TrialOutcome


class RunReport(TypedDict):
    case: str
    arm: str
    outcome: str


class TrialDetails(TypedDict, total=False):
    """The details of a verdict. The fields from `results` to `outputs` exist only after a trial."""

    reason: str
    explanation: str
    runs: int
    promoted: bool
    results: list[RunReport]
    reused_runs: int
    tokens: int | None
    cost: float | None
    seconds: float
    outputs: str
    warnings: list[str]
    next_step: str


class TrialReport(TrialDetails, total=False):
    verdict: str


def build_verdict_report(verdict: Verdict) -> TrialReport:
    """Return the report of a `verdict` that was reached without any run."""
    return {
        "verdict": verdict.kind,
        "reason": verdict.reason,
        "explanation": verdict.explanation,
        "runs": 0,
        "promoted": False,
    }


def build_trial_report(outcome: TrialOutcome) -> TrialReport:
    """Return the report of a finished trial whose candidate has not been promoted."""
    results = [run.result for run in outcome.runs]
    warnings = list(outcome.warnings)
    if results and results[-1].outcome == RunOutcome.ERROR:
        warnings.append(outcome.runs[-1].detail)
    return {
        **build_verdict_report(outcome.verdict),
        "runs": outcome.meter.run_count,
        "results": [{"case": run.case, "arm": run.arm, "outcome": run.outcome} for run in results],
        "reused_runs": outcome.reused_run_count,
        "tokens": outcome.meter.tokens,
        "cost": outcome.meter.cost,
        "seconds": round(outcome.meter.elapsed_seconds, 1),
        "outputs": outcome.output_directory,
        "warnings": warnings,
    }
