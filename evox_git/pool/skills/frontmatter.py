"""The frontmatter of a Markdown file, read as leniently as agent hosts read it."""

import re
from typing import NamedTuple

from evox_git.errors import InputError
from evox_git.records import yaml_reader
from evox_git.records.base import RecordFields

_FRONTMATTER = re.compile(
    r"---[ \t\r]*\n(.*?)^---[ \t\r]*(?:\n|\Z)",
    re.DOTALL | re.MULTILINE,
)
_FIELD_START = re.compile(r"""^(["']?)(\w[\w.-]*)\1[ \t]*:(?=\s)""", re.MULTILINE | re.ASCII)


class FieldSource(NamedTuple):
    """The `text` of one top-level field, including its key, which starts at `line` of the file."""

    key: str
    line: int
    text: str


class SkillDocument(NamedTuple):
    """A Markdown file. `header` is the text between the `---` lines, with LF line endings."""

    frontmatter: RecordFields
    body: str
    header: str = ""

    def get_line(self, key: str) -> int:
        """Return the line number of the field `key`, or 1 if it is missing."""
        return next((field.line for field in split_fields(self.header) if field.key == key), 1)


def split_frontmatter(text: str) -> SkillDocument:
    """Split `text` into frontmatter and body, without validating the fields."""
    match = _FRONTMATTER.match(text)
    if not match:
        return SkillDocument({}, text)
    header = match[1].replace("\r\n", "\n")
    try:
        # The newline replaces the opening `---`, so that errors have the file's line numbers.
        fields = yaml_reader.parse("\n" + header)
    except InputError:
        sources = split_fields(header)
        if not sources or yaml_reader.parse("\n" + header.partition(sources[0].text)[0]):
            raise
        fields = _parse_separately(sources)
    if not isinstance(fields, dict):
        raise InputError(
            "The frontmatter is not a mapping.", "Write `name:` and `description:`.", line=2
        )
    return SkillDocument(fields, text[match.end() :], header)


def split_fields(header: str) -> list[FieldSource]:
    """Split the YAML text `header` at each line that starts with a key."""
    matches = list(_FIELD_START.finditer(header))
    offsets = [*(match.start() for match in matches), len(header)]
    fields = []
    line = 2 + header.count("\n", 0, offsets[0])
    for match, end in zip(matches, offsets[1:], strict=True):
        fields.append(FieldSource(match[2], line, header[match.start() : end]))
        line += fields[-1].text.count("\n")
    return fields


def _parse_separately(sources: list[FieldSource]) -> RecordFields:
    fields: RecordFields = {}
    for source in sources:
        if source.key in fields:
            raise InputError(
                f"The field `{source.key[:40]}` occurs twice.", "Remove one.", line=source.line
            )
        fields.update(_parse_field(source))
    return fields


def _parse_field(source: FieldSource) -> RecordFields:
    """Parse one field. An unquoted value that is not YAML, such as `a: b`, is literal text."""
    try:
        fields: RecordFields = yaml_reader.parse(source.text)
    except InputError as error:
        first_line, *other_lines = source.text.partition(":")[2].split("\n")
        is_scalar = first_line.strip() or source.key == "description"
        if not is_scalar or any(line[:1] not in ("", " ", "\t", "#") for line in other_lines):
            raise InputError(
                f"The field `{source.key[:40]}` is invalid. {error.cause}",
                error.next_step,
                line=source.line + error.line - 1,
            ) from None
        continuation_lines = [line for line in other_lines if not line.startswith("#")]
        return {source.key: " ".join(" ".join([first_line, *continuation_lines]).split())}
    return fields
