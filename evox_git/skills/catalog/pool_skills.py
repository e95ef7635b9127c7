"""The skills of one pool, with a cache of their summaries.

Modules that load the verifier are imported inside methods, so that a cached listing avoids them.
"""

import json
import os
import zlib
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import TYPE_CHECKING, TypedDict, cast

from evox_git import home
from evox_git.files import write_atomically
from evox_git.index.pool_index import PoolIndex
from evox_git.index.schema import INDEX_VERSION
from evox_git.pool.fold import SignedEntry
from evox_git.pool.layout import SKILL_DIRECTORIES
from evox_git.pool.locations import PoolTier
from evox_git.records.verbs import SKILL_VERBS
from evox_git.skills.catalog.summaries import SkillSummary
from evox_git.stat_keys import get_stat_key

if TYPE_CHECKING:
    from evox_git.index.snapshot import PoolSnapshot
    from evox_git.pool.skills.lifecycle import CandidateState
    from evox_git.pool.skills.validation import Skill
    from evox_git.pool.sources import FileInfo, FileSource
    from evox_git.pool.trust import TrustChain

_CACHE_VERSION = 2  # Increment this when `SkillSummary` changes.
# The indexed commit (None for a work tree) and two checksums of the skills' ledger entries.
type _LedgerKey = list[str | int | None]


class _SummaryCache(TypedDict, total=False):
    history: list[str]  # The ids of the trust records. A change invalidates every summary.
    state: _LedgerKey | None
    stamps: dict[str, str]  # The stat key of each path in the work tree.
    skills: dict[str, SkillSummary]


class PoolSkills(ExitStack):
    """A snapshot of one pool's skills, taken at first use. Create a new instance after a write.

    With `frontmatter_only`, the gates check only frontmatter when `summaries` is computed, which
    is enough for listing but not for installing. `read_skill` always checks all text.
    """

    def __init__(self, index: PoolIndex, frontmatter_only: bool = False) -> None:
        super().__init__()
        self.location = index.location
        self._index = index
        self._frontmatter_only = frontmatter_only

    @property
    def pool_id(self) -> str:
        return self._index.pool_id

    @property
    def is_community(self) -> bool:
        return self.location.tier == PoolTier.COMMUNITY

    @cached_property
    def _snapshot(self) -> PoolSnapshot:
        from evox_git.index.snapshot import PoolSnapshot

        return self.enter_context(PoolSnapshot(self.location, self._index.indexed_commit))

    @cached_property
    def _source(self) -> FileSource:
        return self._snapshot.sources[self._index.origin]

    @cached_property
    def trust(self) -> TrustChain:
        return self._snapshot.load_trust()[0]

    def list_entries(self, name: str | None = None) -> list[SignedEntry]:
        """Return the ledger entries of the skill `name`, or of all skills.

        For a checkout, omit entries that exist only on the default branch, because seals must
        match the files in the work tree.
        """
        entries = list(self._index.find_entries(*SKILL_VERBS, subject=name))
        record_ids = {entry.record_id for entry in entries}
        if self.location.has_work_tree and not all(map(self._index.is_intact, record_ids)):
            from evox_git.index.builder import refresh_index

            refresh_index(self._index, thorough=True)
            entries = list(self._index.find_entries(*SKILL_VERBS, subject=name))
            record_ids = {entry.record_id for entry in entries}
        stored_ids = set(filter(self._index.get_record_path, record_ids))
        return [entry for entry in entries if entry.record_id in stored_ids]

    def read_skill(self, name: str) -> Skill:
        """Read and verify the skill `name`, which need not exist."""
        from evox_git.pool.skills import validation

        files = self._list_skill_files(name)
        return validation.read_skill(self._source, self.trust, name, files, self.list_entries(name))

    def read_candidate(self, name: str, candidate_id: str) -> CandidateState:
        """Read and verify the candidate `candidate_id` of the skill `name`."""
        return self.read_skill(name).lifecycle.candidates[candidate_id]

    def _list_skill_files(self, name: str) -> list[FileInfo]:
        from evox_git.pool.sources import DirectorySource

        if isinstance(self._source, DirectorySource):
            directories = [f"{directory}/{name}" for directory in SKILL_DIRECTORIES]
            return _group_files(self._source.list_files(*directories)).get(name, [])
        return self._tree_files.get(name, [])

    @cached_property
    def _tree_files(self) -> dict[str, list[FileInfo]]:
        """The files of all skills, because each listing of a git tree starts a process."""
        return _group_files(self._source.list_files(*SKILL_DIRECTORIES))

    @cached_property
    def summaries(self) -> dict[str, SkillSummary]:
        """The summary of each skill by name, from the cache where it is still valid."""
        if not self.location.has_work_tree and not self._index.indexed_commit:
            return {}
        entries = self.list_entries()
        history = self._index.trust_record_ids
        commit = None if self.location.has_work_tree else self._index.indexed_commit
        ledger_key = _compute_ledger_key(commit, entries)
        cache_path = self._get_cache_path()
        cache = _read_cache(cache_path)
        if cache.get("history") != history:
            cache = {}
        if cache.get("state") == ledger_key and self._are_paths_unchanged(cache["stamps"]):
            return cache["skills"]

        from evox_git.skills.catalog.summary_builder import summarize_pool

        summaries, stat_keys = summarize_pool(
            self._source, self.trust, entries, cache.get("skills", {}), self._frontmatter_only
        )
        # A sparse checkout is read from HEAD, so neither stat keys nor `commit` reveal a change.
        can_detect_changes = bool(stat_keys or commit)
        cache = {
            "history": history,
            "state": ledger_key if can_detect_changes else None,
            "stamps": stat_keys,
            "skills": summaries,
        }
        with suppress(OSError):  # A read-only cache only makes the next call slower.
            write_atomically(cache_path, json.dumps(cache).encode(), mode=0o600)
        return summaries

    def _get_cache_path(self) -> str:
        directory = "skimmed" if self._frontmatter_only else "checked"
        file_name = (
            f"{self.location.kind}-{self.location.key}-{INDEX_VERSION}-{_CACHE_VERSION}.json"
        )
        return home.get_cache_path("skills", directory, file_name)

    def _are_paths_unchanged(self, stat_keys: dict[str, str]) -> bool:
        root = self.location.root
        return all(get_stat_key(os.path.join(root, path)) == key for path, key in stat_keys.items())


def _group_files(files: list[FileInfo]) -> dict[str, list[FileInfo]]:
    from evox_git.pool.skills.validation import group_by_skill

    return {name: group.files for name, group in group_by_skill(files, ()).items()}


def _compute_ledger_key(commit: str | None, entries: list[SignedEntry]) -> _LedgerKey:
    entry_ids = " ".join(sorted(entry.id + entry.record_id for entry in entries)).encode()
    return [commit, zlib.crc32(entry_ids), zlib.adler32(entry_ids)]


def _read_cache(path: str) -> _SummaryCache:
    try:
        with open(path, "rb") as file:
            cache = json.loads(file.read())
    except OSError, ValueError:
        return {}
    return cast(_SummaryCache, cache) if isinstance(cache, dict) else {}
