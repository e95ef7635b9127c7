"""Convert mulch records and cq knowledge units to notes."""

import json
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from evox_git.errors import InputError
from evox_git.exchange.foreign_models import ForeignModel
from evox_git.exchange.json_rows import MAX_ROWS, Row, RowContent
from evox_git.exchange.notes.errors import find_quoted_errors
from evox_git.exchange.notes.markdown import clean_title
from evox_git.exchange.notes.note import Entry, Note, Omission
from evox_git.records.base import RecordFields
from evox_git.text.error_text import is_error_output


class _MulchRecord(ForeignModel):
    type: str
    id: str = ""
    name: str = ""
    title: str = ""
    description: str = ""
    resolution: str = ""
    content: str = ""
    status: str = ""
    files: list[str] = []
    dir_anchors: list[str] = []


class _Insight(ForeignModel):
    summary: str
    detail: str = ""
    action: str


class _KnowledgeUnit(ForeignModel):
    id: str = ""
    insight: _Insight
    superseded_by: str = ""
    flags: list[dict[str, Any]] = []


def is_note_record(record: RecordFields) -> bool:
    """Return whether `record` comes from mulch or cq."""
    return "insight" in record or ("classification" in record and "recorded_at" in record)


def read_cq_database(path: Path) -> list[Row]:
    """Return the knowledge units in cq's SQLite file `path`. A row's line is its position."""
    query = "SELECT data FROM knowledge_units LIMIT ?"
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            units = [_parse_unit(data) for (data,) in database.execute(query, (MAX_ROWS + 1,))]
    except sqlite3.Error as error:
        cause = f"{path} is not a cq database: {error}."
        raise InputError(cause, "Pass cq's local.db.") from error
    if len(units) > MAX_ROWS:
        raise InputError(f"{path} is over the limit of {MAX_ROWS:,} units.", "Split it.")
    return [Row(str(path), position, unit) for position, unit in enumerate(units, 1)]


def _parse_unit(data: str) -> RowContent:
    """Return the JSON object `data`, or an error, so that the other units are still imported."""
    with suppress(TypeError, ValueError, RecursionError):
        if isinstance(unit := json.loads(data), dict):
            return unit
    return InputError("The unit's `data` is not a JSON object.", "Delete it from the database.")


def convert_rows(rows: list[Row]) -> list[Entry]:
    """Return an entry for each of `rows`, all of which satisfy `is_note_record`."""
    superseded_ids = {
        str(reference).rpartition(":")[2]
        for row in rows
        if isinstance(references := row.record.get("supersedes"), list)
        for reference in references
    }
    entries: list[Entry] = []
    for row in rows:
        try:
            if "insight" in row.record:
                entries.append(_convert_unit(_KnowledgeUnit.from_content(row.record), row.line))
            else:
                record = _MulchRecord.from_content(row.record)
                entries.append(_convert_mulch_record(record, row.line, superseded_ids))
        except InputError as error:
            entries.append(Omission(row.line, str(row.record.get("id", "")), error.cause))
    return entries


def _find_errors(*texts: str) -> tuple[str, ...]:
    quoted_errors = tuple(error for text in texts for error in find_quoted_errors(text))
    return quoted_errors or tuple(filter(is_error_output, texts))


def _convert_unit(unit: _KnowledgeUnit, line: int) -> Entry:
    insight = unit.insight
    title = clean_title(insight.summary)
    if unit.superseded_by:
        return Omission(line, title, f"{unit.superseded_by} supersedes it")
    if unit.flags:
        return Omission(line, title, f"it is flagged as {unit.flags[0].get('reason')}")
    errors = _find_errors(insight.summary, insight.detail)
    return Note(line, unit.id or title, title, insight.action, errors, context=insight.detail)


def _convert_mulch_record(record: _MulchRecord, line: int, superseded_ids: set[str]) -> Entry:
    title = clean_title(record.name or record.title or record.description or record.content)
    key = record.id or title
    if record.status == "deprecated" or record.id in superseded_ids:
        return Omission(line, title, "it is deprecated or superseded")
    if record.type == "failure":
        if not record.resolution.strip():
            return Omission(line, title, "its `resolution` is empty")
        errors = _find_errors(record.description)
        return Note(line, key, title, record.resolution, errors, context=record.description)
    if record.type in ("convention", "guide", "pattern"):
        globs = (
            *record.files,
            *(f"{directory.rstrip('/')}/**" for directory in record.dir_anchors),
        )
        return Note(line, key, title, record.content or record.description, globs=globs)
    return Omission(line, title, f"a record of type `{record.type}` has no fix")
