"""Convert a validated file to index rows.

Worker processes do this, so that the process that holds the database only inserts.
"""

import json
from typing import NamedTuple

from evox_git.index import postings
from evox_git.index.snapshot import sanitize_path
from evox_git.pool.fold import SignedEntry
from evox_git.pool.sources import FileInfo
from evox_git.pool.text_keys import compute_text_key
from evox_git.pool.validation import ValidationResult
from evox_git.records.gene import compute_text_digest

_encode_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class FileRow(NamedTuple):
    directory: str
    path: str
    version: str
    blob_id: str | None
    record_id: str | None
    error: str | None


class GeneTableRow(NamedTuple):
    id: str
    signer: str
    digest: str
    text_key: str
    fields: str
    predecessors: str | None
    terms: list[str]


class EntryRow(NamedTuple):
    id: str
    record_id: str
    signer: str
    verb: str
    subject: str
    timestamp: str
    payload: str | None


class FileRows(NamedTuple):
    """The rows of one file, which contains a gene, ledger entries, or nothing valid."""

    file: FileRow
    gene: GeneTableRow | None
    entries: list[EntryRow]


def get_directory(path: str) -> str:
    """Return the directory under which `path` is indexed. A top-level name is its own."""
    return sanitize_path(path.rpartition("/")[0] or path)


def build_rows(file: FileInfo, blob_id: str | None, result: ValidationResult) -> FileRows:
    """Return the rows for `file`, whose content validated as `result`."""
    file_row = FileRow(
        get_directory(file.path),
        sanitize_path(file.path),
        file.version,
        blob_id,
        record_id=result.id if result.gene or result.entries else None,
        error=result.findings[0].message if result.findings else None,
    )
    return FileRows(file_row, _build_gene_row(result), [*map(_build_entry_row, result.entries)])


def _build_gene_row(result: ValidationResult) -> GeneTableRow | None:
    if not (fields := result.gene):
        return None
    predecessors = fields.get("supersedes")
    return GeneTableRow(
        result.id,
        result.signer,
        compute_text_digest(fields),
        compute_text_key(fields),
        _encode_json(fields),
        _encode_json(predecessors) if predecessors else None,
        postings.extract_posting_terms(fields),
    )


def _build_entry_row(entry: SignedEntry) -> EntryRow:
    payload = _encode_json(entry.payload) if entry.payload else None
    return EntryRow(
        entry.id, entry.record_id, entry.signer, entry.verb, entry.subject, entry.timestamp, payload
    )
