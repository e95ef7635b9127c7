"""Merge genes that describe one pitfall."""

from collections.abc import Sequence

from evox_git.index.gene_lookup import find_verified_gene_id
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.store.succession import MergeResult, merge_genes


@retry_on_corruption
def merge_duplicate_genes(
    prefixes: Sequence[str],
    *,
    approve: bool = False,
    pool: str | None = None,
    cwd: str | None = None,
) -> MergeResult:
    """Supersede the genes with the id `prefixes` by one that has the first one's text and scope.

    The errors of the others become its variants. `approve` also approves it, if the policy allows.
    """
    with PoolSet.open(cwd, pool) as pools:
        gene_ids = [find_verified_gene_id(pools, prefix) for prefix in prefixes]
        return merge_genes(pools, gene_ids, approve, pool, cwd)
