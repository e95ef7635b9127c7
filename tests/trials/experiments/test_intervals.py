"""The confidence intervals of experiments."""

import math

import pytest

from evox_git.trials.experiments.intervals import (
    estimate_count,
    estimate_difference,
    estimate_mean,
    estimate_proportion,
)


def estimate_success_rate(success_count, size):
    return estimate_proportion([1] * success_count + [0] * (size - success_count))


def compute_binomial_probability(count, size, rate):
    return math.comb(size, count) * rate**count * (1 - rate) ** (size - count)


def test_estimate_mean_returns_t_interval():
    margin = 2.776 * math.sqrt(250 / 5)

    estimate = estimate_mean([80, 90, 100, 110, 120])

    assert estimate == pytest.approx((100, 100 - margin, 100 + margin))


def test_estimate_mean_is_unbounded_when_sample_has_one_value():
    assert estimate_mean([7]) == (7, 0, math.inf)


def test_intervals_have_positive_width_when_all_values_are_equal():
    assert estimate_success_rate(5, 5) == pytest.approx((1, 5 / (5 + 1.96**2), 1), abs=1e-4)
    assert estimate_count([0] * 5) == pytest.approx((0, 0, 1.96**2 / 5), abs=1e-4)


def test_estimate_count_uses_t_interval_when_counts_are_overdispersed():
    counts = [0, 0, 0, 0, 20]

    assert estimate_count(counts).high == estimate_mean(counts).high


@pytest.mark.parametrize("size", [5, 20])
@pytest.mark.parametrize(
    ("first_rate", "second_rate"), [(0.5, 0.5), (0.9, 0.9), (0.9, 0.3), (0.2, 0.1)]
)
def test_estimate_difference_covers_true_difference(size, first_rate, second_rate):
    coverage = 0
    for first_count in range(size + 1):
        for second_count in range(size + 1):
            estimate = estimate_difference(
                estimate_success_rate(first_count, size), estimate_success_rate(second_count, size)
            )
            if estimate.low <= first_rate - second_rate <= estimate.high:
                first_probability = compute_binomial_probability(first_count, size, first_rate)
                second_probability = compute_binomial_probability(second_count, size, second_rate)
                coverage += first_probability * second_probability

    assert coverage >= 0.92
