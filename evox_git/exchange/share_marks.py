"""The `share` entries of the personal pool, which give each shareable gene its destination."""

from collections import defaultdict
from collections.abc import Collection

from evox_git.index.pool_set import PoolSet
from evox_git.pool import locations
from evox_git.pool.locations import PoolKind
from evox_git.records.verbs import Verb
from evox_git.store.transaction import open_transaction


def map_destinations(pools: PoolSet) -> dict[str, set[str]]:
    """Map each shareable gene of the personal pool to the ids of the pools that it is meant for.

    The set is empty until the user sends the gene, or a gene that it supersedes, to a pool.
    """
    destinations: dict[str, set[str]] = defaultdict(set)
    team_indexes = [index for index in pools.indexes if index.location.kind != PoolKind.PERSONAL]
    for index in pools.indexes:
        if index.location.kind != PoolKind.PERSONAL:
            continue
        for entry in index.find_entries(Verb.SHARE):
            pool_id = entry.payload.get("pool")
            destinations[entry.subject].update([pool_id] if pool_id else [])
        for gene_id, pool_ids in destinations.items():
            if pool_ids:
                continue
            # A gene can also reach a pool by `git push`, or by a version that wrote no mark.
            fields = index.get_gene_fields(gene_id)
            versions = [gene_id, *(fields.get("supersedes", ()) if fields else ())]
            pool_ids.update(
                team.pool_id for team in team_indexes if any(map(team.get_record_path, versions))
            )
    return dict(destinations)


def mark_destination(pools: PoolSet, gene_ids: Collection[str], pool_id: str) -> None:
    """Mark `gene_ids` for `pool_id`, so that their amendments go to that pool and to no other."""
    unmarked_ids = [gene_id for gene_id in gene_ids if not _has_mark(pools, gene_id, pool_id)]
    if not unmarked_ids:
        return
    with open_transaction(pools, locations.get_personal_pool()) as change:
        for gene_id in sorted(unmarked_ids):
            change.add_entry(Verb.SHARE, gene_id, {"pool": pool_id})
        change.title = f"Mark {len(unmarked_ids)} gene(s) as shareable"


def _has_mark(pools: PoolSet, gene_id: str, pool_id: str) -> bool:
    entries = pools.find_entries(Verb.SHARE, subject=gene_id)
    return any(entry.payload.get("pool") == pool_id for entry in entries)
