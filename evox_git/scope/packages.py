"""Check version ranges against a project's lock files.

Hooks import this module. It caches each result until a lock file changes, so a warm recall parses
no lock file and imports no library for ranges.
"""

import os
from contextlib import suppress

from evox_git.errors import InputError
from evox_git.scope.cache import CacheFile
from evox_git.stat_keys import get_stable_stat_key

_PYTHON_LOCK_FILES = (
    "uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile.lock", "requirements.txt",
)  # fmt: skip
LOCK_FILES = (
    *_PYTHON_LOCK_FILES,
    *("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "Cargo.lock", "go.mod"),
)


class LockedPackages:
    """The lock files in `directory` and its ancestors up to `top_level`, as `paths`."""

    def __init__(self, directory: str, top_level: str) -> None:
        self.paths: list[str] = []
        while True:
            candidates = (os.path.join(directory, name) for name in LOCK_FILES)
            self.paths += filter(os.path.isfile, candidates)
            if directory == top_level:
                break
            directory = os.path.dirname(directory)
        self._subject = os.pathsep.join(self.paths)
        self._key = [get_stable_stat_key(os.path.realpath(path)) for path in self.paths]
        self._cache = CacheFile("ranges", self._subject, self._key)
        self._mismatches: dict[str, str] = self._cache.load_value() or {}
        self._stored_count = len(self._mismatches)
        self._versions_by_path: dict[str, dict[str, list[str]]] | None = None

    def find_mismatch(self, name: str, version_range: str) -> str:
        """Describe the locked versions of `name` if none is in `version_range`, or return ""."""
        if not self.paths:
            return ""
        key = f"{name} {version_range}"
        if key not in self._mismatches:
            self._mismatches[key] = self._compute_mismatch(name, version_range)
        return self._mismatches[key]

    def save_results(self) -> None:
        """Cache the new results of `find_mismatch`."""
        if len(self._mismatches) > self._stored_count:
            self._cache.store_value(self._mismatches)
            self._stored_count = len(self._mismatches)

    def list_versions(self, name: str) -> list[tuple[str, str]]:
        """Return each version of `name` in the nearest directory that locks it, with its file."""
        from evox_git.scope.lock_parsers import normalize_package_name

        name = normalize_package_name(name)
        versions_by_path = self._load_versions()
        paths = [path for path in versions_by_path if name in versions_by_path[path]]
        return [
            (version, os.path.basename(path))
            for path in paths
            if os.path.dirname(path) == os.path.dirname(paths[0])
            for version in versions_by_path[path][name]
        ]

    def _compute_mismatch(self, name: str, version_range: str) -> str:
        versions = self.list_versions(name)
        if not versions:
            return ""
        from evox_git.scope.version_ranges import is_in_range

        for version, file_name in versions:
            if is_in_range(version, version_range, is_python=file_name in _PYTHON_LOCK_FILES):
                return ""
        return ", ".join(f"{file_name} has {version}" for version, file_name in versions)

    def _load_versions(self) -> dict[str, dict[str, list[str]]]:
        from evox_git.scope.lock_parsers import read_lock_file

        cache = CacheFile("versions", self._subject, self._key)
        if self._versions_by_path is None:
            self._versions_by_path = cache.load_value()
        if self._versions_by_path is None:
            self._versions_by_path = {}
            for path in self.paths:
                with suppress(InputError):  # It excludes nothing, and `evox doctor` reports it.
                    self._versions_by_path[path] = read_lock_file(path)
            cache.store_value(self._versions_by_path)
        return self._versions_by_path
