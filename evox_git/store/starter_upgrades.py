"""Upgrade the installed copies of starter genes, and keep what the user has decided or changed."""

from evox_git.index.pool_index import PoolIndex
from evox_git.index.pool_set import PoolSet
from evox_git.index.postings import find_genes_with_field
from evox_git.pool.fold import GeneState
from evox_git.records.base import RecordFields
from evox_git.records.gene import SCOPE_FIELDS, compute_text_digest
from evox_git.store.drafts import extract_unsigned_fields

STARTER_PROVENANCE = {"origin": {"system": "starter pack"}}


def select_starter_versions(
    pools: PoolSet, index: PoolIndex, pack_genes: list[RecordFields]
) -> list[RecordFields]:
    """Return what to deposit in `index` for each of `pack_genes`.

    That is the gene itself if it is not installed; the gene as the successor of an outdated,
    approved copy; or else the installed copy, whose deposit changes nothing.
    """
    copies = {
        gene_id: fields
        for gene_id, fields in find_genes_with_field(index.db, "provenance").items()
        if fields["provenance"] == STARTER_PROVENANCE and index.get_record_path(gene_id)
    }
    return [_select_version(pools, copies, gene) for gene in pack_genes]


def _select_version(
    pools: PoolSet, copies: dict[str, RecordFields], gene: RecordFields
) -> RecordFields:
    copy_ids = [
        gene_id
        for gene_id, copy in copies.items()
        if (copy.get("error"), copy["fix"]) == (gene.get("error"), gene["fix"])
    ]
    if not copy_ids:
        return gene
    latest_id = max(copy_ids, key=lambda gene_id: copies[gene_id].get("created", ""))
    copy = extract_unsigned_fields(copies[latest_id])
    predecessor_ids = copy.get("supersedes", [])
    digests = {compute_text_digest({**fields, "supersedes": []}) for fields in (copy, gene)}
    is_amended = any(name in copy for name in SCOPE_FIELDS)
    if len(digests) == 1 or is_amended or pools.get_state(latest_id) != GeneState.APPROVED:
        return copy
    return {**gene, "supersedes": sorted([latest_id, *predecessor_ids])}
