"""95% confidence intervals for small samples."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

# The 97.5% quantile of the standard normal distribution.
_Z = statistics.NormalDist().inv_cdf(0.975)
# The 97.5% quantile of Student's t distribution, by degrees of freedom. Between two entries, the
# larger quantile applies.
_T_QUANTILES = {
    1: 12.706,
    2: 4.303,
    3: 3.182,
    4: 2.776,
    5: 2.571,
    6: 2.447,
    7: 2.365,
    8: 2.306,
    9: 2.262,
    10: 2.228,
    12: 2.179,
    14: 2.145,
    19: 2.093,
    24: 2.064,
    29: 2.045,
    59: 2.001,
    120: 1.980,
}


class Estimate(NamedTuple):
    """A mean and its confidence interval. A bound can be infinite if the sample has one value."""

    mean: float
    low: float
    high: float


def estimate_proportion(values: Sequence[float]) -> Estimate:
    """Estimate the proportion of ones in `values`, with the Wilson score interval."""
    size = len(values)
    rate = statistics.fmean(values)
    center = (size * rate + _Z**2 / 2) / (size + _Z**2)
    margin = _Z * math.sqrt(size * rate * (1 - rate) + _Z**2 / 4) / (size + _Z**2)
    return Estimate(rate, max(0, min(rate, center - margin)), min(1, max(rate, center + margin)))


def estimate_mean(values: Sequence[float]) -> Estimate:
    """Estimate the mean of the non-negative `values`, with Student's t interval."""
    size = len(values)
    mean = statistics.fmean(values)
    if size == 1:
        return Estimate(mean, 0, math.inf)
    degrees_of_freedom = max(degrees for degrees in _T_QUANTILES if degrees < size)
    margin = _T_QUANTILES[degrees_of_freedom] * statistics.stdev(values) / math.sqrt(size)
    return Estimate(mean, max(0, mean - margin), mean + margin)


def estimate_count(values: Sequence[float]) -> Estimate:
    """Estimate the mean of the counts `values`, with the wider of the t and Poisson intervals.

    The t interval alone has zero width when all counts are equal.
    """
    size = len(values)
    total = sum(values)
    t_estimate = estimate_mean(values)
    center = (total + _Z**2 / 2) / size
    margin = _Z * math.sqrt(total + _Z**2 / 4) / size
    low = min(t_estimate.low, center - margin)
    high = max(t_estimate.high, center + margin)
    return Estimate(t_estimate.mean, max(0, low), high)


def estimate_difference(first: Estimate, second: Estimate) -> Estimate:
    """Estimate `first` minus `second`, combining their intervals by Newcombe's method."""
    difference = first.mean - second.mean
    lower_margin = math.hypot(first.mean - first.low, second.high - second.mean)
    upper_margin = math.hypot(first.high - first.mean, second.mean - second.low)
    return Estimate(difference, difference - lower_margin, difference + upper_margin)
