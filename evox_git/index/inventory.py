"""List all of a user's pools and genes, for commands that report on every one."""

from evox_git.index.pool_index import PoolIndex
from evox_git.index.pool_set import PoolSet
from evox_git.pool.locations import PoolLocation, list_active_pools


def list_all_locations(cwd: str | None) -> list[PoolLocation]:
    """Return the pools that commands use in `cwd`, followed by those that only hooks read."""
    active = list_active_pools(cwd)
    active_roots = {location.root for location in active}
    trusted = list_active_pools(trusted_only=True)
    return active + [location for location in trusted if location.root not in active_roots]


def map_genes_to_pools(pools: PoolSet) -> dict[str, PoolIndex]:
    """Map the id of each valid gene to the first of `pools` that contains it."""
    indexes_by_gene: dict[str, PoolIndex] = {}
    for index in pools.indexes:
        for gene_id in index.list_gene_ids():
            if not index.location.scenes or index in pools.find_containing_pools(gene_id):
                indexes_by_gene.setdefault(gene_id, index)
    return indexes_by_gene
