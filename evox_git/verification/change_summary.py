"""The JSON summary of a change, from which a reviewer decides whether to merge it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NotRequired, TypedDict, cast

from evox_git import gates
from evox_git.pool import layout
from evox_git.pool.fold import DECISION_STATES, GeneState, SignedEntry
from evox_git.pool.trust import TrustChain
from evox_git.pool.validation import ValidationResult, check_self_approval
from evox_git.records.gene import GeneText
from evox_git.records.gene_diff import diff_genes
from evox_git.records.trust import Link, Ruling
from evox_git.records.verbs import ID_VERBS
from evox_git.verification.affected_genes import StaleGene, find_duplicates, find_stale_genes
from evox_git.verification.candidate_summary import CandidateChange, summarize_candidates
from evox_git.verification.change_review import ChangeReview
from evox_git.verification.diffs import get_top_directory
from evox_git.verification.full_pool import compute_gene_states
from evox_git.verification.results import format_path

_FEEDBACK_VERBS = ID_VERBS.keys() - DECISION_STATES.keys()


class SignerSummary(TypedDict):
    """A signing key. `signer` is its member's name, or None for a non-member."""

    signer: str | None
    key: str


class GeneSummary(SignerSummary):
    id: str
    text: dict[str, object]


class AddedGeneSummary(GeneSummary):
    """An added gene, with its `state` after the merge and the genes that it `replaces`.

    `diff` has its changes since the latest of those.
    """

    path: str
    state: GeneState
    replaces: list[GeneSummary]
    diff: list[str]
    duplicates: list[GeneSummary]


class DecisionSummary(SignerSummary):
    """A ledger entry other than feedback. `gene` is None unless its subject is a valid gene."""

    verb: str
    subject: str
    payload: Mapping[str, object]
    gene: GeneSummary | None


class RulingSummary(SignerSummary):
    verb: str
    subject: str
    rule: str | None
    reason: str


class AddedKeySummary(TypedDict):
    member: str
    role: str
    key: str


class RemovedKeysSummary(TypedDict):
    keys: list[str]
    members: list[str]
    compromised_since: NotRequired[str]


class LinkOperations(TypedDict, total=False):
    add: AddedKeySummary
    remove: RemovedKeysSummary
    policy: dict[str, object]


class LinkSummary(LinkOperations, SignerSummary):
    """A link. `founds` marks the initial link; `standing` counts the records that stay valid."""

    founds: bool
    standing: int


class ChangeSummary(TypedDict):
    """What a change adds. `feedback` counts entries by verb; `approvers` is the approval policy."""

    genes: list[AddedGeneSummary]
    decisions: list[DecisionSummary]
    feedback: dict[str, int]
    links: list[LinkSummary]
    rulings: list[RulingSummary]
    other_files: list[str]
    stale_genes: list[StaleGene]
    candidates: list[CandidateChange]
    pending: list[str]
    approvers: str


def summarize_change(
    review: ChangeReview, prefix: str, search_base_ledger: bool, base: str | None = None
) -> ChangeSummary:
    """Summarize `review` of the pool at `prefix`.

    If `search_base_ledger` is true, gene states include decisions that were merged before the gene.
    Stale genes are found by comparison with the commit `base`.
    """
    trust = review.head_trust
    entries = review.entries
    added_genes = {gene.id: gene for gene in review.genes}
    decisions = [entry for entry in entries if entry.verb not in _FEEDBACK_VERBS]
    decisions.sort(key=lambda entry: entry.timestamp)
    decided_ids = {entry.subject for entry in decisions if entry.verb in DECISION_STATES}
    genes = _find_referenced_genes(review, decided_ids) | added_genes

    base_entries = []
    if search_base_ledger:
        base_entries = review.base_lookup.find_entries(added_genes.keys() - decided_ids)
    valid_entries = _select_valid_entries(trust, added_genes, base_entries + entries)
    states, _ = compute_gene_states(added_genes, valid_entries)
    duplicates = find_duplicates(review)

    return {
        "genes": [
            _summarize_added_gene(
                trust, gene, prefix, states[gene_id], genes, duplicates.get(gene_id, [])
            )
            for gene_id, gene in added_genes.items()
        ],
        "decisions": [_summarize_decision(trust, entry, genes) for entry in decisions],
        "feedback": dict(Counter(entry.verb for entry in entries if entry.verb in _FEEDBACK_VERBS)),
        "links": [_summarize_link(trust, link.record) for link in review.links],
        "rulings": [_summarize_ruling(trust, ruling.record) for ruling in review.rulings],
        "other_files": [
            format_path(trust, prefix, edit.path)
            for edit in review.edits
            if get_top_directory(edit.path) not in layout.RECORD_DIRECTORIES
        ],
        "stale_genes": find_stale_genes(review, base) if base else [],
        "candidates": summarize_candidates(review),
        "pending": [gene_id for gene_id, state in states.items() if state == GeneState.PENDING],
        "approvers": trust.policy.approve,
    }


def _get_superseded_ids(record: ValidationResult) -> Iterable[str]:
    return record.gene.get("supersedes", ()) if record.gene else ()


def _find_referenced_genes(
    review: ChangeReview, decided_ids: set[str]
) -> dict[str, ValidationResult]:
    """Find the valid genes of the base that are in `decided_ids` or that `review` supersedes."""
    superseded_ids = {gene_id for gene in review.genes for gene_id in _get_superseded_ids(gene)}
    added_ids = {gene.id for gene in review.genes}
    records = review.base_lookup.find_records((decided_ids | superseded_ids) - added_ids)
    return {gene_id: record for gene_id, record in records.items() if record.gene}


def _select_valid_entries(
    trust: TrustChain, genes: Mapping[str, ValidationResult], entries: list[SignedEntry]
) -> list[SignedEntry]:
    """Return the `entries` on `genes`, except forbidden self-approvals."""
    return [
        entry
        for entry in entries
        if entry.subject in genes
        and not check_self_approval(trust, entry, genes[entry.subject].signer)
    ]


def _summarize_signer(trust: TrustChain, key: str) -> SignerSummary:
    return {"signer": trust.member_names.get(key), "key": key}


def _summarize_gene(trust: TrustChain, record: ValidationResult) -> GeneSummary:
    fields: Mapping[str, object] = record.gene or {}
    text = {name: fields[name] for name in GeneText.model_fields if name in fields}
    return {"id": record.id, **_summarize_signer(trust, record.signer), "text": text}


def _summarize_added_gene(
    trust: TrustChain,
    record: ValidationResult,
    prefix: str,
    state: GeneState,
    genes: Mapping[str, ValidationResult],
    duplicates: list[ValidationResult],
) -> AddedGeneSummary:
    superseded = [genes[gene_id] for gene_id in _get_superseded_ids(record) if gene_id in genes]
    versions = (gene.gene for gene in superseded if gene.gene)
    latest = max(versions, key=lambda fields: fields.get("created", ""), default=None)
    return {
        **_summarize_gene(trust, record),
        "path": format_path(trust, prefix, record.path),
        "state": state,
        "replaces": [_summarize_gene(trust, gene) for gene in superseded],
        "diff": diff_genes(latest, record.gene or {}) if latest else [],
        "duplicates": [_summarize_gene(trust, gene) for gene in duplicates],
    }


def _summarize_decision(
    trust: TrustChain, entry: SignedEntry, genes: Mapping[str, ValidationResult]
) -> DecisionSummary:
    gene = genes.get(entry.subject)
    return {
        "verb": entry.verb,
        "subject": entry.subject,
        "payload": entry.payload,
        **_summarize_signer(trust, entry.signer),
        "gene": _summarize_gene(trust, gene) if gene else None,
    }


def _summarize_ruling(trust: TrustChain, ruling: Ruling) -> RulingSummary:
    # A ruling is valid even if its text contains a leak, so the text is masked here.
    return {
        "verb": ruling.verb,
        "subject": ruling.subject,
        "rule": gates.mask_leaks(ruling.rule, trust.terms) if ruling.rule else ruling.rule,
        "reason": gates.mask_leaks(ruling.reason, trust.terms),
        **_summarize_signer(trust, ruling.signer),
    }


def _summarize_link(trust: TrustChain, link: Link) -> LinkSummary:
    fields = link.model_dump(include={"add", "remove", "policy"}, exclude_none=True)
    operations = cast(LinkOperations, fields)
    if link.remove:
        members = {trust.member_names[key] for key in link.remove.keys}
        operations["remove"]["members"] = sorted(members)
    return {
        **operations,
        "founds": link.previous is None,
        "standing": len(link.standing),
        **_summarize_signer(trust, link.signer),
    }
