"""Approve and quarantine genes, and record feedback on them."""

from collections.abc import Callable, Sequence
from typing import TypedDict, Unpack, cast

from evox_git.errors import InputError
from evox_git.index.gene_lookup import describe_withdrawals, find_verified_gene_id
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.records.gene_fields import GeneFields
from evox_git.records.verbs import Verb
from evox_git.store import identity
from evox_git.store.decisions import (
    ApprovalRequest,
    NegationCause,
    build_approval_payload,
    quarantine_genes,
    record_feedback,
)
from evox_git.store.entries import EntriesResult, EntryPayload, append_entries
from evox_git.store.withdrawals import record_source_pools


class FeedbackDetails(TypedDict, total=False):
    """The payload fields that `hit` and `negate` accept as keyword arguments."""

    note: str | None
    model: str | None
    host: str | None
    kv: str | None


@retry_on_corruption
def approve(
    prefixes: str | Sequence[str],
    *,
    skip_evidence: bool = False,
    confirm: Callable[[GeneFields], bool] | None = None,
    note: str | None = None,
    pool: str | None = None,
    cwd: str | None = None,
) -> EntriesResult:
    """Approve the genes with the id `prefixes`, recording `note` and the journal's evidence level.

    A gene that was written on this machine and has no evidence requires `skip_evidence`, or that
    `confirm` returns true for its fields.
    """
    # Imported here to keep the report modules out of the start-up of `hit` and `negate`.
    from evox_git.reports.evidence import get_evidence_levels

    with PoolSet.open(cwd, pool) as pools:
        request = ApprovalRequest(identity.load_existing_signer(), skip_evidence, confirm, note)
        gene_ids = _resolve_prefixes(pools, prefixes)
        genes = {gene_id: pools.get_gene_fields(gene_id) for gene_id in gene_ids}
        levels = get_evidence_levels(genes)
        payloads = {
            gene_id: build_approval_payload(pools, gene_id, levels[gene_id], request)
            for gene_id in genes
        }
        for gene_id in genes:
            record_source_pools(pools, gene_id)
        warnings = [
            f"{description} Approving {gene_id[:12]} overrides that."
            for gene_id in genes
            for description in describe_withdrawals(pools, gene_id)
        ]
        return {**append_entries(pools, Verb.APPROVE, payloads, pool, cwd), "warnings": warnings}


@retry_on_corruption
def quarantine(
    prefixes: str | Sequence[str], reason: str, *, pool: str | None = None, cwd: str | None = None
) -> EntriesResult:
    """Withdraw the genes with the id `prefixes` from recall, and record `reason`."""
    if not reason.strip():
        raise InputError("`reason` is empty.", "Describe what is wrong with the gene.")
    with PoolSet.open(cwd, pool) as pools:
        return quarantine_genes(pools, _resolve_prefixes(pools, prefixes), reason, pool, cwd)


@retry_on_corruption
def hit(
    prefix: str,
    *,
    pool: str | None = None,
    cwd: str | None = None,
    **details: Unpack[FeedbackDetails],
) -> EntriesResult:
    """Record that the fix of the gene with the id `prefix` helped."""
    with PoolSet.open(cwd, pool) as pools:
        gene_id = find_verified_gene_id(pools, prefix)
        return record_feedback(pools, Verb.HIT, gene_id, cast(EntryPayload, details), pool, cwd)


@retry_on_corruption
def negate(
    prefix: str,
    cause: str | None = None,
    *,
    error: str | None = None,
    pool: str | None = None,
    cwd: str | None = None,
    **details: Unpack[FeedbackDetails],
) -> EntriesResult:
    """Record that the fix of the gene with the id `prefix` did not help, because of `cause`.

    The cause `not-relevant` also silences the gene for `error`, or for the error that recalled it.
    """
    if cause is not None and cause not in NegationCause:
        raise InputError(
            f"`{cause[:40]}` is not a valid `cause`.", f"Use one of {', '.join(NegationCause)}."
        )
    with PoolSet.open(cwd, pool) as pools:
        gene_id = find_verified_gene_id(pools, prefix)
        payload = cast(EntryPayload, {"cause": cause, **details})
        result = record_feedback(pools, Verb.NEGATE, gene_id, payload, pool, cwd)
        if cause == NegationCause.NOT_RELEVANT:
            from evox_git.recall.silencing import silence_match  # loads the ranking modules

            result["suggestion"] = silence_match(pools, gene_id, error)
        return result


def _resolve_prefixes(pools: PoolSet, prefixes: str | Sequence[str]) -> list[str]:
    if isinstance(prefixes, str):
        prefixes = [prefixes]
    return [find_verified_gene_id(pools, prefix) for prefix in prefixes]
