"""Find the genes that need maintenance: stale ones and duplicates."""

from evox_git.index.inventory import map_genes_to_pools
from evox_git.index.pool_set import PoolSet
from evox_git.index.postings import find_genes_with_field
from evox_git.pool.fold import GeneState
from evox_git.scope.project import Project
from evox_git.text.duplicates import find_duplicate_pairs


def is_current_gene(pools: PoolSet, gene_id: str) -> bool:
    """Return whether `gene_id` is in one of `pools`, and is approved or pending."""
    is_stored = bool(pools.find_containing_pools(gene_id))
    return is_stored and pools.get_state(gene_id) in (GeneState.APPROVED, GeneState.PENDING)


def list_stale_genes(pools: PoolSet, cwd: str | None = None) -> dict[str, list[str]]:
    """Return the referenced files that the checkout at `cwd` lacks, by gene id."""
    project = Project(cwd)
    return {
        gene_id: missing_paths
        for index in pools.indexes
        for gene_id, fields in find_genes_with_field(index.db, "references").items()
        if (missing_paths := project.list_missing_references(fields))
        and is_current_gene(pools, gene_id)
    }


def list_duplicate_genes(pools: PoolSet) -> list[tuple[str, str]]:
    """Return the id pairs of the approved and pending genes that describe one pitfall."""
    gene_ids = [gene_id for gene_id in map_genes_to_pools(pools) if is_current_gene(pools, gene_id)]
    return find_duplicate_pairs({gene_id: pools.get_gene_fields(gene_id) for gene_id in gene_ids})
