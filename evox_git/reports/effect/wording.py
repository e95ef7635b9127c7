"""The description of an effect, which the text report and the HTML report share."""

from typing import NamedTuple

from evox_git.reports.effect.estimate import (
    MIN_GROUP_SIZE,
    TARGET_MARGIN,
    Effect,
    EffectStatus,
    GroupComparison,
)


class ComparisonRow(NamedTuple):
    """The formatted values of `comparison`."""

    label: str
    injected: str
    withheld: str
    difference: str
    interval: str
    conclusion: str
    comparison: GroupComparison


def list_comparison_rows(effect: Effect) -> list[ComparisonRow]:
    rows = []
    if recurrence := effect["recurrence"]:
        row = _build_row("Conversations in which the error recurred", recurrence, ".0%")
        # "-20%" would read as a relative change.
        difference, interval = row.difference.replace("%", " points"), row.interval.replace("%", "")
        rows.append(row._replace(difference=difference, interval=interval))
    if failed_calls := effect["failed_calls"]:
        rows.append(_build_row("Failed calls until recovery", failed_calls, ".2f"))
    return rows


def describe_sample(effect: Effect, is_team: bool) -> list[str]:
    """Return sentences on the size of the groups and on the data that is still needed."""
    if effect["status"] == EffectStatus.OFF:
        if is_team:
            return ["Not measured. Pass the members' counts files to --add-counts."]
        return ["Not measured. `evox config --holdout 20` withholds fixes in 20% of conversations."]
    injected, withheld = effect["injected"], effect["withheld"]
    sources = f" on {effect['sources']} machines" if effect["sources"] > 1 else ""
    sentences = [
        f"Conversations{sources}: {injected['conversations']:,} with the fix injected and "
        f"{withheld['conversations']:,} with it withheld."
    ]
    if injected["unrecovered"] or withheld["unrecovered"]:
        sentences.append(
            f"No recovery was observed in {injected['unrecovered']:,} and "
            f"{withheld['unrecovered']:,} of them."
        )
    needed_count = effect["conversations_needed"]
    if needed_count is None:
        sentences.append("A comparison needs a holdout from 1% to 99%: `evox config --holdout 20`.")
    elif effect["status"] == EffectStatus.INSUFFICIENT:
        sentences.append(
            f"Too little data: each group needs {MIN_GROUP_SIZE} conversations, which takes about "
            f"{needed_count:,} more in which a fix matches."
        )
    elif needed_count:
        sentences.append(
            f"About {needed_count:,} more would narrow recurrence to "
            f"±{100 * TARGET_MARGIN:.0f} points."
        )
    return sentences


def _build_row(label: str, comparison: GroupComparison, number_format: str) -> ComparisonRow:
    conclusion = "no clear difference"
    if comparison["high"] < 0:
        conclusion = "lower with the fix"
    elif comparison["low"] > 0:
        conclusion = "higher with the fix"
    return ComparisonRow(
        label,
        format(comparison["injected"], number_format),
        format(comparison["withheld"], number_format),
        f"{comparison['difference']:+{number_format}}",
        f"{comparison['low']:+{number_format}} to {comparison['high']:+{number_format}}",
        conclusion,
        comparison,
    )
