"""The interface of a query, and the evidence that it produces for a gene."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence

from evox_git.index.postings import GeneFilter
from evox_git.text.gene_features import GeneFeatures

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection


class Evidence:
    """Named features whose weighted sum is the log-odds that a gene matches a query.

    `matched` is shown to the user. `query_parts` is what the gene explains: line indexes or terms.
    """

    __slots__ = ("features", "matched", "query_parts")

    def __init__(
        self, features: dict[str, float], matched: list[str], query_parts: Iterable[int | str]
    ) -> None:
        self.features = features
        self.matched = matched
        self.query_parts = set(query_parts)

    def apply_weights(self, weights: Mapping[str, float]) -> dict[str, float]:
        """Return each non-zero feature multiplied by its entry in `weights`."""
        return {name: weights[name] * value for name, value in self.features.items() if value}


class Query(ABC):
    """An error or a task, analyzed for ranking."""

    # The log-odds of one unit of each feature.
    weights: Mapping[str, float]
    # Whether competing genes lower each other's scores.
    is_exclusive: bool
    # Genes that explain different parts of the query do not compete if both reach these odds.
    min_independent_odds: float

    @abstractmethod
    def find_candidates(
        self, databases: Sequence[Connection], gene_filter: GeneFilter
    ) -> dict[str, GeneFeatures]:
        """Return the few genes of `databases` that pass `gene_filter` and merit scoring, by id."""

    @abstractmethod
    def collect_evidence(self, genes: Mapping[str, GeneFeatures]) -> Iterator[tuple[str, Evidence]]:
        """Yield a gene id and evidence for each way in which one of `genes` may match."""
