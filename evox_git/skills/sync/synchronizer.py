"""Reconciliation of one skills directory with the trusted pools."""

import os
from collections.abc import Iterator
from enum import StrEnum

from evox_git.hosts import registry
from evox_git.pool.locations import PoolKind
from evox_git.pool.skills.digests import SkillFiles, hash_directory, hash_files, hash_line_endings
from evox_git.skills.catalog.bundled import (
    BUNDLED_NAMES,
    SLASH_COMMAND_HOSTS,
    SLASH_COMMAND_NAMES,
    read_bundled_files,
)
from evox_git.skills.catalog.skill_catalog import SkillCatalog
from evox_git.skills.catalog.summaries import SkillStatus
from evox_git.skills.sync.host_directory import HostDirectory
from evox_git.skills.sync.marker import Marker, SkillOrigin, get_home_id


class SyncOutcome(StrEnum):
    """What a sync does with one skill in one directory."""

    INSTALLED = "installed"
    UPDATED = "updated"
    REMOVED = "removed"
    UNCHANGED = "unchanged"
    EDITED = "edited"  # Skipped, because it has local edits.
    DEACTIVATED = "deactivated"  # It has local edits, but its pool no longer provides it.
    FOREIGN = "foreign"  # Skipped, because `sync` did not create it.


class Synchronizer:
    """Installer of the enabled skills of `catalog`, and of the bundled skills.

    `expected_digests` maps the name of each skill to install to the digest of its rendered files.
    """

    def __init__(self, catalog: SkillCatalog, is_thorough: bool = False) -> None:
        self.expected_digests: dict[str, str] = {}
        self._catalog = catalog
        self._is_thorough = is_thorough
        self._pools = catalog.map_governing_pools()
        self._statuses = {
            name: catalog.get_status(pool, name) for name, pool in self._pools.items()
        }
        self._rendered_files: dict[str, SkillFiles] = {}
        self._bundled_names = [
            name
            for name in BUNDLED_NAMES
            if self._statuses.get(name) in (None, SkillStatus.UNAPPROVED)
            and not catalog.is_disabled_by_user(name)
        ]
        for name, pool in self._pools.items():
            if self._statuses[name] != SkillStatus.ENABLED:
                continue
            self.expected_digests[name] = pool.summaries[name]["installed"]
            if catalog.withdrawals.find_lesson_withdrawals(pool, name):
                self._set_files(name, self._read_files(name))
        for name in self._bundled_names:
            self._set_files(name, read_bundled_files(name))

    def _set_files(self, name: str, files: SkillFiles) -> None:
        self._rendered_files[name] = files
        self.expected_digests[name] = hash_directory(files)

    def list_unapproved_skills(self) -> list[str]:
        return [name for name, status in self._statuses.items() if status == SkillStatus.UNAPPROVED]

    def list_personal_skills(self) -> list[str]:
        """Return the names of the skills that are installed from the personal pool."""
        return [
            name
            for name, pool in self._pools.items()
            if pool.location.kind == PoolKind.PERSONAL and name in self.expected_digests
        ]

    def sync_directory(self, root: str, dry_run: bool = False) -> Iterator[tuple[str, SyncOutcome]]:
        """Update the directory `root`, and yield each skill's name and outcome.

        The caller must hold the sync lock. With `dry_run`, nothing is written.
        """
        directory = HostDirectory(root)
        if not dry_run:
            directory.clear_staging_directory()
        existing_names = directory.list_names()
        expected_names = set(self.expected_digests)
        if not _supports_slash_commands(root):
            expected_names -= set(SLASH_COMMAND_NAMES).intersection(self._bundled_names)
        for name in sorted(existing_names | expected_names):
            if name in existing_names:
                outcome = self._plan_existing_entry(directory, name, name in expected_names)
            else:
                outcome = SyncOutcome.INSTALLED
            if outcome is None:
                continue
            if dry_run or self._apply_outcome(directory, name, outcome):
                yield name, outcome
        if not dry_run:
            directory.clear_staging_directory()

    def _plan_existing_entry(
        self, directory: HostDirectory, name: str, is_expected: bool
    ) -> SyncOutcome | None:
        """Return the outcome for the entry `name`, or None if it is unrelated to this home."""
        marker = directory.read_marker(name)
        if marker is None:
            return SyncOutcome.FOREIGN if is_expected else None
        old_digests = marker["files"]

        if not is_expected:
            if not old_digests or marker.get("owner") != get_home_id():
                return None
            if not directory.has_local_edits(name, old_digests, {}):
                return SyncOutcome.REMOVED
            return SyncOutcome.DEACTIVATED if marker.get("is_shared") else SyncOutcome.EDITED
        if self._is_current(name, marker):
            if not self._is_thorough and directory.is_older_than_marker(name, marker):
                return SyncOutcome.UNCHANGED
            outcome = SyncOutcome.UNCHANGED
            new_digests = old_digests
        else:
            outcome = SyncOutcome.UPDATED
            new_digests = hash_files(self._render_files(name))

        if directory.has_local_edits(name, old_digests, new_digests):
            return SyncOutcome.EDITED
        return outcome

    def _is_current(self, name: str, marker: Marker) -> bool:
        """Return whether `marker` describes the version of `name` that must be installed."""
        if marker.get("digest") != self.expected_digests[name]:
            return False
        if name in self._rendered_files:
            line_endings = hash_line_endings(self._rendered_files[name])
        else:
            line_endings = self._pools[name].summaries[name]["line_endings"]
        has_same_origin = marker.get("is_shared", False) == self._get_origin(name).is_shared
        return has_same_origin and marker.get("line_endings", "") == line_endings

    def _get_origin(self, name: str) -> SkillOrigin:
        if name in self._bundled_names:
            return SkillOrigin()
        pool = self._pools[name]
        return SkillOrigin(pool.summaries[name]["sealed"], pool.location.kind != PoolKind.PERSONAL)

    def _apply_outcome(self, directory: HostDirectory, name: str, outcome: SyncOutcome) -> bool:
        """Make the change that `outcome` requires. Return False if the skill had to be skipped."""
        if outcome == SyncOutcome.REMOVED:
            directory.remove_skill(name)
        elif outcome in (SyncOutcome.INSTALLED, SyncOutcome.UPDATED):
            files = self._render_files(name)
            if not files:
                return False
            directory.install_skill(name, files, self._get_origin(name))
        elif outcome in (SyncOutcome.EDITED, SyncOutcome.DEACTIVATED):
            if marker := directory.read_marker(name):
                files = self._render_files(name) if name in self.expected_digests else {}
                directory.remove_lessons(name, marker, kept_paths=files.keys())
            if outcome == SyncOutcome.DEACTIVATED:
                directory.deactivate_skill(name)
        return True

    def _render_files(self, name: str) -> SkillFiles:
        """Return the files to install for `name`.

        Return no files if the pool has changed since it was verified; the next sync handles that.
        """
        if name not in self._rendered_files:
            files = self._read_files(name)
            is_current = hash_directory(files) == self.expected_digests[name]
            self._rendered_files[name] = files if is_current else {}
        return self._rendered_files[name]

    def _read_files(self, name: str) -> SkillFiles:
        # Imported here, so that a sync with nothing to install does not load the verifier.
        from evox_git.skills.catalog.rendering import render_skill

        return render_skill(self._catalog.read_effective_skill(self._pools[name], name))


def _supports_slash_commands(root: str) -> bool:
    hosts = map(registry.get_host, SLASH_COMMAND_HOSTS)
    return any(root == os.path.realpath(host.get_skills_directory()) for host in hosts)
