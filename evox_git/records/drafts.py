"""Parse gene drafts: unsigned genes in YAML, JSON or JSON Lines, with lenient field names."""

import json
import re
from pathlib import PurePath
from typing import Any, NamedTuple

from evox_git.errors import InputError
from evox_git.records import json_text, yaml_reader
from evox_git.records.base import RecordFields
from evox_git.records.normalization import normalize_text

MAX_DRAFT_FILE_SIZE = 128 << 20
ERROR_LIST_FIELDS = ("error_variants", "excluded_errors")
_LIST_FIELDS = ("signals", "anti_patterns", "scenes", "supersedes")
_LIST_SEPARATOR = re.compile(r"[,;，；、\n]")
_JSON_ITEM_PREFIX = re.compile(r"\s*[\[,]\s*")
_STRATEGY_LABEL = re.compile(r"\b(avoid|fix)\s*[:：]", re.I | re.A)


class Draft(NamedTuple):
    """One item of a draft file. `content` is the parsed value, or the InputError from parsing."""

    line: int
    content: Any
    field_lines: dict[str, range]


def read_drafts(name: str, text: str) -> list[Draft]:
    """Parse `text`. The suffix of the file `name`, or else the first character, sets the format."""
    suffix = PurePath(name).suffix.lower()
    first_character = text.lstrip()[:1]
    if suffix in (".jsonl", ".ndjson") and first_character != "[":
        return _read_json_lines(text)
    if suffix == ".json" or (suffix not in (".yaml", ".yml") and first_character in ("{", "[")):
        return _read_json(text)
    return _read_yaml(text)


def _read_yaml(text: str) -> list[Draft]:
    document = yaml_reader.parse(text, allow_null=True)
    if document is None:
        return []
    items = document if isinstance(document, list) else [document]
    lines_per_item = yaml_reader.find_field_lines(text)
    if len(lines_per_item) != len(items):  # an item is not a mapping
        lines_per_item = [{} for _ in items]
    drafts = []
    for item, field_lines in zip(items, lines_per_item, strict=True):
        first_line = min((lines.start for lines in field_lines.values()), default=1)
        drafts.append(Draft(first_line, item, field_lines))
    return drafts


def _read_json(text: str) -> list[Draft]:
    document = json_text.try_parse(text, _DECODER)
    if isinstance(document, InputError):
        if json_text.starts_with_value(text, _DECODER):  # more values follow the first
            return _read_json_lines(text)
        raise document
    if not isinstance(document, list):
        return [Draft(1, document, {})]
    drafts = []
    line = 1
    offset = 0
    for item in document:
        prefix = _JSON_ITEM_PREFIX.match(text, offset)
        assert prefix  # in valid JSON, each item follows a `[` or a `,`
        start = prefix.end()
        line += text.count("\n", offset, start)
        drafts.append(Draft(line, item, {}))
        _, offset = _DECODER.raw_decode(text, start)
        line += text.count("\n", start, offset)
    return drafts


def _read_json_lines(text: str) -> list[Draft]:
    return [
        Draft(line_number, json_text.try_parse(line, _DECODER), {})
        for line_number, line in json_text.iterate_lines(text)
    ]


def _build_mapping(pairs: list[tuple[str, Any]]) -> RecordFields:
    """Return `pairs` as a dict, or raise InputError for a duplicate key."""
    mapping = {}
    for key, value in pairs:
        if key in mapping:
            raise InputError(f"The key `{key[:40]}` occurs twice.", "Remove one occurrence.")
        mapping[key] = value
    return mapping


_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, object_pairs_hook=_build_mapping)


def normalize_draft(content: Any) -> RecordFields:
    """Return the fields of a draft's `content`, with normalized names and text, and none empty."""
    if isinstance(content, InputError):
        raise content
    if not isinstance(content, dict):
        raise InputError(
            "The item is not a gene, because it is not a mapping.",
            "Write a mapping with the keys `summary`, `avoid` and `fix`.",
        )
    fields = _build_mapping([(normalize_field_name(key), value) for key, value in content.items()])
    if isinstance(fields.get("strategy"), str):
        strategy_fields = split_strategy(fields.pop("strategy"))
        non_empty_pairs = [(name, value) for name, value in fields.items() if value]
        fields = _build_mapping([*non_empty_pairs, *strategy_fields.items()])
    for name in _LIST_FIELDS:
        if isinstance(fields.get(name), str):
            fields[name] = _LIST_SEPARATOR.split(fields[name])
    for name in ERROR_LIST_FIELDS:
        if isinstance(fields.get(name), str):
            fields[name] = [fields[name]]
    return _normalize_mapping(fields, depth=0)


def normalize_field_name(name: str) -> str:
    """Return `name` in snake case: `Anti-Patterns` becomes `anti_patterns`."""
    return name.strip().lower().replace("-", "_").replace(" ", "_")


def _normalize_value(value: Any, depth: int) -> Any:
    """Convert every scalar in `value` to a normalized string, and drop empty items."""
    if value is None:
        return ""
    if isinstance(value, str):
        return normalize_text(value)
    if not isinstance(value, dict | list):
        return json.dumps(value)
    if depth == yaml_reader.MAX_DEPTH:
        raise InputError(f"Nesting exceeds the limit of {depth} levels.", "Flatten the structure.")
    if isinstance(value, dict):
        return _normalize_mapping(value, depth)
    items = (_normalize_value(item, depth + 1) for item in value)
    return [item for item in items if item]


def _normalize_mapping(mapping: RecordFields, depth: int) -> RecordFields:
    if not all(key.isascii() for key in mapping):
        raise InputError("A key is not a plain ASCII string.", "Rename the key.")
    values = {key: _normalize_value(value, depth + 1) for key, value in mapping.items()}
    return {key: value for key, value in values.items() if value}


def split_strategy(strategy: str) -> dict[str, str]:
    """Split `AVOID: ... FIX: ...` into the fields `avoid` and `fix`.

    A `strategy` with no label is the fix. Text before the first label belongs to `avoid`.
    """
    labels = list(_STRATEGY_LABEL.finditer(strategy))
    # Where there are uppercase labels, a phrase such as "a quick fix: ..." is ordinary text.
    if uppercase_labels := [label for label in labels if label[1].isupper()]:
        labels = uppercase_labels
    offsets = [label.start() for label in labels] + [len(strategy)]
    parts: dict[str, list[str]] = {"avoid": [], "fix": []}
    parts["avoid" if labels else "fix"].append(strategy[: offsets[0]].strip())
    for label, end in zip(labels, offsets[1:], strict=True):
        parts[label[1].lower()].append(strategy[label.end() : end].strip())
    return {name: " ".join(filter(None, texts)) for name, texts in parts.items() if any(texts)}
