"""Score the candidate genes for a query, and suppress those that should not be returned."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from math import exp, fsum

from evox_git.index.postings import GeneFilter
from evox_git.recall.query import Evidence, Query
from evox_git.text.gene_features import GeneFeatures

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

# A gene is returned when it is more likely to match than not, in a pool of any size.
MIN_SCORE = 0.5
MIN_ODDS = MIN_SCORE / (1 - MIN_SCORE)
# A gene needs this fraction of the odds of its best competitor.
MIN_ODDS_RATIO = 0.75
NEGLIGIBLE_ODDS = 0.1


class QueryKind(StrEnum):
    ERROR = "error"
    TASK = "task"


class Match:
    """A scored gene. `suppression_reason` is None if the gene may be returned."""

    __slots__ = ("contributions", "evidence", "gene", "id", "odds", "score", "suppression_reason")

    def __init__(
        self, gene_id: str, gene: GeneFeatures, evidence: Evidence, weights: Mapping[str, float]
    ) -> None:
        self.id = gene_id
        self.gene = gene
        self.evidence = evidence
        self.contributions = evidence.apply_weights(weights)
        self.odds = exp(fsum(self.contributions.values()))
        self.score = 0.0
        self.suppression_reason: str | None = None

    def is_competitor(self, other: Match, min_independent_odds: float) -> bool:
        """Return whether at most one of this gene and `other` can be the answer to the query."""
        if other is self:
            return False
        lower_odds = min(self.odds, other.odds)
        is_disjoint = self.evidence.query_parts.isdisjoint(other.evidence.query_parts)
        if is_disjoint and lower_odds >= min_independent_odds:
            return False
        # The duplicate check is slow, and a gene with negligible odds cannot change the result.
        return lower_odds < NEGLIGIBLE_ODDS or not self.gene.is_near_duplicate(other.gene)


def parse_query(text: str, kind: QueryKind) -> Query:
    """Analyze `text` as a query of the given `kind`."""
    # Imported on demand: a hook usually needs only one kind, and its start-up time is limited.
    if kind == QueryKind.ERROR:
        from evox_git.recall.error_query import ErrorQuery

        return ErrorQuery(text)
    from evox_git.recall.task_query import TaskQuery

    return TaskQuery(text)


def find_matches(
    databases: Sequence[Connection], query: Query, gene_filter: GeneFilter
) -> list[Match]:
    """Return the unsuppressed matches for `query` that pass `gene_filter`, best first."""
    matches = rank_candidates(databases, query, gene_filter)
    return [match for match in matches if not match.suppression_reason]


def is_match(gene: GeneFeatures, query: Query) -> bool:
    """Return whether a pool that contains only `gene` would return it for `query`."""
    return any(not match.suppression_reason for match in _rank_genes(query, {"": gene}))


def rank_candidates(
    databases: Sequence[Connection], query: Query, gene_filter: GeneFilter
) -> list[Match]:
    """Return a match for every candidate that passes `gene_filter`, best first."""
    return _rank_genes(query, query.find_candidates(databases, gene_filter))


def _rank_genes(query: Query, genes: Mapping[str, GeneFeatures]) -> list[Match]:
    all_matches = [
        Match(gene_id, genes[gene_id], evidence, query.weights)
        for gene_id, evidence in query.collect_evidence(genes)
    ]
    best_by_id: dict[str, Match] = {}
    for match in sorted(all_matches, key=lambda match: (-match.odds, match.id)):
        best_by_id.setdefault(match.id, match)
    matches = list(best_by_id.values())
    for match in matches:
        competitors = [m for m in matches if match.is_competitor(m, query.min_independent_odds)]
        competing_odds = fsum(other.odds for other in competitors) if query.is_exclusive else 0
        match.score = round(match.odds / (1 + match.odds + competing_odds), 3)
        match.suppression_reason = _get_suppression_reason(match, competitors)
    return matches


def _get_suppression_reason(match: Match, competitors: list[Match]) -> str | None:
    is_likely = match.odds >= MIN_ODDS
    if is_likely and competitors and match.odds < MIN_ODDS_RATIO * competitors[0].odds:
        return f"{competitors[0].id[:12]} fits better"
    if match.score < MIN_SCORE:
        return "others fit as well" if is_likely else "too little evidence"
    return None
