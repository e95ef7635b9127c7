"""Import the genes and history of sources into a pool, in one commit."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import TypedDict

from evox_git import gates
from evox_git.exchange.import_entries import ImportEntryBuilder
from evox_git.exchange.import_records import ProcessedRow, add_source_genes, is_evox_record
from evox_git.exchange.import_sources import ImportSource
from evox_git.exchange.notes.conversion import NOTES_SYSTEM
from evox_git.exchange.notes.note import SkippedSection
from evox_git.exchange.pi_signatures import UNSIGNED
from evox_git.gates.findings import Gate
from evox_git.index.pool_set import PoolSet
from evox_git.pool.fold import GeneState
from evox_git.pool.locations import PoolKind, PoolLocation, PoolTier
from evox_git.records.verbs import Permission
from evox_git.store.admission import AcceptedGene, RejectedGene
from evox_git.store.refusals import Refusal, describe_refusal
from evox_git.store.transaction import open_transaction

_MAX_SOURCE_ID_LENGTH = 80


class ImportedGene(TypedDict):
    """An accepted record. `new` is false if the pool already contained its gene."""

    id: str
    summary: str
    new: bool
    state: GeneState
    source_id: str | None
    # How the record was signed: `evox`, `v1`, `v2` or `unsigned`.
    signed: str
    # The location of the record in the source.
    path: str
    line: int


class RefusedImport(Refusal):
    source_id: str | None


class ImportResult(TypedDict):
    """The outcome of an import. `added` counts new genes, and `entries` new entries by verb."""

    imported: list[ImportedGene]
    refused: list[RefusedImport]
    skipped: list[SkippedSection]
    added: int
    entries: dict[str, int]
    tier: PoolTier
    pool: str
    commit: str | None
    warnings: list[str]


class _DryRunError(Exception):
    """Aborts the transaction of a dry run, so that nothing is written."""


def import_sources(
    pools: PoolSet,
    location: PoolLocation,
    sources: Sequence[ImportSource],
    tier: PoolTier,
    dry_run: bool = False,
) -> ImportResult:
    """Commit the valid genes in `sources` to `location`. The official `tier` also approves them."""
    is_personal = location.kind == PoolKind.PERSONAL
    imported: list[ImportedGene] = []
    refused: list[RefusedImport] = []
    skipped: list[SkippedSection] = []
    warnings: list[str] = []
    with suppress(_DryRunError), open_transaction(pools, location) as change:
        change.require_permission(Permission.CONTRIBUTE)
        rows_by_source = add_source_genes(change, pools.get_index(location), sources)
        for source, rows in zip(sources, rows_by_source, strict=True):
            entry_builder = ImportEntryBuilder(pools, change, source, is_personal)
            states = entry_builder.add_entries(rows, approve=tier == PoolTier.OFFICIAL)
            skipped += source.skipped
            warnings += source.warnings + sorted(entry_builder.warnings)
            for row in rows:
                if isinstance(row.outcome, AcceptedGene):
                    imported.append(
                        _describe_accepted_row(row, row.outcome, states[row.outcome.id])
                    )
                elif _is_note_without_fix(row, row.outcome):
                    skipped.append(_describe_skipped_row(row, row.outcome))
                else:
                    refused.append(_describe_rejected_row(row, row.outcome))
        new_count = sum(gene["new"] for gene in imported)
        change.title = f"Import {new_count} genes" if new_count else "Import decisions and feedback"
        if dry_run:
            raise _DryRunError
    return {
        "imported": imported,
        "refused": refused,
        "skipped": sorted(skipped, key=lambda section: (section["path"], section["line"])),
        "added": new_count,
        "entries": dict(Counter(entry["verb"] for entry in change.entries)),
        "tier": tier,
        "pool": location.name,
        "commit": change.commit,
        "warnings": warnings,
    }


def _get_origin(row: ProcessedRow) -> dict[str, str]:
    return dict(row.fields.get("provenance", {}).get("origin", {}))


def _is_note_without_fix(row: ProcessedRow, rejection: RejectedGene) -> bool:
    """Return whether `row` is a note that merely has nothing to act on, which is not an error."""
    rejecting_gates = {finding.gate for finding in rejection.findings}
    return _get_origin(row).get("system") == NOTES_SYSTEM and rejecting_gates == {Gate.DEPOSITION}


def _describe_skipped_row(processed: ProcessedRow, rejection: RejectedGene) -> SkippedSection:
    return {
        "path": processed.row.path,
        "line": processed.row.line,
        "title": processed.fields["summary"],
        "reason": rejection.findings[0].cause,
    }


def _describe_accepted_row(
    processed: ProcessedRow, gene: AcceptedGene, state: GeneState
) -> ImportedGene:
    origin = _get_origin(processed)
    return {
        "id": gene.id,
        "summary": gene.fields["summary"],
        "new": gene.is_new,
        "state": state,
        "source_id": origin.get("id"),
        "signed": "evox"
        if is_evox_record(processed.row.record)
        else origin.get("signed", UNSIGNED),
        "path": processed.row.path,
        "line": processed.row.line,
    }


def _describe_rejected_row(processed: ProcessedRow, rejection: RejectedGene) -> RefusedImport:
    row = processed.row
    refusal = describe_refusal(rejection, processed.fields, row.path, row.line)
    source_id = row.record.get("id")
    if not isinstance(source_id, str):
        return {**refusal, "source_id": None}
    return {**refusal, "source_id": gates.mask_leaks(source_id)[:_MAX_SOURCE_ID_LENGTH]}
