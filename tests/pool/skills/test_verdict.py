"""The trial rule: the order of its runs, its verdicts and its error rates."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evox_git.errors import TrustError
from evox_git.pool.skills.verdict import (
    FIRST_RULE_ID,
    RULE_ID,
    CompletedRun,
    RunRequest,
    Verdict,
    decide_next_step,
    decide_regression_step,
)
from tests.support.verdict_probabilities import (
    compute_acceptance_rate,
    compute_false_acceptance_bound,
    compute_regression_miss_rate,
    simulate_acceptance_rate,
)

CASES = ["target", "stable"]


def run_trial(get_outcome, cases=CASES, previous_results=(), **plan):
    """Answer each requested run with `get_outcome`. Return the verdict and all results."""
    results = list(previous_results)
    step = decide_next_step(cases, results, **plan)
    while isinstance(step, RunRequest):
        results.append(step.complete(get_outcome(step)))
        step = decide_next_step(cases, results, **plan)
    return step, results


def fail_runs(*failing_runs):
    """Return an outcome function under which only the (case, arm) pairs `failing_runs` fail."""
    return lambda run: "fail" if run in failing_runs else "pass"


INCUMBENT_FAILURE = ("target", "incumbent")


def test_rule_accepts_after_three_confirming_pairs():
    verdict, results = run_trial(fail_runs(INCUMBENT_FAILURE))

    assert verdict == Verdict("accepted", "improved", "target")
    assert "".join(result.arm[0] for result in results) == "cc" + "i" + "ci" + "ic" + "ci" + "ccc"


def test_first_rule_accepts_without_stability_runs():
    verdict, results = run_trial(fail_runs(INCUMBENT_FAILURE), rule=FIRST_RULE_ID)

    assert verdict.kind == "accepted"
    assert len(results) == 9


def test_rule_abstains_when_neither_arm_passes_any_case():
    verdict, _ = run_trial(lambda run: "fail")

    assert verdict == Verdict("abstained", "incumbent-cannot-run", "target")


def test_rule_rejects_at_first_candidate_failure():
    verdict, results = run_trial(fail_runs(INCUMBENT_FAILURE, ("stable", "candidate")))

    assert verdict == Verdict("rejected", "candidate-failed", "stable")
    assert len(results) == 3


def test_rule_abstains_when_incumbent_always_passes():
    verdict, _ = run_trial(fail_runs())

    assert verdict == Verdict("abstained", "no-improvement")


@pytest.mark.parametrize("cases", [[], ["only"]])
def test_rule_abstains_without_runs_when_too_few_cases(cases):
    assert decide_next_step(cases, []) == Verdict("abstained", "too-few-items")


@pytest.mark.parametrize(
    ("outcome", "reason"), [("error", "runner-failure"), ("over-budget", "over-budget")]
)
def test_rule_abstains_when_incumbent_gives_no_answer(outcome, reason):
    verdict, _ = run_trial(lambda run: outcome if run.arm == "incumbent" else "pass")

    assert verdict == Verdict("abstained", reason, "target")


def test_rule_runs_judge_after_confirming_improvement():
    verdict, results = run_trial(fail_runs(INCUMBENT_FAILURE), has_rubric=True)

    assert verdict.kind == "accepted"
    assert [result.arm for result in results[-3:]] == ["candidate", "judge", "judge"]


def test_rule_rejects_when_judge_fails():
    verdict, _ = run_trial(fail_runs(INCUMBENT_FAILURE, ("target", "judge")), has_rubric=True)

    assert verdict == Verdict("rejected", "judge-failed", "target")


@pytest.mark.parametrize("outcome", ["pass", "fail"])
def test_rule_skips_judge_when_checks_do_not_accept(outcome):
    _, results = run_trial(lambda run: outcome, has_rubric=True)

    assert "judge" not in {result.arm for result in results}


def test_rule_runs_candidate_on_each_case_for_each_repeat():
    _, results = run_trial(fail_runs(INCUMBENT_FAILURE), repeats=5)

    assert results.count(CompletedRun("stable", "candidate", "pass")) == 5


def test_rule_does_not_accept_when_result_is_removed_or_inserted():
    verdict, results = run_trial(fail_runs(INCUMBENT_FAILURE))
    extra_result = CompletedRun("target", "candidate", "fail")
    forgeries = [results[:index] + results[index + 1 :] for index in range(len(results))]
    forgeries += [
        [*results[:index], extra_result, *results[index:]] for index in range(len(results) + 1)
    ]

    for forged_results in forgeries:
        try:
            assert decide_next_step(CASES, forged_results) != verdict
        except TrustError as error:
            assert "did not follow" in error.cause


@pytest.mark.parametrize(("cases", "repeats"), [(["same", "same"], 1), (CASES, 0)])
def test_rule_raises_when_plan_has_duplicate_case_or_no_repeats(cases, repeats):
    with pytest.raises(TrustError):
        decide_next_step(cases, [], repeats=repeats)


@given(st.lists(st.sampled_from(["pass", "pass", "fail"]), max_size=30), st.integers(2, 4))
def test_rule_requests_run_only_when_acceptance_is_undecided(outcomes, case_count):
    cases = [str(index) for index in range(case_count)]
    favor_candidate = fail_runs(*[(case, "incumbent") for case in cases])
    favor_incumbent = fail_runs(*[(case, "candidate") for case in cases])
    results = []
    for outcome in outcomes:
        step = decide_next_step(cases, results)
        has_failed = any(run.arm == "candidate" and run.outcome == "fail" for run in results)
        if isinstance(step, Verdict) or has_failed:
            break
        best_verdict, _ = run_trial(favor_candidate, cases, results)
        worst_verdict, _ = run_trial(favor_incumbent, cases, results)
        assert best_verdict.kind == "accepted"
        assert worst_verdict.kind in ("rejected", "abstained")
        results.append(step.complete(outcome))


@pytest.mark.parametrize("step_count", [20, pytest.param(2000, marks=pytest.mark.slow)])
def test_false_acceptance_rate_stays_within_bound(step_count):
    bound = compute_false_acceptance_bound(step_count)
    banks = [[0.6, 1], [1, 1, 0.6], [0.7, 0.7], [0.5, 0.9], [0.1, 1], [1] * 9 + [0.65]]

    assert bound <= 0.03
    for bank in banks:
        assert 0 < compute_acceptance_rate(bank, min_probability=1e-6) <= bound


@pytest.mark.slow
@pytest.mark.parametrize("size", [3, 5, 10, 20, 50])
def test_simulated_false_acceptance_rate_stays_within_bound_when_bank_is_large(size):
    generator = random.Random(size)
    banks = [[rate] * size for rate in (0.5, 0.8, 0.9, 0.95, 0.98)]
    banks += [[0.6] + [0.99] * (size - 1), [0.7, 0.7] + [1] * (size - 2)]

    assert max(simulate_acceptance_rate(bank, 2000, generator) for bank in banks) <= 0.03


@pytest.mark.parametrize("size", [2, 3, 10, 50])
def test_acceptance_rate_is_high_when_lesson_improves_one_case(size):
    other_rates = [1] * (size - 1)

    assert compute_acceptance_rate([*other_rates, 0.1], [*other_rates, 0.99]) >= 0.85


@pytest.mark.parametrize("pass_rate", [1, 0.8])
@pytest.mark.parametrize("incumbent_rate", [0, 0.1])
def test_acceptance_rate_is_low_when_lesson_halves_another_case(incumbent_rate, pass_rate):
    assert compute_acceptance_rate([incumbent_rate, pass_rate], [1, pass_rate / 2]) <= 0.1


@pytest.mark.parametrize("pass_rate", [1, 0.8])
def test_regression_miss_rate_is_low_when_lesson_halves_earlier_case(pass_rate):
    assert compute_regression_miss_rate(pass_rate, pass_rate / 2) <= 0.1


def build_runs(text):
    """Convert "cI" to a failed candidate run and a passed incumbent run of case "a"."""
    arms = {"c": "candidate", "i": "incumbent"}
    return [
        CompletedRun("a", arms[letter.lower()], "pass" if letter.isupper() else "fail")
        for letter in text
    ]


@pytest.mark.parametrize(
    ("rule", "runs", "expected_step"),
    [
        (FIRST_RULE_ID, "cIC", RunRequest("b", "candidate")),
        (FIRST_RULE_ID, "cIc", Verdict("rejected", "regression", "a")),
        (RULE_ID, "CCCC", RunRequest("b", "candidate")),
        (RULE_ID, "cCCCCCCC", RunRequest("b", "candidate")),
        (RULE_ID, "cccii", RunRequest("b", "candidate")),
        (RULE_ID, "CcCcCciI", Verdict("rejected", "regression", "a")),
    ],
)
def test_regression_step_follows_rule_of_plan(rule, runs, expected_step):
    assert decide_regression_step(["a", "b"], build_runs(runs), rule) == expected_step


def test_regression_step_abstains_when_run_has_error():
    step = decide_regression_step(["a"], [CompletedRun("a", "candidate", "error")])

    assert step.kind == "abstained"


@pytest.mark.parametrize("runs", ["I", "cI", "CCCCC", "cccIc"])
def test_regression_step_raises_when_run_was_not_requested(runs):
    with pytest.raises(TrustError):
        decide_regression_step(["a"], build_runs(runs))
