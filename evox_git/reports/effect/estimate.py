"""Compare the holdout's groups, and compute how many more conversations a comparison needs."""

import math
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple, TypedDict

from evox_git.reports.effect import intervals
from evox_git.reports.effect.counts import GroupCounts, Stratum, sum_counts

# Below this size of a group, the variance of failed calls is too uncertain for an interval.
MIN_GROUP_SIZE = 15
# The half-width of a recurrence interval that is narrow enough for a decision.
TARGET_MARGIN = 0.1


class EffectStatus(StrEnum):
    OFF = "off"
    INSUFFICIENT = "insufficient"
    ESTIMATED = "estimated"


class GroupComparison(TypedDict):
    """A measure in each group. `difference` is `injected` - `withheld`, from `low` to `high`."""

    injected: float
    withheld: float
    difference: float
    low: float
    high: float


class Effect(TypedDict):
    """The effect of injecting fixes. The comparisons are None unless `status` is `estimated`.

    `conversations_needed` is the expected number of further conversations with a match until there
    is an estimate or, if there is one, until its recurrence is known to within `TARGET_MARGIN`.
    """

    status: EffectStatus
    holdout: int
    sources: int
    injected: GroupCounts
    withheld: GroupCounts
    recurrence: GroupComparison | None
    failed_calls: GroupComparison | None
    conversations_needed: int | None


class _WeightedGroup(NamedTuple):
    """One group's counts in each stratum, with weights that sum to 1."""

    counts: list[GroupCounts]
    weights: list[float]

    @property
    def effective_size(self) -> float:
        pairs = zip(self.counts, self.weights, strict=True)
        return 1 / sum(weight**2 / counts["conversations"] for counts, weight in pairs)

    def compute_mean(self, get_sum: Callable[[GroupCounts], int]) -> float:
        pairs = zip(self.counts, self.weights, strict=True)
        return sum(weight * get_sum(counts) / counts["conversations"] for counts, weight in pairs)


def estimate_effect(strata: list[Stratum], holdout_percent: int, source_count: int = 1) -> Effect:
    """Return the effect in `strata`. `holdout_percent` is the current setting."""
    effect: Effect = {
        "status": EffectStatus.INSUFFICIENT if strata or holdout_percent else EffectStatus.OFF,
        "holdout": holdout_percent,
        "sources": source_count,
        "injected": sum_counts([stratum["injected"] for stratum in strata]),
        "withheld": sum_counts([stratum["withheld"] for stratum in strata]),
        "recurrence": None,
        "failed_calls": None,
        "conversations_needed": None,
    }
    comparable = [
        s for s in strata if s["injected"]["conversations"] and s["withheld"]["conversations"]
    ]
    withheld_share = _get_withheld_share(strata, holdout_percent)
    if comparable:
        injected, withheld = _weight_groups(comparable)
        sizes = injected.effective_size, withheld.effective_size
    else:
        randomized = [stratum for stratum in strata if stratum["percent"] < 100]
        sizes = (
            sum(stratum["injected"]["conversations"] for stratum in randomized),
            sum(stratum["withheld"]["conversations"] for stratum in randomized),
        )
    if not comparable or round(min(sizes)) < MIN_GROUP_SIZE:
        if 0 < withheld_share < 1:
            effect["conversations_needed"] = _count_until_estimate(*sizes, withheld_share)
        return effect
    recurrence = _compare_recurrence(injected, withheld)
    effect["status"] = EffectStatus.ESTIMATED
    effect["recurrence"] = recurrence
    effect["failed_calls"] = _compare_failed_calls(injected, withheld)
    # The width of an interval is inversely proportional to the square root of the sample size.
    growth = ((recurrence["high"] - recurrence["low"]) / 2 / TARGET_MARGIN) ** 2
    effect["conversations_needed"] = max(math.ceil(sum(sizes) * (growth - 1)), 0)
    return effect


def _get_withheld_share(strata: list[Stratum], holdout_percent: int) -> float:
    """Return the expected share of withheld conversations: by the setting, or else by `strata`."""
    if holdout_percent or not strata:
        return holdout_percent / 100
    return max(strata, key=lambda stratum: stratum["injected"]["conversations"])["percent"] / 100


def _count_until_estimate(injected_size: float, withheld_size: float, withheld_share: float) -> int:
    for_injected = (MIN_GROUP_SIZE - injected_size) / (1 - withheld_share)
    for_withheld = (MIN_GROUP_SIZE - withheld_size) / withheld_share
    return max(math.ceil(round(max(for_injected, for_withheld), 6)), 1)


def _weight_groups(strata: list[Stratum]) -> tuple[_WeightedGroup, _WeightedGroup]:
    """Return the injected and the withheld group with Mantel-Haenszel weights.

    Pooling instead would attribute a difference between periods or people to the fixes, if their
    holdout percentages differ.
    """
    injected = [stratum["injected"] for stratum in strata]
    withheld = [stratum["withheld"] for stratum in strata]
    precisions = [
        1 / (1 / first["conversations"] + 1 / second["conversations"])
        for first, second in zip(injected, withheld, strict=True)
    ]
    weights = [precision / sum(precisions) for precision in precisions]
    return _WeightedGroup(injected, weights), _WeightedGroup(withheld, weights)


def _compare_recurrence(*groups: _WeightedGroup) -> GroupComparison:
    proportions = [min(group.compute_mean(lambda c: c["recurred"]), 1) for group in groups]
    sizes = [group.effective_size for group in groups]
    return _build_comparison(*map(intervals.estimate_proportion, proportions, sizes, strict=True))


def _compare_failed_calls(*groups: _WeightedGroup) -> GroupComparison:
    # A small group that missed the tail underestimates its own dispersion.
    all_counts = [counts for group in groups for counts in group.counts]
    min_dispersion = max(_compute_dispersion(all_counts), 1)
    group_intervals = [
        intervals.estimate_mean_count(
            group.compute_mean(lambda counts: counts["failed_calls"]),
            max(_compute_dispersion(group.counts), min_dispersion),
            group.effective_size,
        )
        for group in groups
    ]
    return _build_comparison(*group_intervals)


def _compute_dispersion(groups: list[GroupCounts]) -> float:
    """Return the variance of the failed calls in `groups`, divided by their mean."""
    total = sum_counts(groups)
    size, call_count = total["conversations"], total["failed_calls"]
    if not call_count:
        return 0
    variance = (total["failed_calls_squared"] - call_count**2 / size) / (size - 1)
    return variance / (call_count / size)


def _build_comparison(
    injected: intervals.Interval, withheld: intervals.Interval
) -> GroupComparison:
    difference = intervals.estimate_difference(injected, withheld)
    return {
        "injected": round(injected.estimate, 4),
        "withheld": round(withheld.estimate, 4),
        "difference": round(difference.estimate, 4),
        "low": round(difference.low, 4),
        "high": round(difference.high, 4),
    }
