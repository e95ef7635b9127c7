"""Verification of every file in a pool, without the index."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from typing import NamedTuple

from evox_git.git.repository import Repository
from evox_git.pool import fold, pins
from evox_git.pool.discovery import find_pool_prefix
from evox_git.pool.findings import Finding, FindingLevel
from evox_git.pool.fold import GeneState, SignedEntry
from evox_git.pool.locations import PULLED_REF, PoolKind, PoolLocation
from evox_git.pool.sessions import find_pairing_errors
from evox_git.pool.skills.validation import check_skills
from evox_git.pool.sources import FileSource, GitTreeSource, open_checkout_source
from evox_git.pool.trust import TrustChain, load_trust, read_trust_files
from evox_git.pool.validation import ValidationResult, check_self_approval, convert_violation
from evox_git.verification.record_files import downgrade_after_merge, validate_files


class PoolVerification(NamedTuple):
    """The outcome of `verify_pool`. `states` maps each valid gene's id to its state."""

    trust: TrustChain
    records: list[ValidationResult]
    states: dict[str, GeneState]
    findings: list[Finding]


def verify_location(location: PoolLocation) -> PoolVerification:
    """Verify the pool at `location`. Raise TrustError if its id differs from the pinned id."""
    with closing(location.open_repository()) as repository:
        is_personal = location.kind == PoolKind.PERSONAL
        verification = verify_pool(_open_source(location, repository), is_personal)
    if verification.trust.links:
        pins.verify_pool_id(location, verification.trust.pool_id)
    return verification


def verify_pool(source: FileSource, is_personal: bool = False) -> PoolVerification:
    """Verify the trust chain, the genes, the ledger and the skills in `source`."""
    trust, findings = load_trust(read_trust_files(source), is_personal)
    if not trust.links:
        return PoolVerification(trust, [], {}, findings)

    records = list(validate_files(trust, source, source.list_files("genes", "ledger")))
    findings += [finding for record in records for finding in record.findings]
    genes = {record.id: record for record in records if record.gene}

    entry_paths: dict[SignedEntry, str] = {}
    for record in records:
        for entry in record.entries:
            gene = genes.get(entry.subject)
            violation = check_self_approval(trust, entry, gene.signer) if gene else None
            if violation:
                findings.append(convert_violation(record.path, violation))
            else:
                entry_paths[entry] = record.path

    states, successors = compute_gene_states(genes, entry_paths)
    findings += _check_competing_successors(genes, successors)
    findings += check_skills(source, trust, entry_paths)
    for error in find_pairing_errors(entry_paths):
        findings.append(Finding(entry_paths[error.entry], 1, "ledger", error.rule, error.message))
    return PoolVerification(trust, records, states, list(map(downgrade_after_merge, findings)))


def compute_gene_states(
    genes: Mapping[str, ValidationResult], entries: Iterable[SignedEntry]
) -> tuple[dict[str, GeneState], dict[str, list[str]]]:
    """Return the state of each of `genes`, and the approved successors of each superseded gene."""
    decisions = fold.resolve_decisions(entries)
    superseded_ids = {
        gene_id: record.gene["supersedes"]
        for gene_id, record in genes.items()
        if record.gene and "supersedes" in record.gene
    }

    def is_approved(gene_id: str) -> bool:
        return (
            fold.compute_gene_state(decisions.get(gene_id), superseded=False) == GeneState.APPROVED
        )

    successors = fold.map_successors(superseded_ids, is_approved)
    states = {
        gene_id: fold.compute_gene_state(decisions.get(gene_id), gene_id in successors)
        for gene_id in genes
    }
    return states, successors


def _open_source(location: PoolLocation, repository: Repository) -> FileSource:
    if location.has_work_tree:
        return open_checkout_source(location, repository)
    return GitTreeSource(repository, PULLED_REF, find_pool_prefix(repository, PULLED_REF) or "")


def _check_competing_successors(
    genes: Mapping[str, ValidationResult], successors: Mapping[str, list[str]]
) -> Iterator[Finding]:
    for superseded_id, successor_ids in successors.items():
        active_ids = [gene_id for gene_id in successor_ids if gene_id not in successors]
        if len(active_ids) > 1:
            message = (
                f"The approved genes {' and '.join(gene_id[:12] for gene_id in active_ids)} each "
                f"supersede {superseded_id[:12]}. Quarantine all but one."
            )
            path = genes[active_ids[0]].path
            yield Finding(path, 1, "ledger", "rival-successors", message, FindingLevel.WARNING)
