"""Find and read the records to import from a file or a directory."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from evox_git.errors import InputError, NotFoundError
from evox_git.exchange import pi_history
from evox_git.exchange.json_rows import Row, read_rows
from evox_git.exchange.notes import records as note_records
from evox_git.exchange.notes.discovery import find_note_files, is_markdown_file
from evox_git.exchange.notes.documents import read_document
from evox_git.exchange.notes.note import Entry, Note, Omission, SkippedSection
from evox_git.files import decode_user_text, read_file
from evox_git.pool.locations import is_pool
from evox_git.records.base import FORMAT_VERSION, RecordFields

MAX_DOCUMENT_SIZE = 2 << 20
_GENE_FILE_NAMES = ("genes.jsonl", "genes.json")
_CAPSULE_FILE_NAMES = ("capsules.jsonl", "capsules.json")
# Where pi-evox-lab and evolver keep those files, relative to the directory that a user passes.
_STORE_DIRECTORIES = (".", "assets", "assets/gep", "gep", "pool")


@dataclass
class ImportSource:
    """The content of one imported path. `rows` has its genes, capsules and invalid lines."""

    rows: list[Row] = field(default_factory=list)
    events: list[pi_history.HistoryEvent] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # The entries of Markdown files, mulch and cq, each with its file.
    notes: list[tuple[Path, Note]] = field(default_factory=list)
    skipped: list[SkippedSection] = field(default_factory=list)
    # The asset ids that a store's reviews approve, or None if the source has no reviews.
    approved_ids: set[str] | None = None
    # The GEP genes that capsules can refer to.
    genes_by_id: dict[str, RecordFields] = field(default_factory=dict)


def read_source(path: Path, ledgers_directory: Path | None = None) -> ImportSource:
    """Read the file or directory `path`.

    `ledgers_directory` is pi-evox-lab's `experiments` directory, if that is not next to the store.
    """
    source = ImportSource()
    files = _find_store_files(path, source.warnings) if path.is_dir() else [path]
    if not files:
        _read_note_directory(path, source)
        return source
    directory = files[0].parent
    for file in files:
        _read_file(file, source)
    if not (source.rows or source.notes or source.skipped):
        raise InputError(f"{path} contains no gene.", "Check the path.")

    if path.name.lower() in _CAPSULE_FILE_NAMES:
        for gene_file in _list_existing_files(directory, _GENE_FILE_NAMES):
            source.genes_by_id |= _map_genes_by_id(read_rows(gene_file))
    source.genes_by_id |= _map_genes_by_id(source.rows)

    # A store's quarantines apply even if `path` is its gene file and not its directory.
    review_file = directory / "review.jsonl"
    if files[0].name.lower() in _GENE_FILE_NAMES and review_file.exists():
        source.approved_ids, source.events = pi_history.read_reviews(review_file)
        ledgers_directory = ledgers_directory or _find_ledgers_directory(directory, source.warnings)
    if ledgers_directory:
        events, invalid_rows = pi_history.read_feedback(ledgers_directory)
        source.events += events
        source.rows += invalid_rows
    return source


def _find_store_files(root: Path, warnings: list[str]) -> list[Path]:
    """Return the files of the first store under `root`, and add `warnings` about the others.

    Only one store is read, because its reviews apply only to its own genes.
    """
    stores = []
    for directory in _STORE_DIRECTORIES:
        if files := _list_existing_files(root / directory, _GENE_FILE_NAMES + _CAPSULE_FILE_NAMES):
            stores.append(files)
    for files in stores[1:]:
        warnings.append(f"{files[0].parent} also contains genes. Import it separately.")
    return stores[0] if stores else []


def _read_note_directory(root: Path, source: ImportSource) -> None:
    if is_pool(str(root)) or not (files := find_note_files(root)):
        raise NotFoundError(
            f"{root} contains no Markdown notes, genes.jsonl, genes.json or capsules.json.",
            "Pass a project's directory, a pi-evox-lab store or pool, or evolver's assets "
            "directory. For an evox pool, use `evox pull`.",
        )
    for file in files:
        if not (file.is_file() and file.resolve().is_relative_to(root.resolve())):
            reason = f"it is not a regular file below {root}"
            _add_entries(file, [Omission(1, file.name, reason)], source)
            continue
        try:
            _read_file(file, source)
        except InputError as error:
            source.rows.append(Row(str(file), error.line, error))


def _read_file(path: Path, source: ImportSource) -> None:
    """Add the content of the file `path` to `source`."""
    if is_markdown_file(path):
        text = decode_user_text(read_file(path, MAX_DOCUMENT_SIZE), str(path))
        _add_entries(path, read_document(path, text), source)
        return
    if path.suffix.lower() == ".db":
        rows = note_records.read_cq_database(path)
    else:
        rows = _read_record_rows(path, source.warnings)
    note_rows = [row for row in rows if note_records.is_note_record(row.record)]
    source.rows += (row for row in rows if not note_records.is_note_record(row.record))
    _add_entries(path, note_records.convert_rows(note_rows), source)


def _add_entries(path: Path, entries: Iterable[Entry], source: ImportSource) -> None:
    for entry in entries:
        if isinstance(entry, Note):
            source.notes.append((path, entry))
        else:
            source.skipped.append(
                SkippedSection(
                    path=str(path), line=entry.line, title=entry.title, reason=entry.reason
                )
            )


def _find_ledgers_directory(store_directory: Path, warnings: list[str]) -> Path | None:
    directory = store_directory / ".." / "experiments"
    if pi_history.has_feedback(directory):
        return directory
    warnings.append(
        "No hits or negations were found next to the store. To import them, repeat the command "
        "with --ledgers and pi-evox-lab's `experiments` directory."
    )
    return None


def _list_existing_files(directory: Path, names: tuple[str, ...]) -> list[Path]:
    return [directory / name for name in names if (directory / name).exists()]


def _read_record_rows(path: Path, warnings: list[str]) -> list[Row]:
    """Return the rows of `path` without bundle headers. Add `warnings` if the count is wrong."""
    rows, header_counts = [], []
    for row in read_rows(path):
        is_evox_header = row.record.get("kind") == "bundle"
        if is_evox_header and row.record.get("format") != FORMAT_VERSION:
            raise InputError(f"A newer evox wrote the bundle {path}.", "Upgrade evox to read it.")
        if is_evox_header or row.record.get("type") == "GeneBundle":
            header_counts.append(row.record.get("count"))
        else:
            rows.append(row)
    expected_count = header_counts[0] if len(header_counts) == 1 else None
    if isinstance(expected_count, int) and expected_count != len(rows):
        warnings.append(
            f"{path} contains {len(rows):,} genes, but its header says {expected_count:,}. "
            "It may be truncated."
        )
    return rows


def _map_genes_by_id(rows: list[Row]) -> dict[str, RecordFields]:
    records = (row.record for row in rows)
    return {str(record.get("id")): record for record in records if record.get("type") == "Gene"}
