"""Fill in a gene's scope from the project in which it is deposited.

A scope that is too narrow hides a valid fix, so each rule needs evidence in the gene's text that
the project confirms.
"""

import os
import posixpath
import re
from functools import cached_property

from evox_git.errors import InputError
from evox_git.git.repository import Repository
from evox_git.records.base import RecordFields
from evox_git.scope.packages import LOCK_FILES
from evox_git.scope.project import Project, get_os_name
from evox_git.scope.repositories import is_opaque, normalize_url

_MAX_REFERENCES = 20
_PATH_PATTERN = r"[\w@.+/\\-]*[\w+]"
# Any project can have these files, so a fix that names one is not about this project.
_CONVENTIONAL_FILE_PATTERN = (
    r"(?i)(?:\.[^/]*|\.(?:cargo|vscode|devcontainer)/[^/]+|(?:tests?/)?conftest\.py"
    r"|src/(?:main|lib)\.rs|(?:make|docker|gem|pip|just|proc|rake)file(?:\.lock)?"
    r"|(?:readme|license|changelog|contributing|agents|claude)(?:\.\w+)?|[\w.-]+\.config\.\w+"
    r"|(?:package|composer|[jt]sconfig[\w.]*)\.json|(?:pyproject|cargo|ruff|uv)\.toml"
    r"|setup\.(?:py|cfg)|(?:tox|pytest|mypy)\.ini|(?:requirements[\w-]*|cmakelists)\.txt|go\.sum"
    r"|yarn\.lock|pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|gradle\.properties|manage\.py"
    r"|(?:docker-)?compose\.ya?ml|pnpm-workspace\.yaml|manifest\.in|__init__\.py|build\.rs)"
)
_OS_COMMAND_PATTERNS = {
    "macos": r"\b(?:brew (?:install|link|upgrade|reinstall)|xcode-select|xcrun|launchctl)\b",
    "windows": r"(?i)\b(?:(?:choco|winget|scoop) install|set-executionpolicy|setx|chcp)\b",
    "linux": r"\b(?:(?:apt|apt-get|dnf|yum|zypper) install|pacman -S|systemctl)\b",
}
# The command may run on another machine than the agent.
_REMOTE_SYSTEM_PATTERN = r"(?i)docker|container|\b(?:image|ci|workflow|runner|server|wsl|ssh)\b"
# After such a fix, the locked version is no longer the one that has the pitfall.
_VERSION_CHANGE_PATTERN = r"(?i)\b(?:(?:up|down)grade|update|bump|pin|install|add|get)\b"


def resolve_repositories(fields: RecordFields, project: Project) -> RecordFields:
    """Return `fields` with each directory in `applies_to.repositories` replaced by identifiers."""
    scope = fields.get("applies_to", {})
    if "repositories" not in scope:
        return fields
    identifiers: list[str] = []
    for value in scope["repositories"]:
        if is_opaque(value):
            identifiers.append(value)
        elif not normalize_url(value):
            identifiers += _identify_directory(value, project)
        elif project.identity and project.has_identifier([value]):
            # The first commit makes forks agree too.
            roots = [item for item in project.identity.opaque_ids if item.startswith("root-")]
            identifiers += [value, *roots]
        else:
            identifiers.append(value)
    return {**fields, "applies_to": {**scope, "repositories": list(dict.fromkeys(identifiers))}}


def _identify_directory(path: str, project: Project) -> list[str]:
    directory = os.path.join(project.directory, os.path.expanduser(path))
    identity = Project(directory).identity if os.path.isdir(directory) else None
    if not identity or not identity.opaque_ids:
        raise InputError(
            f"`{path[:80]}` in `applies_to.repositories` is neither a URL nor a git repository "
            "with a commit or a remote.",
            "Give the repository's URL, or `.` inside its checkout.",
        )
    return identity.opaque_ids


class ScopeDeriver:
    """Derives scope fields in `project`. If not `reads_files`, it derives no `references`."""

    def __init__(self, project: Project, reads_files: bool) -> None:
        self._project = project
        self._reads_files = reads_files

    def add_scope(self, fields: RecordFields) -> RecordFields:
        """Return `fields` with the conditions and `references` that its author has omitted."""
        if not all(isinstance(fields.get(name, ""), str) for name in ("summary", "avoid", "fix")):
            return fields  # The model reports it.
        derived = {"os": _derive_os_names(fields), "packages": self._derive_packages(fields)}
        if scope := {name: value for name, value in derived.items() if value}:
            fields = {**fields, "applies_to": scope | fields.get("applies_to", {})}
        return self.add_references(fields)

    def add_references(self, fields: RecordFields) -> RecordFields:
        """Return `fields` with `references`, and restricted to the repository if there are any."""
        scope = fields.get("applies_to", {})
        if "repositories" in scope and not self._project.has_identifier(scope["repositories"]):
            return fields
        references = fields.get("references") or self.find_references(fields.get("fix", ""))
        identity = self._project.identity if references else None
        if not identity or not identity.opaque_ids:
            return fields
        scope = {"repositories": identity.opaque_ids, **scope}
        return {**fields, "applies_to": scope, "references": references}

    def update_references(self, fields: RecordFields, original: RecordFields) -> RecordFields:
        """Return `fields`, whose fix differs from that in `original`, with current `references`."""
        references, fix = fields.get("references", []), fields.get("fix")
        if references != original.get("references", []) or not isinstance(fix, str):
            return fields  # The author has set them.
        fields = {name: value for name, value in fields.items() if name != "references"}
        fields = self.add_references(fields)
        # Outside the repository, or while a file is missing, only the text shows what is named.
        words = {word.removeprefix("./") for word in re.findall(_PATH_PATTERN, fix)}
        references = [*fields.get("references", ()), *filter(words.__contains__, references)]
        return {**fields, "references": list(dict.fromkeys(references))} if references else fields

    def find_references(self, fix: str) -> list[str]:
        """Return the tracked, project-specific files that `fix` names, from the top level."""
        top_level = self._project.top_level
        if not top_level or not self._reads_files:
            return []
        subdirectory = os.path.relpath(self._project.directory, top_level).replace(os.sep, "/")
        references = []
        for word in re.findall(_PATH_PATTERN, fix):
            word = word.replace("\\", "/")
            is_conventional = re.fullmatch(_CONVENTIONAL_FILE_PATTERN, word.removeprefix("./"))
            if is_conventional or word in LOCK_FILES or not ("/" in word or "." in word):
                continue
            for path in map(posixpath.normpath, (f"{subdirectory}/{word}", word)):
                if os.path.isfile(f"{top_level}/{path}") and path in self._tracked_paths:
                    references.append(path)
                    break
        return list(dict.fromkeys(references))[:_MAX_REFERENCES]

    @cached_property
    def _tracked_paths(self) -> set[str]:
        repository = Repository(self._project.top_level or "", offline=True)
        return set((repository.try_query("ls-files", "-z") or "").split("\0"))

    def _derive_packages(self, fields: RecordFields) -> dict[str, str]:
        """Return the locked major version of each package that the summary names with it."""
        mentions = re.findall(r"(@?[A-Za-z][\w./-]*) v?([1-9]\d?)\b", fields.get("summary", ""))
        if not mentions or re.search(_VERSION_CHANGE_PATTERN, fields.get("fix", "")):
            return {}
        packages = {}
        for name, major in mentions:
            versions = self._project.packages.list_versions(name)
            if {version.lstrip("v").partition(".")[0] for version, _ in versions} == {major}:
                packages[name.lower()] = f">={major},<{int(major) + 1}"
        return packages


def _derive_os_names(fields: RecordFields) -> list[str]:
    """Return this operating system if the fix has a command for it and for no other."""
    fix = fields.get("fix", "")
    names = [name for name, pattern in _OS_COMMAND_PATTERNS.items() if re.search(pattern, fix)]
    if names != [get_os_name()]:
        return []
    text = " ".join(str(fields.get(name, "")) for name in ("summary", "context", "error", "fix"))
    other_systems = {"macos", "windows", "linux"}.difference(names)
    names_other_system = any(name in text.lower() for name in other_systems)
    return [] if names_other_system or re.search(_REMOTE_SYSTEM_PATTERN, text) else names
