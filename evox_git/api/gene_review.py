"""Report what a reviewer should know about a gene."""

from evox_git.index.gene_lookup import find_gene_id
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.recall.review import GeneReview, review_gene


@retry_on_corruption
def get_review(prefix: str, *, pool: str | None = None, cwd: str | None = None) -> GeneReview:
    """Return the scope, duplicates, changes and breadth of the gene with the id `prefix`."""
    with PoolSet.open(cwd, pool) as pools:
        return review_gene(pools, find_gene_id(pools, prefix), cwd)
