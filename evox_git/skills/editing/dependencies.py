"""A skill's dependencies: the files that it links to, and the skills that it requires."""

import posixpath
import re
from collections.abc import Collection
from urllib.parse import unquote

from evox_git.pool.skills.digests import SkillFiles, decode_text
from evox_git.pool.skills.document import parse_skill_document
from evox_git.pool.skills.paths import MAIN_FILE

_CODE_SPAN = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.S)
_RELATIVE_LINK = re.compile(r"\]\((?!\.\./|[/~$])([^()\s:#?<>]{1,200})[)#\s]")


def find_unmet_dependencies(files: SkillFiles, enabled_names: Collection[str]) -> set[str]:
    """Return a message for each broken link in `files` and each required skill not enabled."""
    if not files:
        return set()
    messages = set()
    for link in _extract_relative_links(files):
        if not any(f"{path}/".startswith(f"{link}/") for path in files):
            messages.add(f"SKILL.md links to {link}, which the skill does not contain.")
    for name in _list_required_skills(files):
        if name not in enabled_names:
            messages.add(f"SKILL.md requires the skill {name}, which is not enabled.")
    return messages


def _extract_relative_links(files: SkillFiles) -> set[str]:
    prose = _CODE_SPAN.sub("", decode_text(files[MAIN_FILE].data) or "")
    return {posixpath.normpath(unquote(link)) for link in _RELATIVE_LINK.findall(prose)}


def _list_required_skills(files: SkillFiles) -> list[str]:
    metadata = parse_skill_document(files[MAIN_FILE].data).frontmatter.get("metadata")
    if not isinstance(metadata, dict):
        return []
    names = metadata.get("requires")
    return names.replace(",", " ").split() if isinstance(names, str) else []
