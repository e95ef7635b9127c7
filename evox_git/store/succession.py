"""Add a gene that supersedes others and leaves their files alone: merges and pulled genes."""

import os
from collections.abc import Sequence
from typing import TypedDict

from evox_git.errors import GuardError, InputError
from evox_git.index.pool_set import PoolSet
from evox_git.pool import locations
from evox_git.pool.change import Change
from evox_git.pool.fold import GeneState
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.records.base import RecordFields
from evox_git.records.verbs import Permission, Verb
from evox_git.scope.repositories import RepositoryIdentity
from evox_git.store.admission import AcceptedGene, RejectedGene, add_genes
from evox_git.store.drafts import extract_unsigned_fields
from evox_git.store.refusals import describe_refusal
from evox_git.store.transaction import open_transaction, select_destination
from evox_git.store.variants import add_errors, list_errors


class SuccessorResult(TypedDict):
    """A gene that was signed to take the place of others."""

    id: str
    state: str
    path: str
    pool: str
    commit: str | None


class MergeResult(SuccessorResult):
    supersedes: list[str]


def merge_genes(
    pools: PoolSet, gene_ids: Sequence[str], approve: bool, pool: str | None, cwd: str | None
) -> MergeResult:
    """Supersede `gene_ids` by the first of them, with the errors and triggers of the others."""
    gene_ids = list(dict.fromkeys(gene_ids))
    if len(gene_ids) < 2:
        raise InputError("A merge needs two different genes.", "Find duplicates with `evox lint`.")
    for gene_id in gene_ids:
        require_current_gene(pools, gene_id)
    fields, *others = (extract_unsigned_fields(dict(pools.get_gene_fields(i))) for i in gene_ids)
    for other in others:
        fields = _combine_fields(fields, other)
    location = select_destination(cwd, pool, prefer_checkout=True)
    # The text of a personal gene reaches a team's pool only through `share` or `--pool`.
    if not pool and location.kind == PoolKind.CHECKOUT:
        index = pools.get_index(location)
        if not all(map(index.get_record_path, gene_ids)):
            location = locations.get_personal_pool()
    with open_transaction(pools, location) as change:
        gene = add_successor(pools, change, location, fields, gene_ids)
        if approve:
            approve_successor(pools, change, gene)
        change.title = f"Merge {len(gene_ids)} genes as {gene.id[:12]}"
    return {**describe_successor(pools, location, change, gene), "supersedes": gene_ids}


def require_current_gene(pools: PoolSet, gene_id: str) -> None:
    """Raise GuardError if `gene_id` is withdrawn, because a successor would restore its text."""
    state = pools.get_state(gene_id)
    if state not in (GeneState.APPROVED, GeneState.PENDING):
        raise GuardError(f"Gene {gene_id[:12]} is {state}.", f"See `evox show {gene_id[:12]}`.")


def add_successor(
    pools: PoolSet,
    change: Change,
    location: PoolLocation,
    fields: RecordFields,
    predecessor_ids: Sequence[str],
) -> AcceptedGene:
    """Add the gene with `fields`, to be shared with the pools of the first of `predecessor_ids`."""
    fields = _keep_repository(pools, fields, predecessor_ids[0], location)
    gene = add_amended_fields(change, fields, _list_with_ancestors(pools, predecessor_ids))
    if location.kind == PoolKind.PERSONAL:
        payloads = [
            entry.payload for entry in pools.find_entries(Verb.SHARE, subject=predecessor_ids[0])
        ]
        for index in pools.find_containing_pools(predecessor_ids[0]):
            if index.location.kind != PoolKind.PERSONAL:
                payloads = [{"pool": index.pool_id}]
        for payload in payloads:
            change.add_entry(Verb.SHARE, gene.id, payload)
    return gene


def _keep_repository(
    pools: PoolSet, fields: RecordFields, predecessor_id: str, location: PoolLocation
) -> RecordFields:
    """Return `fields` restricted to the repository, if the gene leaves an embedded pool."""
    indexes = pools.find_containing_pools(predecessor_id)
    are_embedded = all(index.location.prefix or index.get_metadata("prefix") for index in indexes)
    if not are_embedded or location.prefix:
        return fields
    identifiers = RepositoryIdentity(indexes[0].location.repository_directory).opaque_ids
    return {**fields, "applies_to": {"repositories": identifiers, **fields.get("applies_to", {})}}


def _list_with_ancestors(pools: PoolSet, gene_ids: Sequence[str]) -> list[str]:
    """Return `gene_ids` and what they supersede, because a pool may lack the versions between."""
    ancestors = (pools.get_gene_fields(gene_id).get("supersedes", ()) for gene_id in gene_ids)
    return sorted(set(gene_ids).union(*ancestors))


def add_amended_fields(
    change: Change, fields: RecordFields, superseded_ids: Sequence[str], path: str = ""
) -> AcceptedGene:
    """Add the gene with `fields`, which comes from `path`, to `change`, or raise GuardError."""
    if superseded_ids:
        fields = {**fields, "supersedes": sorted({*superseded_ids, *fields.get("supersedes", ())})}
    (outcome,) = add_genes(change, [fields])
    if isinstance(outcome, RejectedGene):
        raise GuardError(
            f"The amended gene was refused, so {path or 'the pool'} was not modified.",
            describe_refusal(outcome, fields, path)["reason"],
        )
    return outcome


def approve_successor(pools: PoolSet, change: Change, gene: AcceptedGene) -> None:
    """Approve `gene` in `change`, if the policy allows that and its text is not withdrawn."""
    is_withdrawn = bool(pools.find_withdrawals(gene.id, gene.fields))
    if not is_withdrawn and not change.check_permission(Permission.APPROVE, gene.id):
        change.add_entry(Verb.APPROVE, gene.id)


def describe_successor(
    pools: PoolSet, location: PoolLocation, change: Change, gene: AcceptedGene
) -> SuccessorResult:
    """Return the result for `gene`, after `change` is committed."""
    return {
        "id": gene.id,
        "state": pools.get_state(gene.id),
        "path": os.path.normpath(os.path.join(location.root, gene.path)),
        "pool": location.name,
        "commit": change.commit,
    }


def _combine_fields(fields: RecordFields, other: RecordFields) -> RecordFields:
    """Return `fields` with the errors, exclusions and triggers of `other`."""
    own_errors = list_errors(fields)
    exclusions = [error for error in other.get("excluded_errors", ()) if error not in own_errors]
    fields = add_errors(fields, list_errors(other), exclusions)
    for kind, values in other.get("triggers", {}).items():
        triggers = fields.get("triggers", {})
        combined = dict.fromkeys([*triggers.get(kind, ()), *values])
        fields["triggers"] = {**triggers, kind: list(combined)}
    return fields
