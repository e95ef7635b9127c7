"""Convert the rows of an import source to genes, and add them to a change."""

from collections.abc import Sequence
from typing import NamedTuple

from evox_git.errors import EvoxError, GuardError, InputError, TrustError
from evox_git.exchange import gep
from evox_git.exchange.import_sources import ImportSource
from evox_git.exchange.json_rows import Row
from evox_git.exchange.notes.conversion import NoteConverter
from evox_git.index.pool_index import PoolIndex
from evox_git.parallel import map_parallel
from evox_git.pool.change import Change
from evox_git.pool.locations import PoolKind
from evox_git.pool.trust import TrustChain
from evox_git.records.base import RecordFields
from evox_git.records.gene import GeneText
from evox_git.records.verbs import Permission
from evox_git.store.admission import AcceptedGene, RejectedGene, add_genes, validate_gene

type _Conversion = RecordFields | RejectedGene


class ProcessedRow(NamedTuple):
    """A `row`, its gene `fields` and its `outcome`. `fields` is empty if conversion failed."""

    row: Row
    fields: RecordFields
    outcome: AcceptedGene | RejectedGene


def is_evox_record(record: RecordFields) -> bool:
    """Return whether `record` is a gene in evox's own format."""
    return record.get("kind") == "gene"


def add_source_genes(
    change: Change, index: PoolIndex, sources: Sequence[ImportSource]
) -> list[list[ProcessedRow]]:
    """Add the valid genes in `sources` to `change`, and return each source's outcomes.

    Unless `index` is the personal pool, pi-evox-lab genes must be marked as shareable.
    """
    conversions = [_convert_source(source, index, change.trust) for source in sources]
    genes = [gene for pairs in conversions for _, gene in pairs if isinstance(gene, dict)]
    outcomes = iter(add_genes(change, genes))

    def process_row(row: Row, conversion: _Conversion) -> ProcessedRow:
        if isinstance(conversion, RejectedGene):
            return ProcessedRow(row, {}, conversion)
        return ProcessedRow(row, conversion, next(outcomes))

    return [[process_row(row, conversion) for row, conversion in pairs] for pairs in conversions]


def _convert_source(
    source: ImportSource, index: PoolIndex, trust: TrustChain
) -> list[tuple[Row, _Conversion]]:
    is_personal = index.location.kind == PoolKind.PERSONAL

    def convert_row(position: int) -> _Conversion:
        try:
            return _convert_row(source.rows[position], source, trust, is_personal)
        except EvoxError as error:
            return RejectedGene(error=error)

    # Workers inherit `source` and receive only positions, which avoids pickling the rows.
    conversions = map_parallel(convert_row, range(len(source.rows)), len(source.rows))
    pairs = list(zip(source.rows, conversions, strict=True))
    if source.notes:
        converter = NoteConverter(index, trust.terms, source.notes)
        for path, note in source.notes:
            row = Row(str(path), note.line, {})
            try:
                if note.is_personal and not is_personal:
                    cause = "The note is personal, and the destination is a team pool."
                    raise GuardError(cause, "Import it without --pool, then share its gene.")
                pairs.append((row, converter.convert_note(path, note)))
            except (InputError, GuardError) as error:
                pairs.append((row, RejectedGene(error=error)))
    return pairs


def _convert_row(
    row: Row, source: ImportSource, trust: TrustChain, is_personal: bool
) -> RecordFields | RejectedGene:
    record = row.content
    if isinstance(record, InputError):
        raise record
    if is_evox_record(record):
        if "signature" not in record:
            raise TrustError("The gene has no `signature`.", "Export it again.")
        return record if is_personal else _adapt_to_team_pool(trust, record)
    is_private = gep.is_pi_evox_lab_record(record) and record.get("shareable") is not True
    if is_private and not is_personal:
        raise GuardError("The gene does not have `shareable: true`.", "Import it without --pool.")
    if record.get("type") in ("Gene", "Capsule") or "strategy" in record:
        return gep.convert_record(record, source.genes_by_id)
    raise InputError(
        "The record is not a gene of evox, pi-evox-lab, evolver, mulch or cq.",
        "For genes that you wrote yourself, use `evox deposit`.",
    )


def _adapt_to_team_pool(trust: TrustChain, record: RecordFields) -> RecordFields | RejectedGene:
    """Return the signed gene `record` or, if its author may not contribute, its unsigned text.

    The importer then signs that text, and `provenance.origin` records the original id and signer.
    """
    gene = validate_gene(trust, record)
    if isinstance(gene, RejectedGene):
        return gene
    if gene.id in trust.purged_ids:  # `add_genes` rejects it; a new id would bypass the purge
        return record
    if not trust.check_permission(record["signer"], Permission.CONTRIBUTE, gene.id):
        return record
    provenance = record.get("provenance", {})
    origin = {
        "system": "evox",
        **provenance.get("origin", {}),
        "evox_id": gene.id,
        "evox_signer": record["signer"],
    }
    text_fields = {name: record[name] for name in GeneText.model_fields if name in record}
    return {**text_fields, "provenance": {**provenance, "origin": origin}}
