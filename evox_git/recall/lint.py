"""Find the genes that recall cannot return, and those that are stale, duplicated or negated."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from evox_git.errors import InputError
from evox_git.index.pool_index import PoolIndex
from evox_git.index.pool_set import PoolSet
from evox_git.parallel import map_parallel
from evox_git.recall.feedback import FEEDBACK_VERBS, FeedbackSummary, find_feedback_entries
from evox_git.recall.maintenance import is_current_gene
from evox_git.recall.ranking import QueryKind, is_match, parse_query
from evox_git.records.gene_fields import GeneFields
from evox_git.scope.drafts import normalize_scope_fields
from evox_git.scope.project import Project
from evox_git.text.duplicates import find_duplicate_pairs
from evox_git.text.gene_features import GeneFeatures
from evox_git.text.line import Signal
from evox_git.text.terms import extract_prose_terms, sum_weights

MAX_SIGNAL_WORDS = 12
_REGEX_SYNTAX = r"\w\|\w|\.\*|\\[dws]\+|^/.+/i?$"


class LintFinding(NamedTuple):
    rule: str
    message: str


class GeneFinding(TypedDict):
    id: str
    summary: str
    pool: str
    path: str
    rule: str
    message: str


class LintResult(TypedDict):
    checked: int
    findings: list[GeneFinding]
    warnings: list[str]


def lint_pools(pools: PoolSet, indexes: Sequence[PoolIndex], cwd: str | None) -> LintResult:
    """Check the approved and pending genes of `indexes`, using the ledgers of all `pools`.

    Staleness is relative to the checkout at `cwd`.
    """
    gene_ids = [
        gene_id
        for gene_id in sorted({gene_id for index in indexes for gene_id in index.list_gene_ids()})
        if is_current_gene(pools, gene_id)
    ]
    rated_ids = {entry.subject for entry in pools.find_entries(*FEEDBACK_VERBS)}
    genes = [pools.get_gene_fields(gene_id) for gene_id in gene_ids]
    text_findings = map_parallel(lint_gene, genes, len(genes))
    duplicate_findings = _lint_duplicates(dict(zip(gene_ids, genes, strict=True)))
    project = Project(cwd)

    rows: list[GeneFinding] = []
    for gene_id, fields, findings in zip(gene_ids, genes, text_findings, strict=True):
        if gene_id in rated_ids or "supersedes" in fields:
            findings += _lint_feedback(FeedbackSummary(find_feedback_entries(pools, gene_id)))
        findings += _lint_references(gene_id, project.list_missing_references(fields))
        for finding in findings + duplicate_findings[gene_id]:
            location = pools.get_gene_location(gene_id)
            rows.append(
                {
                    "id": gene_id,
                    "summary": fields["summary"],
                    "pool": location["pool"],
                    "path": location["path"],
                    "rule": finding.rule,
                    "message": finding.message,
                }
            )
    return {"checked": len(gene_ids), "findings": rows, "warnings": pools.list_warnings()}


def lint_gene(fields: GeneFields) -> list[LintFinding]:
    """Return the reasons why recall may never return the gene with `fields`."""
    signals = fields.get("signals", [])
    error = fields.get("error", "")
    findings = [finding for text in signals if (finding := _lint_signal(Signal(text), error))]
    try:
        normalize_scope_fields(dict(fields))
    except InputError as scope_error:  # A gene that was signed elsewhere can have any value.
        findings.append(LintFinding("invalid-scope", str(scope_error)))
    gene = GeneFeatures(fields)
    if error:
        if not is_match(gene, parse_query(error, QueryKind.ERROR)):
            message = (
                "The gene's `error` does not recall it. "
                "Keep the failing line in `error`, and add a phrase from it to `signals`."
            )
            findings.append(LintFinding("own-error-missed", message))
    elif "triggers" not in fields and not is_match(
        gene, parse_query(" ".join([fields["summary"], *signals]), QueryKind.TASK)
    ):
        message = (
            "The gene's `summary` and `signals` do not recall it. "
            "Set `tool`, and add its `error` or more specific `signals`."
        )
        findings.append(LintFinding("too-general", message))
    return findings


def _lint_signal(signal: Signal, error: str) -> LintFinding | None:
    text = signal.text
    is_in_error = text.lower() in error.lower()
    if not is_in_error and re.search(_REGEX_SYNTAX, text):
        return LintFinding(
            "pattern-signal",
            f"The signal `{text}` is a regular expression. "
            "Signals are plain words: give each alternative as a separate signal.",
        )
    has_content = signal.is_literal or signal.bigrams or sum_weights(extract_prose_terms(text))
    if not signal.terms or not has_content:
        return LintFinding(
            "empty-signal",
            f"The signal `{text}` has no searchable word. "
            "Use a word or phrase that occurs in the error or the task.",
        )
    if not is_in_error and len(signal.term_sequence) > MAX_SIGNAL_WORDS:
        return LintFinding(
            "long-signal",
            f"The signal `{text[:40]}...` has over {MAX_SIGNAL_WORDS} words, and all must match. "
            "Keep its two or three most specific words.",
        )
    return None


def _lint_duplicates(genes: dict[str, GeneFields]) -> defaultdict[str, list[LintFinding]]:
    """Return a finding for the newer gene of each pair of duplicates in `genes`, by id."""
    findings = defaultdict(list)
    for pair in find_duplicate_pairs(genes):
        older, newer = sorted(pair, key=lambda gene_id: genes[gene_id].get("created", ""))
        command = f"evox merge {older[:12]} {newer[:12]}"
        message = f"It describes the same pitfall as {older[:12]}. To keep one gene: {command}"
        findings[newer].append(LintFinding("duplicate", message))
    return findings


def _lint_references(gene_id: str, missing_paths: list[str]) -> list[LintFinding]:
    if not missing_paths:
        return []
    message = (
        f"The fix names {', '.join(missing_paths)}, which this checkout lacks, so hooks withhold "
        f"the gene. Amend its fix, or quarantine {gene_id[:12]}."
    )
    return [LintFinding("stale", message)]


def _lint_feedback(feedback: FeedbackSummary) -> list[LintFinding]:
    if not feedback.needs_review:
        return []
    message = (
        f"{len(feedback.negations)} keys negate the gene and {len(feedback.hits)} confirm it. "
        "Amend it or quarantine it."
    )
    return [LintFinding("often-negated", message)]
