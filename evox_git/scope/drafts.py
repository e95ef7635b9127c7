"""Normalize the scope fields of a draft, and refuse invalid values by name."""

import re
from typing import Any

from evox_git.errors import InputError
from evox_git.records.base import RecordFields
from evox_git.records.drafts import normalize_field_name
from evox_git.scope.commands import parse_command_trigger
from evox_git.scope.globs import normalize_glob
from evox_git.scope.repositories import normalize_url

_OS_NAMES = {
    "linux": "linux",
    **dict.fromkeys(("macos", "mac", "osx", "darwin"), "macos"),
    **dict.fromkeys(("windows", "win", "win32"), "windows"),
}


def normalize_scope_fields(fields: RecordFields) -> RecordFields:
    """Return `fields` with `applies_to`, `triggers` and `references` in their stored form.

    A repository that is given as a directory stays as it is. See `resolve_repositories`.
    """
    fields = dict(fields)
    if "applies_to" in fields:
        fields["applies_to"] = _normalize_scope(_require_mapping(fields, "applies_to"))
    if "triggers" in fields:
        fields["triggers"] = _normalize_triggers(_require_mapping(fields, "triggers"))
    if "references" in fields:
        fields["references"] = [*map(_normalize_reference, _require_list(fields, "references"))]
    return fields


def parse_package_option(text: str) -> tuple[str, str]:
    """Split `NAME RANGE`, such as `pydantic >=2,<3` or `react@^19`, or raise InputError."""
    match = re.fullmatch(r"(@?[\w./-]+)(?:[\s@]+|(?=[<>=!~^]))(.+)", text.strip())
    if not match:
        raise InputError(
            f"`{text[:80]}` is not a package name followed by a version range.",
            "Write it like 'pydantic >=2,<3'.",
        )
    return match[1], match[2]


def _normalize_scope(scope: RecordFields) -> RecordFields:
    if "repositories" in scope:
        names = [normalize_url(url) or url for url in _require_list(scope, "repositories")]
        scope["repositories"] = list(dict.fromkeys(names))
    if "os" in scope:
        words = re.split(r"\s*,\s*", ",".join(_require_list(scope, "os")))
        scope["os"] = sorted(set(map(_normalize_os_name, words)))
    if "packages" in scope:
        if not isinstance(scope["packages"], dict):
            scope["packages"] = dict(map(parse_package_option, _require_list(scope, "packages")))
        for name, version_range in scope["packages"].items():
            _validate_range(name, version_range)
    return scope


def _normalize_os_name(name: str) -> str:
    if name.lower() not in _OS_NAMES:
        raise InputError(
            f"`{name[:40]}` in `applies_to.os` is not a known operating system.",
            "Use linux, macos or windows.",
        )
    return _OS_NAMES[name.lower()]


def _validate_range(name: str, version_range: object) -> None:
    from evox_git.scope.version_ranges import is_valid_range  # few genes need its libraries

    if not isinstance(version_range, str) or not is_valid_range(version_range[:300]):
        raise InputError(
            f"`{str(version_range)[:80]}` is not a valid version range for `{name[:80]}`.",
            "Use the syntax of pip or npm, such as `>=2,<3` or `^19.1`.",
        )


def _normalize_triggers(triggers: RecordFields) -> RecordFields:
    if "paths" in triggers:
        globs = (glob for text in _require_list(triggers, "paths") for glob in normalize_glob(text))
        triggers["paths"] = list(dict.fromkeys(globs))
    if "commands" in triggers:
        triggers["commands"] = _require_list(triggers, "commands")
        for command in triggers["commands"]:
            if not parse_command_trigger(command):
                raise InputError(
                    f"`{command[:80]}` in `triggers.commands` is not a single command.",
                    "Write a program and its leading arguments, such as `git push --force`.",
                )
    return triggers


def _normalize_reference(path: str) -> str:
    path = path.replace("\\", "/").removeprefix("./")
    if ".." in path.split("/") or re.match(r"/|~/|[A-Za-z]:/", path):
        raise InputError(
            f"`{path[:80]}` in `references` is not inside the repository.",
            "Write its path from the repository's top level.",
        )
    return path


def _require_mapping(fields: RecordFields, name: str) -> RecordFields:
    if not isinstance(fields[name], dict):
        keys = (
            "`paths` or `commands`" if name == "triggers" else "`repositories`, `os` or `packages`"
        )
        raise InputError(f"`{name}` is not a mapping.", f"Put its values under {keys}.")
    return {normalize_field_name(key): value for key, value in fields[name].items()}


def _require_list(fields: RecordFields, name: str) -> list[str]:
    """Return the distinct strings in the field `name`, which can also be a single string."""
    items: list[Any] = fields[name] if isinstance(fields[name], list) else [fields[name]]
    if not all(isinstance(item, str) for item in items):
        raise InputError(f"`{name}` is not a list of strings.", "Write one string for each item.")
    return list(dict.fromkeys(items))
