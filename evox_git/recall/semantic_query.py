"""A task query that also scores the similarity of embeddings."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from sqlite3 import Connection

from evox_git.index.postings import GeneFilter
from evox_git.recall.embedder import VECTOR_SCALE
from evox_git.recall.query import Evidence
from evox_git.recall.task_query import TaskQuery
from evox_git.recall.vector_cache import VectorCache
from evox_git.recall.weights import SEMANTIC_WEIGHTS
from evox_git.text.gene_features import GeneFeatures

MAX_NEAREST_GENES = 5
# Scales the cosine similarity to a few units, so that its weight is comparable to the others.
_SIMILARITY_UNIT = 0.2
# The similarity of the nearest unrelated gene in a typical pool. A small pool may have none.
_BASE_SIMILARITY = 0.3
_MAX_MARGIN = 0.2


class SemanticQuery(TaskQuery):
    weights = SEMANTIC_WEIGHTS

    def __init__(self, text: str, vector_cache: VectorCache) -> None:
        super().__init__(text)
        self._vector_cache = vector_cache
        self._vector = vector_cache.embedder.embed_text(self.text)

    def find_candidates(
        self, databases: Sequence[Connection], gene_filter: GeneFilter
    ) -> dict[str, GeneFeatures]:
        candidates = super().find_candidates(databases, gene_filter)
        for db in databases:
            rows = self._vector_cache.find_nearest_genes(db, self._vector)
            eligible_rows = (row for row in rows if gene_filter(row[0]))
            for gene_id, fields_json in islice(eligible_rows, MAX_NEAREST_GENES):
                candidates.setdefault(gene_id, GeneFeatures(json.loads(fields_json)))
        return candidates

    def collect_evidence(self, genes: Mapping[str, GeneFeatures]) -> Iterator[tuple[str, Evidence]]:
        similarities = {
            gene_id: self._compute_similarity(gene_id, gene) for gene_id, gene in genes.items()
        }
        for gene_id, evidence in super().collect_evidence(genes):
            margin = _compute_margin(gene_id, genes, similarities)
            evidence.features |= {
                f"{self.feature_prefix}meaning": similarities[gene_id] / _SIMILARITY_UNIT,
                f"{self.feature_prefix}meaning_margin": margin / _SIMILARITY_UNIT,
            }
            if not evidence.matched:
                evidence.matched = ["its meaning"]
            yield gene_id, evidence

    def _compute_similarity(self, gene_id: str, gene: GeneFeatures) -> float:
        gene_vector = self._vector_cache.get_vector(gene_id, gene)
        return float(gene_vector.astype(int) @ self._vector) / VECTOR_SCALE**2


def _compute_margin(
    gene_id: str, genes: Mapping[str, GeneFeatures], similarities: Mapping[str, float]
) -> float:
    """Return how much more similar the task is to `gene_id` than to any gene for another problem.

    A task that is as similar to several genes shares only their subject area.
    """
    other_ids = sorted(genes.keys() - {gene_id}, key=similarities.__getitem__, reverse=True)
    other_similarities = (
        similarities[other_id]
        for other_id in other_ids
        if not genes[gene_id].is_near_duplicate(genes[other_id])
    )
    margin = similarities[gene_id] - max(_BASE_SIMILARITY, next(other_similarities, 0))
    return min(_MAX_MARGIN, max(0, margin))
