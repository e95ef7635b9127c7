"""Read gene drafts, derive their missing fields, and write draft files."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from evox_git import gates
from evox_git.errors import GuardError, InputError
from evox_git.files import decode_user_text, read_file
from evox_git.pool import layout
from evox_git.records import yaml_writer
from evox_git.records.base import RecordFields
from evox_git.records.drafts import (
    ERROR_LIST_FIELDS,
    MAX_DRAFT_FILE_SIZE,
    Draft,
    normalize_draft,
    read_drafts,
)
from evox_git.records.gene import MAX_ERROR_LENGTH
from evox_git.records.normalization import normalize_text
from evox_git.scope.drafts import normalize_scope_fields
from evox_git.text.derivation import derive_fields, derive_signals, join_advice

MAX_INPUT_ERROR_LENGTH = 16 << 20
_MAX_STORED_ERROR_LENGTH = MAX_ERROR_LENGTH // 2
_MAX_SLUG_LENGTH = 40
_TRUE_VALUES = ("true", "yes", "on", "1")
_FALSE_VALUES = ("false", "no", "off", "0")
_SIGNING_FIELDS = ("kind", "format", "created", "signer", "signature")


def read_draft_files(paths: Iterable[str]) -> Iterator[tuple[str, Draft]]:
    """Yield each draft in `paths` with its path.

    An unreadable file yields one draft, whose content is the InputError.
    """
    for path in paths:
        try:
            drafts = parse_gene_drafts(path, decode_user_text(read_file(path, MAX_DRAFT_FILE_SIZE)))
        except InputError as error:
            drafts = [Draft(error.line, error, {})]
        for draft in drafts:
            yield path, draft


def parse_gene_drafts(name: str, text: str) -> list[Draft]:
    """Parse `text`, the content of the file `name`. Raise InputError if it has no drafts."""
    drafts = read_drafts(name, text)
    if not drafts:
        raise InputError("The input contains no gene.", "Create one with `evox draft --error`.")
    return drafts


def pop_shareable(fields: RecordFields) -> bool | None:
    """Remove `shareable`, which is stored as a ledger entry, from `fields` and return its value."""
    value = str(fields.pop("shareable", "")).lower()
    if not value:
        return None
    if value not in _TRUE_VALUES + _FALSE_VALUES:
        raise InputError("`shareable` is not a boolean.", "Set it to `true` or `false`.")
    return value in _TRUE_VALUES


def is_signed(content: Any) -> bool:
    """Return whether a draft's `content` has a signature, valid or not."""
    return isinstance(content, dict) and bool(content.get("signature"))


def extract_unsigned_fields(content: Any) -> RecordFields:
    """Return the normalized fields of a draft's `content`, without those that signing adds."""
    fields = normalize_draft(content)
    return {name: value for name, value in fields.items() if name not in _SIGNING_FIELDS}


def override_fields(base: RecordFields, changes: RecordFields) -> RecordFields:
    """Return `base` with `changes`. In `applies_to` and `triggers`, only the given keys change."""
    fields = base | changes
    for name in ("applies_to", "triggers"):
        if isinstance(base.get(name), dict) and isinstance(changes.get(name), dict):
            fields[name] = base[name] | changes[name]
    return fields


def complete_fields(fields: RecordFields, terms: gates.PolicyTerms) -> RecordFields:
    """Return a copy of `fields` with sanitized errors, a valid scope and derived defaults.

    Secrets and the policy's `terms` are masked in each error, and a long error is truncated.
    """
    fields = normalize_scope_fields(fields)
    for name in ERROR_LIST_FIELDS:
        errors = fields.get(name)
        if isinstance(errors, list) and all(isinstance(item, str) for item in errors):
            fields[name] = sanitize_errors(errors, terms)
    error = fields.get("error")
    if isinstance(error, str):
        fields["error"] = _sanitize_error(error, terms)
        for name, value in derive_fields(fields["error"], join_advice(fields))._asdict().items():
            if value:
                fields.setdefault(name, value)
    summary = fields.get("summary")
    if "signals" not in fields and isinstance(summary, str):
        signals = derive_signals(summary)
        if signals:
            fields["signals"] = signals
    return fields


def sanitize_errors(errors: Iterable[str], terms: gates.PolicyTerms) -> list[str]:
    """Return the distinct, non-empty `errors`, normalized, masked and truncated."""
    sanitized = (_sanitize_error(normalize_text(error), terms) for error in errors)
    return list(dict.fromkeys(filter(None, sanitized)))


def _sanitize_error(error: str, terms: gates.PolicyTerms) -> str:
    if len(error) > MAX_INPUT_ERROR_LENGTH:
        raise InputError(
            f"`error` exceeds the limit of {MAX_INPUT_ERROR_LENGTH:,} characters.",
            "Pass only the failing part of the output.",
        )
    return _truncate_middle(gates.mask_leaks(error, terms))


def _truncate_middle(error: str) -> str:
    """Keep both ends of `error`: compilers print the cause first, and interpreters last."""
    if len(error) <= _MAX_STORED_ERROR_LENGTH:
        return error
    head = error[: _MAX_STORED_ERROR_LENGTH // 4]
    tail = error[-_MAX_STORED_ERROR_LENGTH // 2 :]
    # Cut at line boundaries, if there are any.
    head = head.rpartition("\n")[0] or head
    tail = tail.partition("\n")[2] or tail
    return f"{head.rstrip()}\n[...]\n{tail}"


def build_draft_fields(content: RecordFields) -> RecordFields:
    """Complete `content`, which must have an `error`, and add placeholders for missing text."""
    fields = complete_fields(normalize_draft(content), gates.PolicyTerms())
    if "error" not in fields:
        raise InputError("`error` is empty.", "Pass the output of the failing command.")
    fields = {"summary": "<fill in: the pitfall, in one line>", **fields}
    fields.setdefault("avoid", "<fill in: what not to do>")
    fields.setdefault("fix", "<fill in: the exact command, setting or code that works>")
    return fields


def write_draft_file(fields: RecordFields, directory: Path, file_name: str | None) -> Path:
    """Write `fields` to a new file in `directory`, and return its path.

    `file_name` defaults to an unused name derived from the summary.
    """
    path = directory / file_name if file_name else _find_unused_path(directory, fields["summary"])
    try:
        with path.open("xb") as file:
            file.write(yaml_writer.dump(fields))
    except FileExistsError:
        raise GuardError(f"{path} already exists.", "Pass another path to --out.") from None
    return path


def _find_unused_path(directory: Path, summary: str) -> Path:
    slug = layout.slugify(summary, _MAX_SLUG_LENGTH, "gene")
    path = directory / f"draft-{slug}.yaml"
    suffix = 1
    while path.exists():
        suffix += 1
        path = directory / f"draft-{slug}-{suffix}.yaml"
    return path
