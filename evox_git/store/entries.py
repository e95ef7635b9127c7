"""Append decisions and feedback on genes to the ledger of the appropriate pool."""

from collections.abc import Mapping
from typing import TypedDict

from evox_git.errors import InputError, TrustError
from evox_git.index.pool_set import PoolSet
from evox_git.pool import locations
from evox_git.pool.change import Change
from evox_git.pool.fold import DECISION_STATES
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.records.base import RecordFields
from evox_git.records.verbs import Verb
from evox_git.store.foreign_terms import ForeignTerms
from evox_git.store.transaction import open_transaction
from evox_git.store.withdrawals import quarantine_locally

_GENERATED_FIELDS = ("evidence", "text", "cause", "result")


class EntryPayload(TypedDict, total=False):
    """The details of an entry on a gene. The ledger omits empty values."""

    # approve
    evidence: str
    lifts: list[str]
    # quarantine
    reason: str
    text: str
    # approve, hit and negate
    note: str | None
    # hit and negate
    cause: str | None
    model: str | None
    host: str | None
    kv: str | None
    # prove
    result: str


class AppendedEntry(EntryPayload):
    """An entry's payload, the gene's `id` and resulting `state`, and where it was committed."""

    id: str
    state: str
    pool: str
    commit: str | None


class EntriesResult(AppendedEntry):
    """The first appended entry, with all of them in `genes`."""

    genes: list[AppendedEntry]
    warnings: list[str]
    # After a negation as `not-relevant`: the command that excludes the error for everyone.
    suggestion: str | None


def append_entries(
    pools: PoolSet,
    verb: Verb,
    payloads: Mapping[str, EntryPayload],
    pool: str | None,
    cwd: str | None,
) -> EntriesResult:
    """Append a `verb` entry for each gene id in `payloads`, in one commit for each destination.

    The destination is `pool`, else the checkout at `cwd` if it contains the gene, else the
    personal pool. Feedback never goes to the current branch of a code repository by default.
    """
    entries: list[AppendedEntry] = []
    for location, gene_ids in _group_by_destination(pools, verb, list(payloads), pool, cwd):
        with open_transaction(pools, location) as change:
            terms = ForeignTerms(location, change)
            for gene_id in gene_ids:
                change.add_entry(verb, gene_id, _mask_payload(payloads[gene_id], terms))
            subject = f"gene {gene_ids[0][:12]}" if len(gene_ids) == 1 else f"{len(gene_ids)} genes"
            change.title = f"{verb.capitalize()} {subject}"
        if location.kind == PoolKind.CHECKOUT:
            copy_to_personal_pool(pools, change)
        for gene_id in gene_ids:
            entries.append(
                {
                    **payloads[gene_id],
                    "id": gene_id,
                    "state": pools.get_state(gene_id),
                    "pool": location.name,
                    "commit": change.commit,
                }
            )
    return {**entries[0], "genes": entries, "warnings": [], "suggestion": None}


def _group_by_destination(
    pools: PoolSet, verb: Verb, gene_ids: list[str], pool: str | None, cwd: str | None
) -> list[tuple[PoolLocation, list[str]]]:
    if pool:
        location = locations.resolve_pool(pool, cwd)
        if location.kind == PoolKind.CHECKOUT:
            _require_genes(pools, location, gene_ids)
        return [(location, gene_ids)]

    checkout = locations.find_enclosing_checkout(cwd)
    if checkout and checkout.prefix and verb not in DECISION_STATES:
        checkout = None
    personal_pool = locations.get_personal_pool()
    groups: dict[str, tuple[PoolLocation, list[str]]] = {}
    for gene_id in gene_ids:
        if checkout and pools.get_index(checkout).get_record_path(gene_id):
            location = checkout
        else:
            location = personal_pool
        _, group_ids = groups.setdefault(location.root, (location, []))
        group_ids.append(gene_id)
    return list(groups.values())


def _require_genes(pools: PoolSet, location: PoolLocation, gene_ids: list[str]) -> None:
    """Raise InputError unless each gene is in the checkout `location` or its default branch."""
    index = pools.get_index(location)
    for gene_id in gene_ids:
        if not index.get_author_key(gene_id):
            raise InputError(
                f"Pool {location.name} does not contain gene {gene_id[:12]}.",
                "Omit --pool, or send the gene to that pool with `evox share`.",
            )


def copy_to_personal_pool(pools: PoolSet, checkout_change: Change) -> None:
    """Copy the quarantines in `checkout_change`, and the approvals that lift earlier copies.

    Hooks do not read checkouts, but must apply the user's quarantine before it is merged. A copy
    has the id of its original, so a pool that contains the original governs both.
    """
    entries = [entry for entry in checkout_change.entries if _needs_personal_copy(pools, entry)]
    if not entries:
        return
    try:
        with open_transaction(pools, locations.get_personal_pool()) as change:
            for entry in entries:
                change.add_entry(entry["verb"], entry["subject"], entry.get("payload"), entry["at"])
            change.title = checkout_change.title
    except TrustError:  # the key that created the personal pool is lost
        quarantines = [entry for entry in entries if entry["verb"] == Verb.QUARANTINE]
        text_keys = {entry["subject"]: entry["payload"].get("text", "") for entry in quarantines}
        quarantine_locally(pools, text_keys)


def _needs_personal_copy(pools: PoolSet, entry: RecordFields) -> bool:
    if entry["verb"] == Verb.QUARANTINE:
        return "successor" not in entry["payload"]
    if entry["verb"] != Verb.APPROVE:
        return False
    for index in pools.indexes:
        if index.location.kind == PoolKind.PERSONAL:
            decision = index.get_decision(entry["subject"])
            return decision is not None and decision.verb == Verb.QUARANTINE
    return False


def _mask_payload(payload: EntryPayload, terms: ForeignTerms) -> RecordFields:
    """Mask leaks in `payload` instead of rejecting it: a quarantine's reason may well quote one."""
    return {
        name: terms.mask_text(value)
        if isinstance(value, str) and name not in _GENERATED_FIELDS
        else value
        for name, value in payload.items()
    }
