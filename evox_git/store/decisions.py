"""The rules for approving a gene, and for recording feedback on it."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from evox_git.errors import GuardError, InputError, TrustError
from evox_git.index.pool_set import PoolSet
from evox_git.journal.event_log import JournalEventKind, record_event
from evox_git.pool.locations import PERSONAL
from evox_git.records.gene_fields import GeneFields
from evox_git.records.keys import Signer
from evox_git.records.verbs import Verb
from evox_git.store.entries import AppendedEntry, EntriesResult, EntryPayload, append_entries
from evox_git.store.withdrawals import find_signing_problem, list_withdrawal_ids, quarantine_locally

# Values of an approval's `evidence`. The others are the levels in `reports.evidence`.
_NO_EVIDENCE = "none"
_SKIPPED_EVIDENCE = "skipped"


class NegationCause(StrEnum):
    """Why the fix of a gene did not help."""

    OTHER_MODEL = "other-model"
    OTHER_ENVIRONMENT = "other-environment"
    OTHER_SCENE = "other-scene"
    FIX_WRONG = "fix-wrong"
    NOT_RELEVANT = "not-relevant"


class ApprovalRequest(NamedTuple):
    """The user's `signer`, if there is one yet, and the options of `api.decisions.approve`."""

    signer: Signer | None
    skip_evidence: bool
    confirm: Callable[[GeneFields], bool] | None
    note: str | None


def build_approval_payload(
    pools: PoolSet, gene_id: str, evidence_level: str, request: ApprovalRequest
) -> EntryPayload:
    """Return the payload that approves `gene_id`, whose journal evidence is `evidence_level`.

    Raise GuardError for the user's own gene without evidence, unless `request` overrides that.
    """
    payload: EntryPayload = {
        "evidence": evidence_level,
        "note": request.note,
        "lifts": list_withdrawal_ids(pools, gene_id),
    }
    if evidence_level != _NO_EVIDENCE:
        return payload
    fields = pools.get_gene_fields(gene_id)
    if not _is_local_gene(fields, request.signer):
        payload["note"] = request.note or "From another machine; approved on its content."
    elif request.skip_evidence:
        payload["evidence"] = _SKIPPED_EVIDENCE
    elif request.confirm is None or not request.confirm(fields):
        raise GuardError(
            f"The journal on this machine contains no evidence for gene {gene_id[:12]}.",
            "If you have checked the fix yourself, add --skip-evidence.",
        )
    return payload


def _is_local_gene(fields: GeneFields, signer: Signer | None) -> bool:
    """Return whether `signer` wrote the gene `fields`, as opposed to importing it."""
    is_imported = "origin" in fields.get("provenance", {})
    return signer is not None and fields["signer"] == signer.key and not is_imported


def quarantine_genes(
    pools: PoolSet, gene_ids: list[str], reason: str, pool: str | None, cwd: str | None
) -> EntriesResult:
    """Quarantine `gene_ids` and their text. Without a usable key, do so on this machine only."""
    text_keys = {gene_id: pools.get_text_key(gene_id) for gene_id in gene_ids}
    payloads = {
        gene_id: EntryPayload(reason=reason, text=text_key)
        for gene_id, text_key in text_keys.items()
    }
    try:
        return append_entries(pools, Verb.QUARANTINE, payloads, pool, cwd)
    except InputError, TrustError:
        problem = find_signing_problem(pools)
        if not problem:
            raise
    quarantine_locally(pools, text_keys)
    entries: list[AppendedEntry] = [
        {
            **payload,
            "id": gene_id,
            "state": pools.get_state(gene_id),
            "pool": PERSONAL,
            "commit": None,
        }
        for gene_id, payload in payloads.items()
    ]
    warning = f"The quarantine is unsigned, so it applies on this machine only. {problem}"
    return {**entries[0], "genes": entries, "warnings": [warning], "suggestion": None}


def record_feedback(
    pools: PoolSet,
    verb: Verb,
    gene_id: str,
    payload: EntryPayload,
    pool: str | None,
    cwd: str | None,
) -> EntriesResult:
    """Record the hit or negation `verb` of `gene_id` in a ledger and in the journal."""
    result = append_entries(pools, verb, {gene_id: payload}, pool, cwd)
    record_event(
        JournalEventKind.FEEDBACK,
        gene=gene_id,
        verb=verb,
        text=payload.get("note"),
        cause=payload.get("cause"),
        model=payload.get("model"),
        host=payload.get("host"),
    )
    return result
