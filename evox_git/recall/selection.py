"""Select the matches to return: order them by feedback, and remove conflicts and duplicates."""

import time
from collections.abc import Mapping

from evox_git.index.pool_set import PoolSet
from evox_git.pool.locations import PERSONAL
from evox_git.recall.conflicts import find_conflict
from evox_git.recall.feedback import BONUS, FeedbackSummary, combine_factors, find_feedback_entries
from evox_git.recall.ranking import Match

# `share` can send a gene under a new id. Its copy has these fields unchanged.
_COPIED_FIELDS = ("summary", "error", "avoid", "fix")


class RatedMatch:
    """A match with its feedback. `priority` is its score multiplied by the feedback `factors`."""

    __slots__ = ("factors", "feedback", "is_personal", "match", "priority")

    def __init__(self, pools: PoolSet, match: Match, agent: Mapping[str, str], now: float) -> None:
        self.match = match
        self.is_personal = pools.get_gene_location(match.id)["pool"] == PERSONAL
        self.feedback = FeedbackSummary(find_feedback_entries(pools, match.id))
        provenance = match.gene.fields.get("provenance", {})
        self.factors = self.feedback.compute_factors(now, provenance, agent)
        if "applies_to" in match.gene.fields:
            self.factors["scope"] = 1 + BONUS
        self.priority = match.score * combine_factors(self.factors)


def select_matches(
    pools: PoolSet,
    matches: list[Match],
    agent: Mapping[str, str],
    max_results: int,
    omits_duplicates: bool,
) -> list[RatedMatch]:
    """Return up to `max_results` of the unsuppressed `matches` in order, and suppress the rest."""
    now = time.time()
    candidates = [
        RatedMatch(pools, match, agent, now) for match in matches if not match.suppression_reason
    ]
    selected: list[RatedMatch] = []
    for candidate in sorted(candidates, key=lambda rated: (-rated.priority, rated.is_personal)):
        if conflict := _describe_conflict(candidate.match, selected):
            candidate.match.suppression_reason = conflict
        elif original := _find_duplicate(candidate.match, selected, omits_duplicates):
            candidate.match.suppression_reason = f"{original.id[:12]} covers the same pitfall"
        elif len(selected) == max_results:
            candidate.match.suppression_reason = f"only {max_results} may be shown"
        else:
            selected.append(candidate)
    return selected


def _find_duplicate(match: Match, selected: list[RatedMatch], by_pitfall: bool) -> Match | None:
    """Return a copy of `match` in `selected` or, if `by_pitfall`, any gene for the same pitfall."""
    fields = match.gene.fields
    for other in (rated.match for rated in selected):
        if by_pitfall:
            has_same_fix = other.gene.fields["fix"] == fields["fix"]
            if has_same_fix or other.gene.is_near_duplicate(match.gene):
                return other
        elif all(other.gene.fields.get(name) == fields.get(name) for name in _COPIED_FIELDS):
            return other
    return None


def _describe_conflict(match: Match, selected: list[RatedMatch]) -> str | None:
    for other in selected:
        if anti_pattern := find_conflict(other.match.gene.fields, match.gene.fields):
            return f"it conflicts with {other.match.id[:12]} over `{anti_pattern}`"
    return None
