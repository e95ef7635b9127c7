"""95% confidence intervals for a proportion, a mean count, and the difference of two estimates."""

import math
from typing import NamedTuple

# The 97.5th percentile of the standard normal distribution.
Z_SCORE = 1.959964


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


def estimate_proportion(proportion: float, sample_size: float) -> Interval:
    """Return Wilson's score interval with continuity correction, which rarely covers too little."""
    shrinkage = Z_SCORE**2 / sample_size

    def compute_limit(sign: int) -> float:
        corrected = min(max(proportion + sign * 0.5 / sample_size, 0), 1)
        margin = math.sqrt(shrinkage * (corrected * (1 - corrected) + shrinkage / 4))
        return (corrected + shrinkage / 2 + sign * margin) / (1 + shrinkage)

    return Interval(proportion, compute_limit(-1), compute_limit(1))


def estimate_mean_count(mean: float, dispersion: float, sample_size: float) -> Interval:
    """Return the score interval for counts whose variance is `dispersion` times their mean.

    It extends further above `mean` than below, because a small sample often misses the long tail.
    """
    # The factor is the variance of Student's t distribution: `dispersion` is itself an estimate.
    scale = Z_SCORE**2 * dispersion / sample_size * (sample_size - 1) / max(sample_size - 3, 1)

    def compute_limit(sign: int) -> float:
        # Counts come in clusters of about `dispersion`, which scales the continuity correction.
        corrected = max(mean + sign * 0.5 * dispersion / sample_size, 0)
        return corrected + scale / 2 + sign * math.sqrt(scale * (corrected + scale / 4))

    return Interval(mean, compute_limit(-1), compute_limit(1))


def estimate_difference(first: Interval, second: Interval) -> Interval:
    """Return `first` minus `second`, with the limits combined by Newcombe's method."""
    difference = first.estimate - second.estimate
    return Interval(
        difference,
        difference - math.hypot(first.estimate - first.low, second.high - second.estimate),
        difference + math.hypot(first.high - first.estimate, second.estimate - second.low),
    )
