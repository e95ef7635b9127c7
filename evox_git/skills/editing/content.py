"""Pure functions that create and modify a skill's text."""

import json
import re

from evox_git.errors import InputError, NotFoundError
from evox_git.pool.skills.digests import SkillFile, SkillFiles, decode_text
from evox_git.pool.skills.document import MAX_DESCRIPTION_LENGTH, STANDARD_FIELDS
from evox_git.pool.skills.frontmatter import SkillDocument, split_fields, split_frontmatter
from evox_git.pool.skills.paths import MAIN_FILE
from evox_git.records import yaml_writer
from evox_git.records.base import RecordFields
from evox_git.records.normalization import normalize_text
from evox_git.skills.catalog.rendering import remove_lesson_list

# Hosts act on these only at the top level.
_HOST_FIELDS = frozenset(
    {
        "agent",
        "argument-hint",
        "arguments",
        "context",
        "disable-model-invocation",
        "disallowed-tools",
        "effort",
        "hooks",
        "model",
        "paths",
        "shell",
        "user-invocable",
        "when_to_use",
    }
)


def rewrite_main_file(
    files: SkillFiles, name: str, description: str | None, content: str | None
) -> SkillFiles:
    """Return `files` with a new SKILL.md for the skill `name`.

    A `description` or `content` of None keeps the current value. `content` may have frontmatter.
    """
    document = split_frontmatter(_normalize_input(files[MAIN_FILE].data.decode()) if files else "")
    body = document.body
    if content is not None:
        new_document = split_frontmatter(remove_lesson_list(_normalize_input(content)).lstrip("\n"))
        body = new_document.body
        document = new_document if new_document.frontmatter else document
    frontmatter = {"name": name, **document.frontmatter}
    if description is not None:
        frontmatter["description"] = _normalize_description(description)
    if not frontmatter.get("description"):
        raise InputError(
            f"Skill {name} has no description.", "Describe what it does and when to use it."
        )
    body = body.strip("\n") if body.strip() else f"# {name}\n\n{frontmatter['description']}"
    return {
        **files,
        MAIN_FILE: SkillFile(_serialize_document(frontmatter, f"\n{body}\n", document)),
    }


def _normalize_description(description: str) -> str:
    description = " ".join(normalize_text(description).split())
    if len(description) > MAX_DESCRIPTION_LENGTH:
        raise InputError(
            f"`description` has {len(description)} characters, over the limit of "
            f"{MAX_DESCRIPTION_LENGTH}.",
            "Shorten it.",
        )
    if "---" in description:
        raise InputError(
            "`description` contains `---`, which some tools read as the end of the frontmatter.",
            "Use another kind of dash.",
        )
    return description


def patch_file(files: SkillFiles, path: str, find: str, replace: str) -> SkillFiles:
    """Return `files` with the single occurrence of `find` in `path` changed to `replace`."""
    text = decode_text(files[path].data) if path in files else None
    if text is None:
        raise NotFoundError(
            f"The skill has no text file {path[:120]}.", "Run `evox skill show` to list its files."
        )
    find, replace = _normalize_input(find), _normalize_input(replace)
    if "\r\n" in text and ("\n" not in find or find not in text):
        find, replace = find.replace("\n", "\r\n"), replace.replace("\n", "\r\n")
    if not find:
        raise InputError("The `find` text is empty.", "Pass a passage from the skill.")
    # The messages omit the value of `find`, which may be a secret that the patch removes.
    first_offset = text.find(find)
    if first_offset < 0:
        raise InputError(
            f"{path} does not contain the `find` text.", "Copy the text from `evox skill show`."
        )
    if text.find(find, first_offset + 1) >= 0:
        raise InputError(
            f"{path} contains the `find` text more than once.",
            "Include more context, so that it matches once.",
        )
    data = text.replace(find, replace).encode(errors="replace")
    return {**files, path: files[path]._replace(data=data)}


def conform_frontmatter(document: str) -> tuple[bytes, list[str]]:
    """Rewrite the frontmatter of `document` as strict YAML, with unknown fields under `metadata`.

    Return the new document and the names of the affected fields.
    """
    original = split_frontmatter(document)
    frontmatter = dict(original.frontmatter)
    metadata = frontmatter.pop("metadata", None) or {}
    if not frontmatter or not isinstance(metadata, dict):
        return document.encode(), []
    metadata = dict(metadata)
    changed_keys = [key for key, value in metadata.items() if not isinstance(value, str)]
    for key in sorted(frontmatter.keys() - STANDARD_FIELDS - _HOST_FIELDS - metadata.keys()):
        metadata[key] = frontmatter.pop(key)
        changed_keys.append(key)
    allowed_tools = frontmatter.get("allowed-tools")
    if isinstance(allowed_tools, list):
        frontmatter["allowed-tools"] = " ".join(map(str, allowed_tools))
    if metadata:
        frontmatter["metadata"] = {
            key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for key, value in metadata.items()
        }
    return _serialize_document(frontmatter, original.body, original), changed_keys


def shorten_to_title(text: str, max_length: int) -> str:
    """Return `text` as one line, cut to `max_length` at a sentence or word boundary."""
    line = " ".join(text.split())
    if len(line) <= max_length:
        return line
    if sentences := re.match(r".*[.!?。](?= )|.*。", line[: max_length + 1]):
        return sentences[0][:max_length]
    return line[: max_length - 3].rsplit(" ", 1)[0] + "..."


def _normalize_input(text: str) -> str:
    """Remove a byte order mark from `text`, and convert CRLF to LF."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _serialize_document(frontmatter: RecordFields, body: str, original: SkillDocument) -> bytes:
    """Return a SKILL.md file. Unchanged fields of `original` that hosts define keep their text.

    The parser reads every scalar as a string, so serializing `true` again would quote it.
    """
    host_texts = {
        field.key: field.text
        for field in split_fields(original.header)
        if field.key in frontmatter
        and frontmatter[field.key] == original.frontmatter.get(field.key)
        and (field.key not in STANDARD_FIELDS or _has_nested_values(frontmatter[field.key]))
    }
    header = yaml_writer.dump(
        {key: frontmatter[key] for key in frontmatter if key not in host_texts}
    )
    header += "".join(host_texts.values()).encode(errors="replace")
    return b"---\n%s---\n%s" % (header, body.encode(errors="replace"))


def _has_nested_values(value: object) -> bool:
    return isinstance(value, dict) and not all(isinstance(item, str) for item in value.values())
