"""Apply a template's changes to a file that has local edits.

`git merge-file` treats edits of adjacent lines as a conflict. Here they are the common case,
because a template's block is surrounded by, and interleaved with, the user's own lines.
"""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

# A file that has fewer of the template's lines is the user's own.
_MIN_RETAINED_FRACTION = 0.25
# The text before the revision in a line that pins evox.
_PIN_PREFIX = re.compile(r"\s*rev:|.*evox.*@")


class _Edit(NamedTuple):
    """Replace the base's lines from `start` up to `end` with `lines`."""

    start: int
    end: int
    lines: tuple[str, ...]


class TextMerge(NamedTuple):
    """The merged `lines`, and the template's changes that local edits override, as diff lines."""

    lines: list[str]
    conflicts: list[str]


def is_derived_from(base: list[str], local: list[str]) -> bool:
    """Return whether the file `local` still contains a substantial part of the template `base`."""
    base_lines = {line.strip() for line in base} - {""}
    retained_lines = base_lines & {line.strip() for line in local}
    return len(retained_lines) >= _MIN_RETAINED_FRACTION * len(base_lines)


def merge_lines(base: list[str], local: list[str], new: list[str]) -> TextMerge:
    """Apply the changes from `base` to `new` to `local`. Where both change a line, `local` wins."""
    template_edits = _list_edits(base, new)
    local_edits = [
        edit
        for edit in _list_edits(base, local)
        if edit not in template_edits
        and not (_changes_only_pin(base, edit) and _overlaps_any(edit, template_edits))
    ]
    applied_edits = []
    conflicts = []
    for edit in template_edits:
        if _overlaps_any(edit, local_edits):
            conflicts += [f"-{line}" for line in base[edit.start : edit.end]]
            conflicts += [f"+{line}" for line in edit.lines]
        else:
            applied_edits.append(edit)

    lines: list[str] = []
    position = 0
    for edit in sorted(applied_edits + local_edits, key=lambda edit: (edit.start, edit.end)):
        lines += [*base[position : edit.start], *edit.lines]
        position = edit.end
    return TextMerge(lines + base[position:], conflicts)


def _list_edits(base: list[str], edited: list[str]) -> list[_Edit]:
    edits = []
    matcher = SequenceMatcher(None, base, edited, autojunk=False)
    for operation, start, end, edited_start, edited_end in matcher.get_opcodes():
        lines = tuple(edited[edited_start:edited_end])
        if operation == "equal":
            continue
        if end - start == len(lines):
            edits += [_Edit(index, index + 1, (line,)) for index, line in enumerate(lines, start)]
        else:
            edits.append(_Edit(start, end, lines))
    return edits


def _overlaps_any(edit: _Edit, others: list[_Edit]) -> bool:
    return any(edit.start < other.end and other.start < edit.end for other in others)


def _changes_only_pin(base: list[str], edit: _Edit) -> bool:
    """Return whether `edit` only changes evox's revision, which an upgrade sets again."""
    if (edit.end - edit.start, len(edit.lines)) != (1, 1):
        return False
    prefix = _PIN_PREFIX.match(base[edit.start])
    return prefix is not None and edit.lines[0].startswith(prefix[0])
