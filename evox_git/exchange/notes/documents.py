"""Read a Markdown file according to its kind: a rule file, a memory note, a solution or a page."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from evox_git.exchange.notes.blocks import Role, parse_blocks
from evox_git.exchange.notes.errors import find_errors, find_quoted_errors
from evox_git.exchange.notes.markdown import clean_title, format_blocks, read_markdown
from evox_git.exchange.notes.note import Entry, Note, Omission
from evox_git.exchange.notes.sections import group_sections
from evox_git.text.error_text import is_error_output

type FrontMatter = dict[str, list[str]]

# Claude Code, Cursor and Copilot, respectively.
_GLOB_KEYS = ("paths", "globs", "applyto")
_UNIVERSAL_GLOBS = ("*", "**", "**/*", "**/*.*")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)?---[ \t]*(?:\n|\Z)", re.S)
_MEMORY_TYPES = ("user", "feedback", "project", "reference")
# A comma outside braces.
_GLOB_SEPARATOR = re.compile(r",(?![^{]{0,200}\})")


def read_document(path: Path, text: str) -> Iterator[Entry]:
    """Yield the entries of the Markdown file `path`, whose content is `text`."""
    path = Path(os.path.abspath(path))  # the name of its directory can determine its kind
    entries = _read_entries(path, text)
    if path.stem.lower().endswith(".local"):  # such as CLAUDE.local.md
        return (
            replace(item, is_personal=True) if isinstance(item, Note) else item for item in entries
        )
    return entries


def _read_entries(path: Path, text: str) -> Iterator[Entry]:
    lines = re.split(r"\r\n?|\n", text.replace("\N{NO-BREAK SPACE}", " "))
    front_matter, body = _split_front_matter("\n".join(line.rstrip() for line in lines))
    if globs := _list_globs(front_matter):
        return _read_rule(path, front_matter, body, globs)
    if "problem_type" in front_matter:
        return iter([_read_solution(path, front_matter, body)])
    if _is_memory_note(path, front_matter):
        return iter([_read_memory_note(path, front_matter, body)])
    return read_markdown(
        body, f"{path.parent.name} {path.stem} {_get_value(front_matter, 'title')}"
    )


def _is_memory_note(path: Path, front_matter: FrontMatter) -> bool:
    """Return whether `path` is an agent's memory, and not a page about memory."""
    has_memory_type = _get_value(front_matter, "type").lower() in _MEMORY_TYPES
    if path.parent.name.lower() == "memory":
        return has_memory_type or ".claude" in path.parts or path.name.upper() == "MEMORY.MD"
    return "originsessionid" in front_matter or (has_memory_type and "name" in front_matter)


def _split_front_matter(text: str) -> tuple[FrontMatter, str]:
    """Return the values by lower-case key, and `text` with blank lines in their place.

    This reads by line, because hosts accept front matter that is not valid YAML, such as
    `globs: **/*.ts`. Nested keys are flattened.
    """
    if not (match := _FRONT_MATTER.match(text)):
        return {}, text
    front_matter: FrontMatter = {}
    values: list[str] = []
    for line in (match[1] or "").splitlines():
        if field := re.fullmatch(r"\s*([A-Za-z_]+)\s*:(\s.*|[\"'*\[].*)?", line):
            values = front_matter[field[1].lower()] = []
            line = field[2] or ""
        value = line.strip().removeprefix("- ").strip()
        if value and value not in (">", "|", ">-", "|-") and not value.startswith("#"):
            values.append(value)
    return front_matter, "\n" * match[0].count("\n") + text[match.end() :]


def _unquote(value: str) -> str:
    value = value.strip()
    is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return value[1:-1].replace('\\"', '"') if is_quoted else value


def _get_value(front_matter: FrontMatter, key: str) -> str:
    return _unquote(" ".join(front_matter.get(key, ())))


def _list_globs(front_matter: FrontMatter) -> tuple[str, ...]:
    """Return the globs of a rule that applies to some files only."""
    if _get_value(front_matter, "alwaysapply").lower() == "true":
        return ()
    globs: list[str] = []
    for key in _GLOB_KEYS:
        for value in front_matter.get(key, ()):
            is_list = value.startswith("[") and value.endswith("]")
            items = _GLOB_SEPARATOR.split(value[1:-1] if is_list else value)
            globs += filter(None, (item.strip(" \"'") for item in items))
    return () if any(glob in _UNIVERSAL_GLOBS for glob in globs) else tuple(globs)


def _find_first_line(body: str) -> int:
    return len(body) - len(body.lstrip("\n")) + 1


def _find_title(path: Path, front_matter: FrontMatter, body: str, *keys: str) -> str:
    """Return the first of `keys` that has a value, the first heading, or the file's name."""
    heading = re.search(r"(?m)^#+ +(.+)", body)
    candidates = [_get_value(front_matter, key) for key in keys]
    candidates += [heading[1] if heading else "", path.stem]
    return clean_title(next(filter(None, candidates)))


def _read_rule(
    path: Path, front_matter: FrontMatter, body: str, globs: tuple[str, ...]
) -> Iterator[Entry]:
    """Yield the rule as one note, so that a matching file triggers one gene."""
    title = _find_title(path, front_matter, body, "description", "name")
    if body.strip():
        yield Note(_find_first_line(body), "rule", title, body.strip(), globs=globs)
    else:
        yield Omission(1, title, "the rule has no text")


def _read_solution(path: Path, front_matter: FrontMatter, body: str) -> Entry:
    """Convert a compound-engineering page, which describes one problem."""
    title = _find_title(path, front_matter, body, "title")
    if _get_value(front_matter, "status") == "stale":
        return Omission(1, title, "it is marked as stale")
    sections = group_sections(parse_blocks(body), title)

    def format_parts(role: Role) -> str:
        return format_blocks(block for section in sections for block in section.parts[role])

    symptoms = [_unquote(symptom) for symptom in front_matter.get("symptoms", ())]
    errors = [symptom for symptom in symptoms if is_error_output(symptom)]
    errors += (error for symptom in symptoms for error in find_quoted_errors(symptom))
    for section in sections:
        errors += find_errors(
            section.parts[Role.PROBLEM] + section.parts[Role.ERROR], bool(symptoms)
        )
    note = Note(_find_first_line(body), "solution", title, format_parts(Role.FIX) or body.strip())
    context = "\n".join([*symptoms, *map(_unquote, front_matter.get("applies_when", ()))])
    return replace(note, errors=tuple(errors), avoid=format_parts(Role.AVOID), context=context)


def _read_memory_note(path: Path, front_matter: FrontMatter, body: str) -> Entry:
    title = _find_title(path, front_matter, body, "description", "name")
    if path.name.upper() == "MEMORY.MD":
        return Omission(1, title, "it is the index of the memory notes")
    if _get_value(front_matter, "type").lower() == "user":
        return Omission(1, path.stem, "it describes the user")
    errors = tuple(find_errors(parse_blocks(body), is_problem=False))
    return Note(_find_first_line(body), "memory", title, body.strip(), errors, is_personal=True)
