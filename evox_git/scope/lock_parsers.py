"""Read the package versions in lock files."""

import json
import os
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from evox_git.errors import InputError
from evox_git.files import decode_user_text, read_file

MAX_LOCK_FILE_SIZE = 64 << 20
# A package's name and version.
type _Pins = Iterator[tuple[str, str]]


def normalize_package_name(name: str) -> str:
    """Return the form of `name` in which `Foo_Bar` and `foo-bar` are equal."""
    return re.sub(r"[-_.]+", "-", name).lower()


def read_lock_file(path: str) -> dict[str, list[str]]:
    """Return the versions in the lock file at `path`, by normalized name, or raise InputError."""
    text = decode_user_text(read_file(path, MAX_LOCK_FILE_SIZE), source=path)
    text = "\n".join(text.splitlines()) if "\r" in text else text
    versions = defaultdict(set)
    try:
        if re.search(r"(?m)^<{7} ", text):
            raise ValueError("it contains an unresolved merge conflict")
        for name, version in _PARSERS.get(os.path.basename(path), _parse_toml)(text):
            versions[normalize_package_name(name)].add(version.strip())
    except ValueError as error:
        cause = str(error).splitlines()[0]
    except LookupError, TypeError, AttributeError, RecursionError:
        cause = "it does not have the structure of a lock file"
    else:
        return {name: sorted(versions[name]) for name in versions}
    raise InputError(f"Cannot parse {path}: {cause}.", "Regenerate it with its package manager.")


def _parse_toml(text: str) -> _Pins:
    """Parse the lock file of uv, Poetry, PDM or Cargo, or a `pylock.toml`."""
    document = tomllib.loads(text)
    for package in document.get("package") or document.get("packages") or ():
        if "version" in package:
            yield package["name"], package["version"]


def _parse_pipfile_lock(text: str) -> _Pins:
    document = json.loads(text)
    for name, package in (document["default"] | document.get("develop", {})).items():
        if "version" in package:
            yield name, package["version"].lstrip("=")


def _parse_requirements(text: str) -> _Pins:
    pattern = r"(?m)^[ \t]*(\w[\w.-]*) *(?:\[[^\]\n]*\])? *===? *(\d[\w.!+]*)(?![\w.*])"
    yield from re.findall(pattern, text)


def _parse_package_lock(text: str) -> _Pins:
    document = json.loads(text)
    if "packages" not in document:
        yield from _walk_dependencies(document)
    for path, package in document.get("packages", {}).items():
        if "node_modules/" in path and "version" in package:
            yield package.get("name") or path.rpartition("node_modules/")[2], package["version"]


def _walk_dependencies(package: dict[str, Any]) -> _Pins:
    """Yield the nested `dependencies` of version 1 of npm's format."""
    for name, dependency in package.get("dependencies", {}).items():
        yield name, dependency["version"]
        yield from _walk_dependencies(dependency)


def _parse_pnpm_lock(text: str) -> _Pins:
    from ruamel.yaml import YAML  # slow to import, and only this format needs it
    from ruamel.yaml.error import YAMLError

    try:
        # Composing is several times faster than loading, and only the keys are needed.
        documents = list(YAML(typ="safe").compose_all(text))
    except YAMLError as error:
        raise ValueError("it is not valid YAML") from error
    for document in documents:
        sections = {key.value: section.value for key, section in document.value}
        for key, _ in sections.get("packages") or ():
            # `name@1.0.0(peer@2.0.0)`. Older formats have `/name@1.0.0` or `/name/1.0.0_peer`.
            if match := re.match(r"/?((?:@[^/]+/)?[^@/]+)[@/](\d[^(_]*)", key.value):
                yield match[1], match[2]


def _parse_go_mod(text: str) -> _Pins:
    if not re.search(r"(?m)^\s*module\b", text):
        raise ValueError("it has no `module` directive")
    text = re.sub(r"//.*", "", text).replace('"', "")
    versions = {}
    for directive in ("require", "replace"):
        for block, line in re.findall(rf"(?m)^\s*{directive}\s*(?:\(([^)]*)\)|(.*))", text):
            for entry in (block or line).splitlines():
                if words := entry.split():
                    versions[words[0]] = words[-1]
    # A replacement by a directory has no version.
    return ((name, version) for name, version in versions.items() if re.match(r"v\d", version))


_PARSERS: dict[str, Callable[[str], _Pins]] = {
    "Pipfile.lock": _parse_pipfile_lock,
    "requirements.txt": _parse_requirements,
    "package-lock.json": _parse_package_lock,
    "npm-shrinkwrap.json": _parse_package_lock,
    "pnpm-lock.yaml": _parse_pnpm_lock,
    "go.mod": _parse_go_mod,
}
