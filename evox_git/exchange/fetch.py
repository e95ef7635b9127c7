"""Fetch a pool's default branch, and advance the local ref only if the new commits are valid."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from evox_git import home
from evox_git.errors import NotFoundError, StorageError, TrustError
from evox_git.exchange.schedule import record_pull_outcome
from evox_git.files import acquire_lock
from evox_git.git import remotes
from evox_git.git.repository import Repository
from evox_git.pool import pins
from evox_git.pool.discovery import find_pool_prefix
from evox_git.pool.findings import Finding, FindingLevel, has_errors
from evox_git.pool.locations import PULLED_REF, PoolKind, PoolLocation
from evox_git.pool.sources import GitTreeSource
from evox_git.pool.trust import load_trust, read_trust_files
from evox_git.verification.merged_history import review_merged_history


class FetchResult(NamedTuple):
    """The remote's default `branch`, and the verified `commit` that the local ref points to."""

    branch: str
    commit: str
    is_changed: bool


class RejectedUpdateError(TrustError):
    """The fetched commits have `findings`, at least one of which is an error."""

    def __init__(self, pool_name: str, findings: list[Finding]) -> None:
        error = next(finding for finding in findings if finding.level == FindingLevel.ERROR)
        super().__init__(
            f"The update of pool {pool_name} failed verification, so its last verified commit "
            f"remains in use. {error.path}: {error.message}",
            "Notify the pool's maintainers, and pull again after they have fixed it.",
        )
        self.findings = findings


def fetch_pool(location: PoolLocation, url: str | None) -> FetchResult:
    """Update the clone of `url` at `location` or, without `url`, the checkout's tracking branch."""
    try:
        result = _update_clone(location, url) if url else _update_checkout(location)
    except StorageError:
        record_pull_outcome(is_reachable=False)
        raise
    record_pull_outcome(is_reachable=True)
    return result


def _update_clone(location: PoolLocation, url: str) -> FetchResult:
    """Fetch `url`, verify the new commits like a pull request, and then move `PULLED_REF`.

    The lock is not held during network calls, so a stalled pull does not block others.
    """
    home.create_home()
    os.makedirs(location.root, exist_ok=True)
    with closing(location.open_repository()) as repository:
        initial_commit = repository.resolve_commit(PULLED_REF)
        branch = remotes.query_default_branch(repository, "origin" if initial_commit else url)
        if not initial_commit:
            with _lock_clone(location):
                options = ("--bare", f"--object-format={branch.object_format}")
                repository.create(*options, use_template=False)
                repository.run("config", "--", "remote.origin.url", url)
        if branch.commit != initial_commit:
            remotes.fetch_branch(repository, "origin", branch)
        with _lock_clone(location):
            current_commit = repository.resolve_commit(PULLED_REF)
            tip = _select_tip(repository, initial_commit, current_commit, branch.commit)
            if tip != current_commit:
                if current_commit:
                    _verify_update(repository, location, current_commit, tip)
                else:
                    _verify_first_pull(repository, location, tip)
                repository.run("update-ref", PULLED_REF, tip)
    return FetchResult(branch.name, tip, is_changed=tip != current_commit)


def _update_checkout(location: PoolLocation) -> FetchResult:
    """Fetch and verify the remote-tracking branch from which hooks read the checkout `location`."""
    with closing(location.open_repository()) as repository:
        remote = repository.remote
        if not remote:
            raise NotFoundError(
                f"{repository.directory} has no remote.",
                "Add one with `git remote add origin URL`.",
            )
        branch = remotes.query_default_branch(repository, remote)
        ref = f"refs/remotes/{remote}/{branch.name}"
        initial_commit = repository.resolve_commit(ref)
        if branch.commit != initial_commit:
            remotes.fetch_branch(repository, remote, branch)
        current_commit = repository.resolve_commit(ref)
        tip = _select_tip(repository, initial_commit, current_commit, branch.commit)
        GitTreeSource(repository, tip, location.prefix).ensure_objects()
        if tip != current_commit:
            if current_commit and find_pool_prefix(repository, current_commit) is not None:
                _verify_update(repository, location, current_commit, tip)
            repository.run("update-ref", "-m", "evox pull", ref, tip)
        if repository.find_default_branch() != ref:
            repository.run("symbolic-ref", f"refs/remotes/{remote}/HEAD", ref)
    return FetchResult(branch.name, tip, is_changed=tip != current_commit)


def _select_tip(
    repository: Repository, initial: str | None, current: str | None, fetched: str
) -> str:
    """Return `fetched`, unless a concurrent pull moved the ref from `initial` to a later commit."""
    if current and current != initial and repository.is_ancestor(fetched, current):
        return current
    return fetched


@contextmanager
def _lock_clone(location: PoolLocation) -> Iterator[None]:
    with acquire_lock(f"{location.root}.lock"):
        # Refs and configuration are written only under this lock, so git's lock files are stale.
        for pattern in ("*.lock", "refs/**/*.lock", "reftable/*.lock"):
            for git_lock in Path(location.root).glob(pattern):
                git_lock.unlink(missing_ok=True)
        yield


def _verify_first_pull(repository: Repository, location: PoolLocation, tip: str) -> None:
    """Verify and pin the initial link at `tip`. The index omits and reports other invalid files."""
    prefix = find_pool_prefix(repository, tip)
    if prefix is None:
        raise NotFoundError(
            f"The default branch of repository {location.name} contains no pool.", "Check the URL."
        )
    trust, findings = load_trust(read_trust_files(GitTreeSource(repository, tip, prefix)))
    if not trust.links:
        raise RejectedUpdateError(location.name, findings)
    pins.pin_pool_id(location, trust.pool_id)


def _verify_update(repository: Repository, location: PoolLocation, base: str, tip: str) -> None:
    """Raise TrustError unless `tip` descends from `base` and the change between them is valid."""
    if not repository.is_ancestor(base, tip):
        if location.kind == PoolKind.PULLED:
            remedy = f"run `evox pool remove {location.name}` and pull it again"
        else:
            remedy = "run `git fetch` in the checkout"
        raise TrustError(
            f"The history of pool {location.name} was rewritten, "
            "so its last verified commit remains in use.",
            f"If its maintainers intended that, {remedy}.",
        )
    prefix = find_pool_prefix(repository, base) or ""
    # Merged records were checked against the CI server's clock, and the local one may be behind.
    now = max(datetime.now(UTC), repository.get_commit_time(tip))
    findings = review_merged_history(repository, base, tip, prefix, now)
    if has_errors(findings):
        raise RejectedUpdateError(location.name, findings)
