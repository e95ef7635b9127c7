"""Reading of a skill from a directory or file outside the pools."""

import codecs
import re
import stat
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from evox_git.errors import EvoxError, InputError
from evox_git.files import decode_user_text
from evox_git.pool.layout import slugify
from evox_git.pool.skills.content import MAX_FILES, MAX_PATH_LENGTH, read_skill_files
from evox_git.pool.skills.digests import SkillFiles, decode_text
from evox_git.pool.skills.document import (
    get_declared_name,
    parse_skill_document,
    validate_skill_name,
)
from evox_git.pool.skills.paths import LESSONS_DIRECTORY, MAIN_FILE, is_ignored_path
from evox_git.pool.sources import FileInfo
from evox_git.records.skill import MAX_NAME_LENGTH
from evox_git.skills.catalog.rendering import remove_lesson_list
from evox_git.skills.editing.content import conform_frontmatter
from evox_git.skills.editing.sources import (
    EXCLUDED_NAME,
    SkillSource,
    find_skill_paths,
    is_main_file,
    open_source,
)
from evox_git.skills.sync.marker import MARKER_FILE, read_marker

_RENDERED_LESSON_PATH = re.compile(r"lessons/[a-z0-9-]+-[0-9a-f]{12}\.md")
_LESSONS_REFERENCE = re.compile(r"(?<![\w/-])(?:\./)?lessons/")
_RELOCATED_LESSONS_PREFIX = f"references/{LESSONS_DIRECTORY}/"
# pi-skill-evolution disables a skill by giving its directory this prefix.
_DISABLED_PREFIX = ".disabled-"


class ImportedSkill(NamedTuple):
    source_path: str
    name: str
    files: SkillFiles
    warnings: list[str]
    base_digest: str | None  # For an installed copy, the skill's digest when it was installed.
    source: str
    revision: str
    is_disabled: bool
    is_in_collection: bool = False


class SkippedSkill(NamedTuple):
    """The skill at `path`, which `error` has prevented from being added."""

    path: str
    error: EvoxError


class ImportedSources(NamedTuple):
    skills: list[ImportedSkill]
    skipped_skills: list[SkippedSkill]
    is_collection: bool  # False if the only source is itself a skill.


def read_sources(arguments: Sequence[str], cwd: str | None, conform: bool) -> ImportedSources:
    """Read every skill in the sources `arguments`. An invalid skill does not affect the others."""
    skills, skipped_skills = [], []
    is_collection = len(arguments) != 1
    for argument in arguments:
        with open_source(argument, cwd) as source:
            paths = find_skill_paths(source)
            is_collection = is_collection or paths != [source.path]
            for path in paths:
                try:
                    skill = read_external_skill(source, path, conform)
                except InputError as error:
                    skipped_skills.append(SkippedSkill(source.format_path(path), error))
                else:
                    skills.append(skill._replace(is_in_collection=is_collection))
    return ImportedSources(skills, skipped_skills, is_collection)


def read_external_skill(source: SkillSource, path: Path, conform: bool = False) -> ImportedSkill:
    """Read the skill at `path` in `source`: a directory, its SKILL.md, or one Markdown file.

    With `conform`, rewrite the frontmatter as strict YAML, with unknown fields under `metadata`.
    """
    is_standalone = path.is_file() and not is_main_file(path.name)
    directory = path if path.is_dir() else path.parent
    warnings: list[str] = []
    if is_standalone:
        entries = [FileInfo(MAIN_FILE, str(path), path.stat().st_size)]
    else:
        entries = _list_files(source, directory, warnings)
    relocated_entries = [_relocate_lesson(entry) for entry in entries]
    files = read_skill_files(relocated_entries, "", lambda entry: Path(entry.version).read_bytes())
    if MAIN_FILE not in files:
        raise InputError(f"{directory / MAIN_FILE} is not a file.", "Replace it with a file.")

    try:
        data = _convert_main_file(files[MAIN_FILE].data, relocated_entries != entries, warnings)
        if conform:
            data, changed_keys = conform_frontmatter(data.decode())
            warnings += [
                f"Field `{key}` is now a string under `metadata`; hosts may ignore it."
                for key in changed_keys
            ]
        document = parse_skill_document(data)
    except InputError as error:
        file_path = source.format_path(path if is_standalone else directory / MAIN_FILE)
        raise InputError(f"{file_path}:{error.line}: {error.cause}", error.next_step) from None
    files[MAIN_FILE] = files[MAIN_FILE]._replace(data=data)

    file_name = path.stem if is_standalone else directory.name
    default_name = slugify(file_name.removeprefix(_DISABLED_PREFIX), MAX_NAME_LENGTH, "skill")
    marker = None if is_standalone else read_marker(str(directory))
    return ImportedSkill(
        source_path=source.format_path(path),
        name=validate_skill_name(get_declared_name(document) or default_name),
        files=files,
        warnings=warnings,
        base_digest=marker.get("sealed") if marker else None,
        source=source.label,
        revision=source.revision,
        is_disabled=file_name.startswith(_DISABLED_PREFIX),
    )


def _convert_main_file(data: bytes, has_moved_lessons: bool, warnings: list[str]) -> bytes:
    """Return `data` as UTF-8 that starts with its frontmatter, without a generated lesson list."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or decode_text(data) is None:
        text = decode_user_text(data, MAIN_FILE)
    else:
        text = data.decode("utf-8-sig")  # Unlike `decode_user_text`, this keeps CRLF.
    text = remove_lesson_list(text.lstrip("\r\n"))
    if has_moved_lessons:
        text = _LESSONS_REFERENCE.sub(_RELOCATED_LESSONS_PREFIX, text)
        warnings.append(
            f"Moved {LESSONS_DIRECTORY}/ to {_RELOCATED_LESSONS_PREFIX}, because it is reserved "
            "for lessons that passed a trial."
        )
    return text.encode()


def _list_files(source: SkillSource, directory: Path, warnings: list[str]) -> list[FileInfo]:
    """List the skill's files. The `version` of each is the path from which to read it."""
    link_roots = [source.root.resolve(), directory.resolve()]
    # A lesson that `sync` wrote is dropped, because only a trial may add a lesson.
    entries = (
        entry
        for entry in _walk_directory(directory, "", link_roots, warnings)
        if not _RENDERED_LESSON_PATH.fullmatch(entry.path)
    )
    # One file over the limit is enough for `read_skill_files` to reject the skill.
    return list(islice(entries, MAX_FILES + 1))


def _walk_directory(
    directory: Path, prefix: str, link_roots: list[Path], warnings: list[str]
) -> Iterator[FileInfo]:
    """Yield the files under `directory`. Follow a symbolic link if it stays in `link_roots`."""
    for entry in sorted(directory.iterdir()):
        path = prefix + unicodedata.normalize("NFC", entry.name)
        if is_ignored_path(path) or path == MARKER_FILE:
            continue
        if EXCLUDED_NAME.fullmatch(entry.name):
            warnings.append(f"Skipped {path}.")
            continue
        status = entry.stat(follow_symlinks=_can_follow(entry, link_roots))
        if stat.S_ISDIR(status.st_mode) and len(path) <= MAX_PATH_LENGTH:
            yield from _walk_directory(entry, f"{path}/", link_roots, warnings)
        else:
            yield FileInfo(
                path=MAIN_FILE if is_main_file(path) else path,
                version=str(entry),
                size=status.st_size,
                is_regular=stat.S_ISREG(status.st_mode),
                is_executable=bool(status.st_mode & stat.S_IXUSR),
            )


def _can_follow(path: Path, link_roots: list[Path]) -> bool:
    """Return whether `path` links to a visible file or directory in `link_roots`, not a parent."""
    if not path.is_symlink() or not path.exists():
        return False
    target = path.resolve()
    return not path.parent.resolve().is_relative_to(target) and any(
        target.is_relative_to(root)
        and not any(part.startswith(".") for part in target.relative_to(root).parts)
        for root in link_roots
    )


def _relocate_lesson(entry: FileInfo) -> FileInfo:
    """Move `entry` out of the reserved lessons directory, if it is there."""
    directory, separator, relative_path = entry.path.partition("/")
    if separator and directory.lower() == LESSONS_DIRECTORY:
        return entry._replace(path=_RELOCATED_LESSONS_PREFIX + relative_path)
    return entry
