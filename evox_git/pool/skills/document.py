"""Skill names and the SKILL.md format. Fields that only some hosts define are allowed."""

import re

from evox_git.errors import InputError
from evox_git.files import decode_text
from evox_git.pool.layout import slugify
from evox_git.pool.skills.frontmatter import SkillDocument, split_frontmatter
from evox_git.records.base import RecordFields
from evox_git.records.skill import MAX_NAME_LENGTH, NAME_PATTERN

# The fields and the limit of the Agent Skills specification.
STANDARD_FIELDS = frozenset(
    {"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
)
MAX_DESCRIPTION_LENGTH = 1_024

_MANUAL_ONLY_FIELD = "disable-model-invocation"
_CAPABILITY_FIELD = re.compile(r"(?i)allowed.?tools|hook|mcp|permission|shell")
# An `allowed-tools` field, or a command that a host runs when it loads the skill.
_TOOL_GRANT = re.compile(rb"^[\"']?allowed-tools\b.*(?:\n[ \t].*)*|!`.*|^```!.*", re.MULTILINE)


def is_valid_skill_name(name: str) -> bool:
    return len(name) <= MAX_NAME_LENGTH and bool(re.fullmatch(NAME_PATTERN, name))


def validate_skill_name(name: str) -> str:
    """Return `name`, or raise InputError if it is not a valid skill name."""
    if not is_valid_skill_name(name):
        raise InputError(
            f"`{name[:70]}` is not a valid skill name: use 1 to {MAX_NAME_LENGTH} lower-case "
            "letters and digits, separated by single hyphens.",
            f"Try `{slugify(name, MAX_NAME_LENGTH, 'my-skill')}`.",
        )
    if slugify(name, MAX_NAME_LENGTH, "skill") != name:
        raise InputError(f"Windows reserves the name `{name}`.", "Choose another name.")
    return name


def get_declared_name(document: SkillDocument) -> str | None:
    """Return the `name` field, or None if it is missing or only a display name."""
    name = document.frontmatter.get("name")
    return name if isinstance(name, str) and is_valid_skill_name(name) else None


def parse_skill_document(data: bytes, name: str | None = None) -> SkillDocument:
    """Parse and validate `data` as a SKILL.md file, which must declare no name but `name`."""
    document = split_frontmatter(decode_text(data))
    if not document.frontmatter or not data.startswith(b"---"):
        raise InputError(
            "SKILL.md does not start with frontmatter.",
            "Put `name:` and `description:` between two `---` lines at the start of the file.",
        )
    description = document.frontmatter.get("description")
    if not isinstance(description, str) or not description.strip():
        raise InputError(
            "The field `description` is missing, empty or not text.",
            "Describe what the skill does and when to use it, in quotes.",
            line=document.get_line("description"),
        )
    declared_name = get_declared_name(document)
    if name and validate_skill_name(name) != (declared_name or name):
        raise InputError(
            f"SKILL.md declares the name `{declared_name}`, but the skill is `{name}`.",
            "Make the two names the same.",
            line=document.get_line("name"),
        )
    return document


def adds_capabilities(old_data: bytes, new_data: bytes) -> bool:
    """Return whether the Markdown file `new_data` lets an agent do more than `old_data` does.

    That is the case if it grants tools, runs a hook or a command, or is no longer manual-only.
    """
    old_data, new_data = old_data.replace(b"\r\n", b"\n"), new_data.replace(b"\r\n", b"\n")
    if not set(_TOOL_GRANT.findall(new_data)) <= set(_TOOL_GRANT.findall(old_data)):
        return True
    old_fields, new_fields = _read_fields(old_data), _read_fields(new_data)
    if old_fields.get(_MANUAL_ONLY_FIELD) not in (None, new_fields.get(_MANUAL_ONLY_FIELD)):
        return True
    return any(
        _CAPABILITY_FIELD.search(key) and value != old_fields.get(key)
        for key, value in new_fields.items()
    )


def _read_fields(data: bytes) -> RecordFields:
    """Return the frontmatter of `data`. A SKILL.md with invalid frontmatter is never staged."""
    try:
        return split_frontmatter(decode_text(data)).frontmatter
    except InputError:
        return {}
