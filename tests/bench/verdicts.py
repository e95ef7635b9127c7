"""The error rates of the trial rule. They are exact, except where the name says "simulated"."""

import random

from tests.bench.harness import Measurement
from tests.support.verdict_probabilities import (
    compute_acceptance_rate,
    compute_false_acceptance_bound,
    compute_probabilities,
    compute_regression_miss_rate,
    simulate_acceptance_rate,
)

PASS_RATES = [percent / 100 for percent in range(1, 100)]
SIMULATED_TRIAL_COUNT = 5000
MAX_FALSE_ACCEPTANCE_PERCENT = 3
MAX_FALSE_REJECTION_PERCENT = 15
MAX_HARMFUL_ACCEPTANCE_PERCENT = 10


def run_benchmark(context):
    yield from _measure_ineffective_lessons()
    yield from _measure_effective_lessons()


def _measure_ineffective_lessons():
    generator = random.Random(0)
    large_banks = [[rate] * size for size in (3, 10, 50) for rate in (0.5, 0.7, 0.8, 0.9, 0.98)]
    rates_by_name = {
        "any bank: bound": compute_false_acceptance_bound(2000),
        "one flaky case: worst": max(compute_acceptance_rate([rate, 1]) for rate in PASS_RATES),
        "two flaky cases: worst": max(
            compute_acceptance_rate([rate, rate]) for rate in PASS_RATES[4::5]
        ),
        "3 to 50 flaky cases: worst simulated": max(
            simulate_acceptance_rate(bank, SIMULATED_TRIAL_COUNT, generator) for bank in large_banks
        ),
    }
    for name, rate in rates_by_name.items():
        yield _build_percentage(f"no effect, {name}", rate, MAX_FALSE_ACCEPTANCE_PERCENT)


def _measure_effective_lessons():
    for size in (2, 5, 10, 50):
        other_rates = [1] * (size - 1)
        improved_first = compute_probabilities([0.1, *other_rates], [0.99, *other_rates])
        improved_last = compute_probabilities([*other_rates, 0.1], [*other_rates, 0.99])
        prefix = f"10% to 99%, {size} cases"
        yield _build_percentage(
            f"{prefix}: not accepted", 1 - improved_first["accepted"], MAX_FALSE_REJECTION_PERCENT
        )
        yield Measurement(f"{prefix}: improved case first", improved_first["runs"], "runs")
        yield Measurement(f"{prefix}: improved case last", improved_last["runs"], "runs")
    for size in (3, 10):
        other_rates = [0.99] * (size - 1)
        rate = compute_acceptance_rate(
            [0.1, *other_rates], [0.99, *other_rates], min_probability=1e-7
        )
        yield _build_percentage(f"10% to 99%, {size} cases at 99%: accepted", rate)
    for incumbent_rate in (0.3, 0.5):
        rate = compute_acceptance_rate([incumbent_rate, 1], [0.99, 1])
        yield _build_percentage(f"{incumbent_rate:.0%} to 99%: accepted", rate)
    for repeats in (1, 3):
        rate = compute_acceptance_rate([0.1, 1], [0.99, 0.5], repeats=repeats)
        yield _build_percentage(
            f"halves another case, {repeats} repeats: accepted",
            rate,
            MAX_HARMFUL_ACCEPTANCE_PERCENT,
        )
    rate = compute_regression_miss_rate(1, 0.5)
    yield _build_percentage("halves an earlier case: missed", rate, MAX_HARMFUL_ACCEPTANCE_PERCENT)


def _build_percentage(name, fraction, limit=None):
    return Measurement(name, 100 * fraction, "%", limit)
