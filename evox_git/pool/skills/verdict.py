"""The rule that decides a trial, as a pure function of its plan and its results so far.

The same function schedules a trial's runs and lets `verify` derive the verdict again, so no result
can be omitted, added or reordered. docs/trials.md proves its error bound.
"""

from collections.abc import Generator, Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from evox_git.errors import TrustError

# Signed plans name the rule. A change to these numbers or to the order of runs needs a new id.
RULE_ID = "confirmed-pairs-2"
# The rule of evox 0.1.0, which has no stability check and no environment check.
FIRST_RULE_ID = "confirmed-pairs-1"
MIN_CASES = 2
SEARCH_ROUNDS = 2
FAILURES_TO_CONFIRM = 3
MAX_PAIRS = 5
STABLE_PASS_COUNT = 4
EXTRA_PASSES_PER_FAILURE = 3
UNSTABLE_FAILURE_COUNT = 3
INCUMBENT_REGRESSION_RUNS = 2


class Arm(StrEnum):
    """What a run tests: the current skill, the changed skill, or the answers by the rubric."""

    INCUMBENT = "incumbent"
    CANDIDATE = "candidate"
    JUDGE = "judge"


class RunOutcome(StrEnum):
    """How a run ended."""

    PASS = "pass"
    FAIL = "fail"
    ERROR = "error"
    OVER_BUDGET = "over-budget"


class VerdictKind(StrEnum):
    """The decision on a candidate."""

    ACCEPTED = "accepted"
    REJECTED = "rejected"
    ABSTAINED = "abstained"


class VerdictReason(StrEnum):
    """The reason for a verdict."""

    IMPROVED = "improved"
    CANDIDATE_FAILED = "candidate-failed"
    JUDGE_FAILED = "judge-failed"
    REGRESSION = "regression"
    TOO_FEW_ITEMS = "too-few-items"
    NO_BASELINE = "no-baseline"
    NO_IMPROVEMENT = "no-improvement"
    INCUMBENT_CANNOT_RUN = "incumbent-cannot-run"
    RUNNER_FAILURE = "runner-failure"
    OVER_BUDGET = "over-budget"


# The outcomes that end a trial without a decision.
ABSTENTION_REASONS = {
    RunOutcome.ERROR: VerdictReason.RUNNER_FAILURE,
    RunOutcome.OVER_BUDGET: VerdictReason.OVER_BUDGET,
}
_EXPLANATIONS = {
    VerdictReason.IMPROVED: (
        "The candidate passed every case, and the incumbent repeatedly failed {case}."
    ),
    VerdictReason.CANDIDATE_FAILED: "The candidate failed {case}.",
    VerdictReason.JUDGE_FAILED: (
        "The judge found that the answer to {case} does not meet the rubric."
    ),
    VerdictReason.REGRESSION: (
        "The candidate breaks the earlier case {case}, which the incumbent passes."
    ),
    VerdictReason.TOO_FEW_ITEMS: f"A trial needs at least {MIN_CASES} different cases.",
    VerdictReason.NO_BASELINE: "There is no case bank to measure the candidate against.",
    VerdictReason.NO_IMPROVEMENT: "The incumbent failed no case often enough to rule out chance.",
    VerdictReason.INCUMBENT_CANNOT_RUN: (
        "The candidate failed {case}, but the incumbent passed no case either. If the cases need "
        "ignored files, such as .venv, pass them with --include."
    ),
    VerdictReason.RUNNER_FAILURE: "A run of {case} gave no answer that could be checked.",
    VerdictReason.OVER_BUDGET: "The budget was exhausted before the rule reached a verdict.",
}


class CompletedRun(NamedTuple):
    """A run and its outcome. A signed result stores the field names."""

    case: str
    arm: Arm
    outcome: RunOutcome


class RunRequest(NamedTuple):
    """The run that the rule needs next."""

    case: str
    arm: Arm

    def complete(self, outcome: RunOutcome) -> CompletedRun:
        """Return this run with `outcome`."""
        return CompletedRun(self.case, self.arm, outcome)


class Verdict(NamedTuple):
    """The decision on a candidate, with the id of the case that determined it, if any."""

    kind: VerdictKind
    reason: VerdictReason
    case: str = ""

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self.reason].format(case=self.case)


# Yields each run, receives whether it passed, and returns a `Result`.
type _Procedure[Result] = Generator[RunRequest, bool, Result]


def decide_next_step(
    cases: Sequence[str],
    results: Iterable[CompletedRun],
    *,
    has_rubric: bool = False,
    repeats: int = 1,
    rule: str = RULE_ID,
) -> RunRequest | Verdict:
    """Return the next run or the verdict. Raise TrustError if `results` do not follow `rule`.

    `cases` are the case ids in plan order. The candidate must pass each case `repeats` times.
    """
    if len(set(cases)) < len(cases):
        raise _build_rule_error("Its plan lists a case twice")
    if repeats < 1:
        raise _build_rule_error(f"Its plan has repeats={repeats}")
    return _apply_results(_evaluate_candidate(cases, has_rubric, repeats, rule), results)


def decide_regression_step(
    cases: Sequence[str], results: Iterable[CompletedRun], rule: str = RULE_ID
) -> RunRequest | Verdict | None:
    """Return the next step of the regression check on `cases`, given its `results` so far.

    That is the next run, a verdict that overrides the acceptance, or None if no case regressed.
    """
    return _apply_results(_find_regression(cases, rule), results)


def _apply_results[Result](
    procedure: _Procedure[Result], results: Iterable[CompletedRun]
) -> RunRequest | Verdict | Result:
    """Send `results` to `procedure`. Return its next request, its result or an abstention."""
    steps = _generate_steps(procedure)
    step: RunRequest | Verdict | Result = next(steps)
    for number, result in enumerate(results, 1):
        if step != RunRequest(result.case, result.arm):
            raise _build_rule_error(f"Result {number} is a run that the rule does not request")
        if result.outcome in ABSTENTION_REASONS:
            step = Verdict(VerdictKind.ABSTAINED, ABSTENTION_REASONS[result.outcome], result.case)
        else:
            step = steps.send(result.outcome == RunOutcome.PASS)
    return step


def _generate_steps[Result](procedure: _Procedure[Result]) -> Generator[RunRequest | Result, bool]:
    """Yield each run of `procedure`, and then its result."""
    result = yield from procedure
    yield result


def _evaluate_candidate(
    cases: Sequence[str], has_rubric: bool, repeats: int, rule: str
) -> _Procedure[Verdict]:
    if len(cases) < MIN_CASES:
        return Verdict(VerdictKind.ABSTAINED, VerdictReason.TOO_FEW_ITEMS)
    for case in [*cases] * repeats:
        if (yield RunRequest(case, Arm.CANDIDATE)):
            continue
        if rule == FIRST_RULE_ID or (yield from _can_incumbent_run([case, *cases])):
            return Verdict(VerdictKind.REJECTED, VerdictReason.CANDIDATE_FAILED, case)
        return Verdict(VerdictKind.ABSTAINED, VerdictReason.INCUMBENT_CANNOT_RUN, case)

    verdict = yield from _search_for_improvement(cases)
    if verdict.kind != VerdictKind.ACCEPTED:
        return verdict
    if rule != FIRST_RULE_ID:
        for case in cases:
            if case != verdict.case and not (yield from _is_stable(case, pass_count=repeats)):
                return Verdict(VerdictKind.REJECTED, VerdictReason.CANDIDATE_FAILED, case)
    if has_rubric:
        for case in cases:
            if not (yield RunRequest(case, Arm.JUDGE)):
                return Verdict(VerdictKind.REJECTED, VerdictReason.JUDGE_FAILED, case)
    return verdict


def _can_incumbent_run(cases: Sequence[str]) -> _Procedure[bool]:
    """Return whether the incumbent passes any of `cases`, which shows a working environment."""
    for case in dict.fromkeys(cases):
        if (yield RunRequest(case, Arm.INCUMBENT)):
            return True
    return False


def _is_stable(case: str, pass_count: int) -> _Procedure[bool]:
    """Return whether the candidate, which has `pass_count` passes of `case`, passes it reliably.

    One failure does not decide, or a large bank would reject most effective candidates.
    """
    failure_count = 0
    while pass_count < STABLE_PASS_COUNT + EXTRA_PASSES_PER_FAILURE * failure_count:
        if (yield RunRequest(case, Arm.CANDIDATE)):
            pass_count += 1
        else:
            failure_count += 1
        if failure_count == UNSTABLE_FAILURE_COUNT:
            return False
    return True


def _find_regression(cases: Sequence[str], rule: str) -> _Procedure[Verdict | None]:
    for case in cases:
        if (yield from _has_regressed(case, rule)):
            return Verdict(VerdictKind.REJECTED, VerdictReason.REGRESSION, case)
    return None


def _has_regressed(case: str, rule: str) -> _Procedure[bool]:
    """Return whether the candidate repeatedly fails `case` and the incumbent passes it."""
    if rule == FIRST_RULE_ID:
        return (
            not (yield RunRequest(case, Arm.CANDIDATE))
            and (yield RunRequest(case, Arm.INCUMBENT))
            and not (yield RunRequest(case, Arm.CANDIDATE))
        )
    if (yield from _is_stable(case, pass_count=0)):
        return False
    for _ in range(INCUMBENT_REGRESSION_RUNS):
        if (yield RunRequest(case, Arm.INCUMBENT)):
            return True
    return False


def _search_for_improvement(cases: Sequence[str]) -> _Procedure[Verdict]:
    unconfirmed_cases = set()
    for _ in range(SEARCH_ROUNDS):
        for case in cases:
            if case in unconfirmed_cases:
                continue
            passed = yield RunRequest(case, Arm.INCUMBENT)
            if passed:
                continue
            verdict = yield from _confirm_improvement(case)
            if verdict is not None:
                return verdict
            unconfirmed_cases.add(case)
    return Verdict(VerdictKind.ABSTAINED, VerdictReason.NO_IMPROVEMENT)


def _confirm_improvement(case: str) -> _Procedure[Verdict | None]:
    """Run `case` in new pairs, because the failure that selected it may have been random."""
    incumbent_pass_count = 0
    for pair_number in range(1, MAX_PAIRS + 1):
        # The order alternates, so that drift over time favors neither arm.
        arms = (Arm.CANDIDATE, Arm.INCUMBENT) if pair_number % 2 else (Arm.INCUMBENT, Arm.CANDIDATE)
        for arm in arms:
            passed = yield RunRequest(case, arm)
            if arm == Arm.CANDIDATE and not passed:
                return Verdict(VerdictKind.REJECTED, VerdictReason.CANDIDATE_FAILED, case)
            if arm == Arm.INCUMBENT and passed:
                incumbent_pass_count += 1
            if incumbent_pass_count > MAX_PAIRS - FAILURES_TO_CONFIRM:
                return None
        if pair_number - incumbent_pass_count == FAILURES_TO_CONFIRM:
            break
    return Verdict(VerdictKind.ACCEPTED, VerdictReason.IMPROVED, case)


def _build_rule_error(cause: str) -> TrustError:
    return TrustError(f"The trial did not follow its rule. {cause}.", "Run the trial again.")
