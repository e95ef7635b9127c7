"""Read the objects in a JSON or JSON Lines file, parsing numbers as JavaScript does."""

import json
import math
from pathlib import Path
from typing import Any, NamedTuple

from evox_git.errors import InputError
from evox_git.files import decode_user_text, read_file
from evox_git.records import json_text
from evox_git.records.base import RecordFields

MAX_FILE_SIZE = 128 << 20
MAX_ROWS = 100_000
MAX_RECORD_LENGTH = 250_000
MAX_DEPTH = 32
_MAX_EXACT_INTEGER_LENGTH = 15
# The keys under which evolver's JSON files list their records.
_COLLECTION_KEYS = ("genes", "capsules")

type RowContent = RecordFields | InputError


class Row(NamedTuple):
    """One item of a file. `content` is an object, or the error that describes an invalid item."""

    path: str
    line: int
    content: RowContent

    @property
    def record(self) -> RecordFields:
        """The object, or an empty mapping if the item is invalid."""
        return self.content if isinstance(self.content, dict) else {}


def _parse_integer(text: str) -> int | float:
    """Round a long integer like JavaScript, because signatures cover the rounded value."""
    return int(text) if len(text) <= _MAX_EXACT_INTEGER_LENGTH else float(text)


_DECODER = json.JSONDecoder(parse_int=_parse_integer)


def read_rows(path: Path) -> list[Row]:
    """Return the rows of the file `path`. Raise InputError only if the whole file is unusable."""
    data = read_file(path, MAX_FILE_SIZE)
    try:
        items = _parse_items(decode_user_text(data))
    except InputError as error:
        raise InputError(f"{path}:{error.line}: {error.cause}", error.next_step) from error
    return [Row(str(path), line, content) for line, content in items]


def _parse_items(text: str) -> list[tuple[int, RowContent]]:
    """Return each item of `text` with its line number, which is 1 unless `text` is JSON Lines."""
    document = json_text.try_parse(text, _DECODER)
    if isinstance(document, InputError):
        return _parse_json_lines(text, document)
    items = _list_document_items(document)
    _validate_row_count(len(items))
    return [(1, _validate_item(item)) for item in items]


def _parse_json_lines(text: str, document_error: InputError) -> list[tuple[int, RowContent]]:
    """Parse each line of `text`. If no line is an object, report `document_error`."""
    lines = list(json_text.iterate_lines(text))
    _validate_row_count(len(lines))
    items = [json_text.try_parse(line, _DECODER) for _, line in lines]
    if items and not any(isinstance(item, dict) for item in items):
        next_step = "Correct the syntax. For genes in YAML, use `evox deposit`."
        raise InputError(document_error.cause, next_step, document_error.line)
    return [
        (line_number, _validate_item(item, check_size=_may_exceed_limits(line)))
        for (line_number, line), item in zip(lines, items, strict=True)
    ]


def _list_document_items(document: Any) -> list[Any]:
    if isinstance(document, list):
        return document
    if isinstance(document, dict):
        keys = [key for key in _COLLECTION_KEYS if isinstance(document.get(key), list)]
        if keys:
            return [item for key in keys for item in document[key]]
    return [document]


def _validate_row_count(row_count: int) -> None:
    if row_count > MAX_ROWS:
        raise InputError(
            f"The file has {row_count:,} records, over the limit of {MAX_ROWS:,} records.",
            "Split it into several files.",
        )


def _may_exceed_limits(line: str) -> bool:
    """Return false if `line` is clearly within the limits, which avoids traversing its value."""
    return len(line) >= MAX_RECORD_LENGTH or line.count("{") + line.count("[") >= MAX_DEPTH


def _validate_item(item: Any, check_size: bool = True) -> RowContent:
    """Return `item` if it is an object within the limits, and otherwise an InputError."""
    if isinstance(item, InputError):
        return item
    if not isinstance(item, dict):
        return InputError("The item is not a JSON object.", "Remove it.")
    if check_size and _measure_length(item, MAX_DEPTH) > MAX_RECORD_LENGTH:
        limits = f"{MAX_RECORD_LENGTH:,} characters or {MAX_DEPTH} levels of nesting"
        return InputError(f"The record exceeds the limit of {limits}.", "Shorten or remove it.")
    return item


def _measure_length(value: Any, max_depth: int) -> float:
    """Estimate the characters in `value`. Return infinity if it is nested beyond `max_depth`."""
    if isinstance(value, str):
        return len(value) + 1
    if not isinstance(value, dict | list):
        return 1
    if max_depth == 0:
        return math.inf
    children = [*value.keys(), *value.values()] if isinstance(value, dict) else value
    return 1 + sum([_measure_length(child, max_depth - 1) for child in children])
