"""The project in which a command or a hook runs. Each fact is read when a gene first needs it."""

import os
import sys
from functools import cached_property

from evox_git.scope.repositories import RepositoryIdentity, find_top_level

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.records.gene_fields import GeneFields
    from evox_git.scope.packages import LockedPackages


def get_os_name() -> str:
    """Return this operating system's name in `applies_to.os`."""
    return {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)


class Project:
    """The project that contains `cwd`, by default the working directory."""

    def __init__(self, cwd: str | None = None) -> None:
        self._cwd = cwd

    @cached_property
    def directory(self) -> str:
        return os.path.realpath(self._cwd or os.getcwd())

    @cached_property
    def top_level(self) -> str | None:
        """The top level of the work tree, or None outside a repository."""
        return find_top_level(self.directory)

    @cached_property
    def identity(self) -> RepositoryIdentity | None:
        return RepositoryIdentity(self.top_level) if self.top_level else None

    @cached_property
    def packages(self) -> LockedPackages:
        from evox_git.scope.packages import LockedPackages

        return LockedPackages(self.directory, self.top_level or self.directory)

    def save_cache(self) -> None:
        """Cache the version checks that `find_scope_mismatch` has made."""
        if "packages" in vars(self):
            self.packages.save_results()

    def has_identifier(self, identifiers: list[str] | set[str]) -> bool:
        """Return whether one of `identifiers` refers to this project's repository."""
        return self.identity is not None and not self.identity.all_ids.isdisjoint(identifiers)

    def is_clone_of(self, directory: str) -> bool:
        """Return whether this project is the repository at `directory`, or a clone or fork."""
        if self.top_level in (None, directory):
            return self.top_level is not None
        return self.has_identifier(RepositoryIdentity(directory).opaque_ids)

    def find_scope_mismatch(self, fields: GeneFields) -> str | None:
        """Return why the `applies_to` in `fields` excludes this project, or None if it does not."""
        scope = fields.get("applies_to", {})
        if (os_names := scope.get("os")) and get_os_name() not in os_names:
            return f"it applies on {' or '.join(os_names)}, and this is {get_os_name()}"
        if (repositories := scope.get("repositories")) and not self.has_identifier(repositories):
            return "it applies in another repository"
        for name, version_range in scope.get("packages", {}).items():
            if mismatch := self.packages.find_mismatch(name, version_range):
                return f"it applies to {name} {version_range}, and {mismatch}"
        return None

    def list_missing_references(self, fields: GeneFields) -> list[str]:
        """Return the `references` in `fields` that this checkout of their repository lacks."""
        references = fields.get("references")
        if not references or not self.top_level:
            return []
        repositories = fields.get("applies_to", {}).get("repositories")
        if repositories and not self.has_identifier(repositories):
            return []
        root = self.top_level
        return [path for path in references if not os.path.lexists(f"{root}/{path}")]
