"""Rendering of a skill for hosts: its own files, plus its lessons and a list of them."""

import os
import re
from collections.abc import Collection, Sequence

from evox_git.pool import layout
from evox_git.pool.skills.candidates import CandidateDiff
from evox_git.pool.skills.digests import SkillFile, SkillFiles
from evox_git.pool.skills.paths import LESSONS_DIRECTORY, MAIN_FILE
from evox_git.pool.skills.validation import Skill

MAX_SLUG_LENGTH = 40

# Signed plans contain digests of rendered skills, so this text must not change.
_LESSON_LIST_HEADER = (
    "\n## Lessons\n\n"
    "Each was tested on this skill. Before you act, read those that bear on your task.\n\n"
)
_LESSON_LIST_ITEM = re.compile(r"^.*\(lessons/[a-z0-9-]+-[0-9a-f]{12}\.md\)\)[ \t\r]*$\n?", re.M)


def render_skill(skill: Skill) -> SkillFiles:
    """Return the files to install for `skill`, or no files if it is not sealed."""
    if not skill.is_sealed:
        return {}
    return _render_files(skill.files, [lesson.diff for lesson in skill.lessons])


def render_with_candidate(skill: Skill, diff: CandidateDiff) -> SkillFiles:
    """Return what `render_skill(skill)` would return after the candidate `diff` is promoted."""
    lessons = [lesson.diff for lesson in skill.lessons]
    match diff.signed.record.kind:
        case "disabling":
            return {}
        case "lesson":
            return _render_files(skill.files, [*lessons, diff])
        case _:
            return _render_files(diff.apply_to(skill.files), lessons)


def get_lesson_slug(lesson: CandidateDiff) -> str:
    """Return the part of the file name of `lesson` that precedes its id."""
    return layout.slugify(lesson.signed.record.title, MAX_SLUG_LENGTH, "lesson")


def remove_lesson_list(document: str) -> str:
    """Remove the generated lesson list from `document`, which may be an installed SKILL.md.

    If the list were stored as part of the skill, its lessons could not be withdrawn.
    """
    header_pattern = r"\r?\n".join(map(re.escape, _LESSON_LIST_HEADER.rstrip().split("\n")))
    header_pattern += r"(?:\r?\n){0,2}"
    return re.sub(header_pattern, "", _LESSON_LIST_ITEM.sub("", document))


def remove_lesson_items(document: str, paths: Collection[str]) -> str:
    """Remove the items that link to the lesson files `paths` from the list in `document`."""

    def filter_item(item: re.Match[str]) -> str:
        return "" if any(f"({path})" in item[0] for path in paths) else item[0]

    return _LESSON_LIST_ITEM.sub(filter_item, document)


def _render_files(files: SkillFiles, lessons: Sequence[CandidateDiff]) -> SkillFiles:
    if not files:
        return {}
    rendered_files = {path: _convert_batch_file(path, file) for path, file in files.items()}
    list_items = []
    for lesson in lessons:
        record = lesson.signed.record
        path = f"{LESSONS_DIRECTORY}/{get_lesson_slug(lesson)}-{lesson.signed.id[:12]}.md"
        heading = "" if record.title in record.text else f"# {record.title}\n\n"
        rendered_files[path] = SkillFile(f"{heading}{record.text}\n".encode())
        list_items.append(f"- {record.title} ([lesson]({path}))\n")
    if list_items:
        lesson_list = _LESSON_LIST_HEADER + "".join(list_items)
        rendered_files[MAIN_FILE] = SkillFile(files[MAIN_FILE].data + lesson_list.encode())
    return rendered_files


def _convert_batch_file(path: str, file: SkillFile) -> SkillFile:
    """On Windows, give a batch file CRLF line endings, without which cmd.exe misreads labels."""
    if os.name != "nt" or not path.lower().endswith((".bat", ".cmd")) or b"\r" in file.data:
        return file
    return file._replace(data=file.data.replace(b"\n", b"\r\n"))
