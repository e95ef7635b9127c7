"""The inputs of an index: a pool's file sources, its trust chain, and the paths to watch."""

import os
from contextlib import ExitStack

from evox_git.errors import InputError
from evox_git.git.discovery import get_sparse_checkout_path, has_git_directory
from evox_git.git.fetch_head import find_branch_successors
from evox_git.git.repository import GitError, Repository, get_object_format
from evox_git.index.schema import Origin
from evox_git.index.unmerged_withdrawals import list_withdrawn_ids
from evox_git.pool import layout, pins
from evox_git.pool.discovery import find_pool_prefix
from evox_git.pool.findings import Finding
from evox_git.pool.locations import PULLED_REF, PoolKind, PoolLocation
from evox_git.pool.sources import (
    DirectorySource,
    FileSource,
    GitTreeSource,
    compute_blob_id,
    open_checkout_source,
    read_record_bytes,
)
from evox_git.pool.trust import TrustChain, load_trust
from evox_git.stat_keys import get_stable_stat_key


class PoolSnapshot(ExitStack):
    """The sources of the pool at `location`. Use it as a context manager.

    Each stat key in `watched_paths` is taken before the path is read. If a partial clone lacks
    files of the default branch, `fallback_commit` is read instead and `is_outdated` is set.
    """

    def __init__(
        self,
        location: PoolLocation,
        fallback_commit: str | None = None,
        repository: Repository | None = None,
    ) -> None:
        super().__init__()
        self.location = location
        self.watched_paths: dict[str, str] = {}
        self.sources: dict[Origin, FileSource] = {}
        self.commit: str | None = None
        self.is_outdated = False
        self._successor_refs: list[str] = []
        # Hooks read pools of the kind BRANCH, and must not contact a remote.
        offline = location.kind == PoolKind.BRANCH
        self._repository = repository or location.open_repository(offline=offline)
        self.callback(self._repository.close)
        if location.has_work_tree:
            self._add_work_tree()
        if location.kind == PoolKind.PULLED:
            self._add_pulled_commit()
        elif location.kind != PoolKind.PERSONAL:
            self._add_default_branch(fallback_commit)

    @property
    def is_on_disk(self) -> bool:
        return isinstance(self.sources.get(Origin.WORK_TREE), DirectorySource)

    @property
    def prefix(self) -> str:
        """The pool's path in its repository, which for a pulled pool depends on the commit."""
        source = self.sources.get(Origin.BRANCH)
        return source.prefix if isinstance(source, GitTreeSource) else self.location.prefix

    @property
    def object_format(self) -> str:
        return get_object_format(self.commit or "")

    def watch_path(self, path: str, stat_key: str | None = None) -> None:
        """Record the stat key of `path`, which is absolute or relative to the pool's root."""
        absolute_path = os.path.join(self.location.root, path)
        if stat_key is None:
            stat_key = get_stable_stat_key(absolute_path)
        self.watched_paths[sanitize_path(absolute_path)] = stat_key

    def _watch_git_paths(self, *names: str) -> None:
        for name in names:
            self.watch_path(str(self._repository.common_directory / name))

    def _add_work_tree(self) -> None:
        sparse_checkout_path = get_sparse_checkout_path(self.location.repository_directory)
        self.watch_path(sparse_checkout_path)
        if os.path.exists(sparse_checkout_path):
            self.watch_path(str(self._repository.git_directory / "index"))
        source = open_checkout_source(self.location, self._repository)
        self.sources[Origin.WORK_TREE] = source
        if self.is_on_disk:
            for listing in source.list_changed_directories({"trust": None}):
                self.watch_path(listing.directory, listing.version)
                for file in listing.files:
                    self.watch_path(file.path, file.version)

    def _add_pulled_commit(self) -> None:
        self._watch_git_paths("packed-refs", "reftable/tables.list", PULLED_REF)
        self.commit = self._repository.resolve_commit(PULLED_REF)
        if self.commit:
            prefix = find_pool_prefix(self._repository, self.commit) or ""
            self.sources[Origin.BRANCH] = GitTreeSource(self._repository, self.commit, prefix)

    def _add_default_branch(self, fallback_commit: str | None) -> None:
        repository, prefix = self._repository, self.location.prefix
        if not has_git_directory(repository.directory):
            self.watch_path(os.path.join(repository.directory, ".git"))
            return
        self._watch_git_paths("config", "packed-refs", "reftable/tables.list", "refs/remotes")
        self._watch_git_paths(*repository.default_branch_candidates)
        if ref := repository.find_default_branch():
            self._watch_git_paths(ref, f"refs/remotes/{repository.remote}")
            if "evox.defaultbranch" not in repository.config:
                successors = find_branch_successors(repository, ref)
                ref = successors.renamed_ref or ref
                self._successor_refs = [] if successors.renamed_ref else successors.refs
                self._watch_git_paths(ref, *self._successor_refs)
            self.commit = repository.resolve_commit(ref)
        if self.commit and repository.promisor_remote:
            self._watch_git_paths("objects/pack")
            try:
                GitTreeSource(repository, self.commit, prefix).ensure_objects()
            except GitError:
                self.is_outdated = True
                self.commit = (
                    repository.resolve_commit(fallback_commit) if fallback_commit else None
                )
        if self.commit:
            self.sources[Origin.BRANCH] = GitTreeSource(repository, self.commit, prefix)

    def list_withheld_ids(self, trust: TrustChain) -> list[str]:
        """Return the genes withdrawn on a branch that may be the renamed default branch."""
        source = self.sources.get(Origin.BRANCH)
        if not isinstance(source, GitTreeSource):
            return []
        return list_withdrawn_ids(source, self._successor_refs, trust)

    def load_trust(self) -> tuple[TrustChain, list[Finding]]:
        """Load the trust chain and its errors. Raise TrustError if the pool's id has changed.

        Files on the default branch override those in the work tree, so that checking out an old
        branch does not undo a revocation.
        """
        contents: dict[str, bytes | InputError] = {}
        pool_ids = []
        for source in self.sources.values():
            for file in source.list_files("trust"):
                previous = contents.get(file.path)
                if previous and compute_blob_id(previous, self.object_format) == file.version:
                    continue
                contents[file.path] = read_record_bytes(source, file)
                if file.path == layout.INITIAL_LINK_PATH:
                    initial_chain, _ = load_trust({file.path: contents[file.path]})
                    pool_ids.append(initial_chain.pool_id)
        for pool_id in reversed(pool_ids):
            if pool_id:
                pins.verify_pool_id(self.location, pool_id)
        return load_trust(contents, is_personal=self.location.kind == PoolKind.PERSONAL)


def sanitize_path(path: str) -> str:
    """Replace the undecodable bytes of `path`, because SQLite accepts only valid Unicode."""
    return path if path.isascii() else path.encode(errors="replace").decode()
