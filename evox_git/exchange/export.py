"""Select the approved, shareable genes, run the gates on them, and write them as a bundle."""

import copy
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from evox_git.errors import GuardError, InputError, NotFoundError
from evox_git.exchange.bundles import BundleFormat, encode_bundle
from evox_git.exchange.outgoing import OutgoingFilter, load_private_terms
from evox_git.files import write_atomically
from evox_git.index.builder import refresh_index
from evox_git.index.pool_index import PoolIndex
from evox_git.index.pool_set import PoolSet, get_scenes
from evox_git.parallel import map_parallel
from evox_git.pool import locations
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.pool.trust import TrustChain
from evox_git.records.verbs import Verb
from evox_git.store import identity
from evox_git.store.admission import (
    INHERITED_WAIVER_REASON,
    AcceptedGene,
    RejectedGene,
    validate_gene,
)
from evox_git.store.refusals import Refusal, describe_refusal


class ExportedGene(TypedDict):
    id: str
    summary: str


class RefusedExport(Refusal):
    id: str


class ExportResult(TypedDict):
    """The outcome of an export. `path` is None if every gene was refused."""

    path: str | None
    format: str
    exported: list[ExportedGene]
    refused: list[RefusedExport]
    warnings: list[str]


class _ExportCandidate(NamedTuple):
    """A gene, its file's `path`, and the filter of the pool that it is exported from."""

    id: str
    fields: Mapping[str, Any]
    path: str
    outgoing: OutgoingFilter


class ExportSelection(NamedTuple):
    """The genes to export, without their private references."""

    candidates: list[_ExportCandidate]
    warnings: list[str]


def validate_output_path(path: Path, force: bool) -> None:
    """Raise an error if `path` exists, unless it is a file and `force` is set."""
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path} is not a file.", "Pass a file path to --out.")
    if not force:
        raise GuardError(
            f"{path} already exists.", "Pass another path to --out, or overwrite it with --force."
        )


def select_genes(
    pools: PoolSet, scene: str | None, pool: str | None, cwd: str | None
) -> ExportSelection:
    """Select the approved, shareable genes in `scene`. Raise NotFoundError if there are none.

    They come from `pool`, or else from the personal pool and the checkout at `cwd`.
    """
    chains = {index: refresh_index(index, thorough=True) for index in pools.indexes}
    source_indexes = [pools.get_index(source) for source in _list_source_pools(pool, cwd)]
    for _ in pools.read_consistently():
        indexes_by_id = {
            gene_id: index for index in source_indexes for gene_id in _find_shareable_ids(index)
        }
        gene_ids = [
            gene_id for gene_id in sorted(indexes_by_id) if _is_exportable(pools, gene_id, scene)
        ]
    if not gene_ids:
        raise NotFoundError(
            "No gene is both approved and shareable, so nothing was written.",
            "Deposit genes with --shareable, and check `evox list` for pending genes.",
        )
    private_terms = load_private_terms(pools)
    signer = identity.load_or_create_signer()
    filters = {
        index: OutgoingFilter(_build_public_chain(chains[index]), private_terms, signer)
        for index in source_indexes
    }
    candidates = [
        _build_candidate(pools, gene_id, filters[indexes_by_id[gene_id]], indexes_by_id, signer.key)
        for gene_id in gene_ids
    ]
    return ExportSelection(candidates, pools.list_warnings())


def _build_public_chain(trust: TrustChain) -> TrustChain:
    """Return the policy of a bundle from the pool `trust`. Anyone can read a bundle."""
    public_trust = copy.copy(trust)
    public_trust.terms = trust.terms._replace(is_private=False)
    public_trust.waivers = trust.waivers - {
        (ruling.record.subject, ruling.record.rule)
        for ruling in trust.rulings
        if ruling.record.reason == INHERITED_WAIVER_REASON
    }
    return public_trust


def _build_candidate(
    pools: PoolSet,
    gene_id: str,
    outgoing: OutgoingFilter,
    shareable_ids: Container[str],
    public_key: str,
) -> _ExportCandidate:
    fields = pools.get_gene_fields(gene_id)

    def map_superseded_id(superseded_id: str) -> str | None:
        # An unknown id in another author's gene arrived with that gene.
        is_foreign = fields["signer"] != public_key and not pools.find_containing_pools(
            superseded_id
        )
        return superseded_id if is_foreign or superseded_id in shareable_ids else None

    gene = outgoing.copy_without_private_references(fields, map_superseded_id)
    path = pools.get_gene_location(gene_id)["path"]
    return _ExportCandidate(gene_id, gene.fields if gene else fields, path, outgoing)


def _list_source_pools(pool: str | None, cwd: str | None) -> list[PoolLocation]:
    if pool:
        sources = [locations.resolve_pool(pool, cwd)]
    else:
        sources = [locations.get_personal_pool()]
        if checkout := locations.find_enclosing_checkout(cwd):
            sources.append(checkout)
    return [source for source in sources if source.exists()]


def _find_shareable_ids(index: PoolIndex) -> set[str]:
    """Return the marked genes of the personal pool, or all the genes of any other pool."""
    gene_ids = set(index.list_gene_ids())
    if index.location.kind != PoolKind.PERSONAL:
        return gene_ids
    # A `share` entry that names a pool applies to that pool only.
    entries = index.find_entries(Verb.SHARE)
    return gene_ids & {entry.subject for entry in entries if "pool" not in entry.payload}


def _is_exportable(pools: PoolSet, gene_id: str, scene: str | None) -> bool:
    if not pools.find_containing_pools(gene_id) or not pools.is_recallable(gene_id):
        return False
    return not scene or scene.lower() in get_scenes(pools.get_gene_fields(gene_id))


def write_bundle(
    selection: ExportSelection, path: Path, bundle_format: BundleFormat
) -> ExportResult:
    """Write the genes in `selection` that pass the gates to `path`, and list the others."""
    candidates = selection.candidates
    # Workers inherit `selection` and receive only indexes, which avoids pickling the genes.
    outcomes = map_parallel(
        lambda index: _validate_candidate(candidates[index]),
        range(len(candidates)),
        len(candidates),
    )
    accepted_genes: list[AcceptedGene] = []
    refused: list[RefusedExport] = []
    for candidate, outcome in zip(candidates, outcomes, strict=True):
        if isinstance(outcome, AcceptedGene):
            accepted_genes.append(outcome)
        else:
            refusal = describe_refusal(outcome, candidate.fields, candidate.path)
            refused.append({"id": candidate.id, **refusal})
    # A copy has another id than its original, and a bundle is ordered by id.
    accepted_genes.sort(key=lambda gene: gene.id)
    if accepted_genes:
        write_atomically(path, encode_bundle(accepted_genes, bundle_format))
    return {
        "path": str(path) if accepted_genes else None,
        "format": bundle_format,
        "exported": [{"id": gene.id, "summary": gene.fields["summary"]} for gene in accepted_genes],
        "refused": refused,
        "warnings": selection.warnings,
    }


def _validate_candidate(candidate: _ExportCandidate) -> AcceptedGene | RejectedGene:
    """Validate `candidate` as public text, and against the private terms of the other pools."""
    if findings := candidate.outgoing.check_gene(candidate.fields):
        return RejectedGene(findings)
    return validate_gene(candidate.outgoing.destination, candidate.fields)
