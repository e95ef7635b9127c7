"""Derive a trial's verdict from its signed plan and result.

The rule in `verdict` applies first. If it accepts the candidate, the skill's earlier cases are then
run as a regression check.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evox_git.errors import TrustError
from evox_git.pool.skills.verdict import (
    FIRST_RULE_ID,
    RULE_ID,
    Arm,
    CompletedRun,
    RunOutcome,
    Verdict,
    VerdictKind,
    decide_next_step,
    decide_regression_step,
)
from evox_git.records.canonical import compute_digest
from evox_git.records.skill import Plan, PlannedCase, RunResult, TrialResult


class RecordedTrial(NamedTuple):
    """A trial in the ledger. An unfinished or interrupted trial has no result."""

    plan_id: str
    plan: Plan
    result_id: str = ""
    result: TrialResult | None = None

    @property
    def is_accepted(self) -> bool:
        return self.result is not None and VerdictKind(self.result.verdict) == VerdictKind.ACCEPTED

    @property
    def is_rejected(self) -> bool:
        return self.result is not None and VerdictKind(self.result.verdict) == VerdictKind.REJECTED


def hash_case(prompt: str, checks: Sequence[dict[str, str]]) -> str:
    """Return the digest that identifies the case with `prompt` and `checks` in a plan."""
    return compute_digest({"prompt": prompt, "checks": checks})


def derive_verdict(plan: Plan, result: TrialResult) -> Verdict:
    """Return the verdict of the runs in `result`. Raise TrustError if `result` states another."""
    if plan.rule not in (FIRST_RULE_ID, RULE_ID):
        raise TrustError(f"The trial's rule {plan.rule[:40]} is unknown.", "Upgrade evox.")
    if not all(_has_valid_digest(case) for case in (*plan.cases, *plan.earlier)):
        raise _build_result_error("A case in its plan does not match the stated digest")
    if plan.signer != result.signer:
        raise _build_result_error("A different key signed its plan")
    if plan.arms.incumbent == plan.arms.candidate:
        raise _build_result_error("The two arms of its plan are identical")

    step = decide_next_step(
        [case.id for case in plan.cases],
        _convert_runs(result.runs),
        has_rubric=bool(plan.rubric),
        repeats=int(plan.repeats),
        rule=plan.rule,
    )
    is_accepted = isinstance(step, Verdict) and step.kind == VerdictKind.ACCEPTED
    regression_cases = [case.id for case in plan.earlier] if is_accepted else []
    regression_step = decide_regression_step(
        regression_cases, _convert_runs(result.earlier), plan.rule
    )
    if regression_step is not None:
        step = regression_step

    if not isinstance(step, Verdict):
        raise _build_result_error("Its runs stop before the rule reaches a verdict")
    if step.kind != result.verdict or step.reason != result.reason:
        raise _build_result_error(f"It claims `{result.verdict}`, but its runs give `{step.kind}`")
    return step


def _has_valid_digest(case: PlannedCase) -> bool:
    is_private = not case.prompt and not case.checks
    return is_private or case.digest == hash_case(case.prompt, case.checks)


def _convert_runs(runs: Iterable[RunResult]) -> list[CompletedRun]:
    return [CompletedRun(run.case, Arm(run.arm), RunOutcome(run.outcome)) for run in runs]


def _build_result_error(cause: str) -> TrustError:
    return TrustError(f"The trial result is invalid. {cause}.", "Run the trial again.")
