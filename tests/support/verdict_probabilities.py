"""The probability of each verdict under the trial rule, given each case's pass rate."""

import math
from collections import Counter

from evox_git.pool.skills.verdict import (
    Arm,
    RunOutcome,
    RunRequest,
    Verdict,
    VerdictKind,
    decide_next_step,
    decide_regression_step,
)


def compute_probabilities(incumbent_rates, candidate_rates=None, min_probability=0, **plan):
    """Enumerate every possible trial. Return each verdict's probability and the mean `runs`.

    `candidate_rates` defaults to `incumbent_rates`. Trials no likelier than `min_probability` are
    pruned, which can only lower a probability.
    """
    rates = {Arm.INCUMBENT: incumbent_rates, Arm.CANDIDATE: candidate_rates or incumbent_rates}
    cases = [str(index) for index in range(len(incumbent_rates))]
    totals = Counter()
    partial_trials = [([], 1.0)]
    while partial_trials:
        results, probability = partial_trials.pop()
        step = decide_next_step(cases, results, **plan)
        if isinstance(step, Verdict):
            totals[step.kind] += probability
            totals["runs"] += probability * len(results)
            continue
        pass_rate = rates[step.arm][int(step.case)]
        for outcome, rate in ((RunOutcome.PASS, pass_rate), (RunOutcome.FAIL, 1 - pass_rate)):
            if probability * rate > min_probability:
                partial_trials.append(([*results, step.complete(outcome)], probability * rate))
    return totals


def compute_acceptance_rate(incumbent_rates, candidate_rates=None, **options):
    """Return the probability of acceptance. The parameters are those of compute_probabilities."""
    return compute_probabilities(incumbent_rates, candidate_rates, **options)[VerdictKind.ACCEPTED]


def compute_regression_miss_rate(incumbent_rate, candidate_rate, results=()):
    """Return the probability that one earlier case is not a regression, after `results`."""
    step = decide_regression_step(["earlier"], results)
    if not isinstance(step, RunRequest):
        return float(step is None)
    pass_rate = candidate_rate if step.arm == Arm.CANDIDATE else incumbent_rate
    return sum(
        rate
        * compute_regression_miss_rate(
            incumbent_rate, candidate_rate, [*results, step.complete(outcome)]
        )
        for outcome, rate in ((RunOutcome.PASS, pass_rate), (RunOutcome.FAIL, 1 - pass_rate))
    )


def simulate_acceptance_rate(pass_rates, trial_count, generator):
    """Estimate the acceptance rate if both arms have `pass_rates`. Use it for large banks."""
    cases = [str(index) for index in range(len(pass_rates))]
    accepted_count = 0
    for _ in range(trial_count):
        results = []
        step = decide_next_step(cases, results)
        while not isinstance(step, Verdict):
            passed = generator.random() < pass_rates[int(step.case)]
            results.append(step.complete(RunOutcome.PASS if passed else RunOutcome.FAIL))
            step = decide_next_step(cases, results)
        if step.kind == VerdictKind.ACCEPTED:
            accepted_count += 1
    return accepted_count / trial_count


def compute_false_acceptance_bound(step_count):
    """Compute the bound of docs/trials.md, which holds for any bank, on a grid of `step_count`."""
    rates = [step / step_count for step in range(1, step_count)]
    ratios = [compute_acceptance_rate([rate, 1]) / rate / -math.log(rate) for rate in rates]
    return max(ratios) / math.e
