"""Show an amendment as the difference between two versions of a gene."""

import difflib
from collections.abc import Iterator, Mapping

from evox_git.records.gene import GeneText

_IGNORED_FIELDS = ("supersedes", "provenance")


def diff_genes(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    """Return the lines that differ between the fields `old` and `new`, after `- ` or `+ `."""
    old_lines, new_lines = _list_lines(old), _list_lines(new)
    matcher = difflib.SequenceMatcher(a=old_lines, b=new_lines, autojunk=False)
    lines = []
    for operation, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if operation != "equal":
            lines += [f"- {line}" for line in old_lines[old_start:old_end]]
            lines += [f"+ {line}" for line in new_lines[new_start:new_end]]
    return lines


def _list_lines(fields: Mapping[str, object]) -> list[str]:
    names = [name for name in GeneText.model_fields if name not in _IGNORED_FIELDS]
    return [line for name in names for line in _format_value(name, fields.get(name, ""))]


def _format_value(label: str, value: object) -> Iterator[str]:
    """Yield each line of `value` after its `label`, so that no text can imitate another field."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _format_value(f"{label}.{' '.join(key.split())}", item)
    elif isinstance(value, list):
        for item in value:
            yield from _format_value(label, item)
    else:
        yield from (f"{label}: {line}" for line in str(value).splitlines())
