"""Trust a checkout, and leave its default branch fetched and indexed for hooks."""

import os
from contextlib import closing
from typing import NamedTuple

from evox_git.errors import NotFoundError, StorageError, TrustError
from evox_git.exchange.default_branch import ensure_default_branch, is_default_branch_known
from evox_git.exchange.fetch import fetch_pool
from evox_git.git.repository import Repository
from evox_git.index.builder import refresh_index
from evox_git.index.pool_set import PoolSet
from evox_git.pool import locations
from evox_git.pool.discovery import find_pool_prefix
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.pool.sources import DirectorySource, FileSource, GitTreeSource
from evox_git.pool.trust import TrustChain, load_trust, read_trust_files
from evox_git.store.registration import register_trusted_pool


class CheckoutPool(NamedTuple):
    """The pool in a checkout. `commit` is its default branch, or None if that has no pool."""

    location: PoolLocation
    trust: TrustChain
    commit: str | None
    warnings: list[str]
    has_reached_remote: bool


def inspect_checkout(location: PoolLocation | None, cwd: str | None, fetch: bool) -> CheckoutPool:
    """Return the pool at `location` or else in the repository at `cwd`, fetching what is missing.

    With `fetch`, contact the remote even if the default branch is known.
    """
    if location and location.kind == PoolKind.PERSONAL:
        raise NotFoundError(
            f"{location.root} is the personal pool, which hooks always use.",
            "Run the command in the checkout of a team pool, or specify one.",
        )
    directory = location.repository_directory if location else _find_top_level(cwd)
    warnings = []
    has_reached_remote = False
    with closing(Repository(directory)) as repository:
        if repository.remote and (fetch or not is_default_branch_known(repository)):
            try:
                ensure_default_branch(repository, repository.remote)
                has_reached_remote = True
            except (NotFoundError, StorageError) as error:
                if not repository.find_default_branch():
                    raise
                warnings.append(f"The default branch was not fetched. {error.cause}")
        ref = repository.find_default_branch()
        commit = repository.resolve_commit(ref) if ref else None
        prefix = find_pool_prefix(repository, commit) if commit else None

        source: FileSource
        if commit and prefix is not None:
            # The current branch can predate the pool, or have another one.
            location = locations.get_checkout(os.path.join(directory, prefix))
            source = GitTreeSource(repository, commit, prefix)
            source.ensure_objects()
        elif location:
            commit = None
            source = DirectorySource(location.root)
            warnings.append("Hooks inject nothing until the pool is on the default branch.")
        else:
            raise _build_no_pool_error(directory)
        trust, _ = load_trust(read_trust_files(source))
    if not trust.links:
        raise TrustError(
            f"{location.root} has no valid initial link.", "Run `evox verify` for details."
        )
    return CheckoutPool(location, trust, commit, warnings, has_reached_remote)


def _find_top_level(cwd: str | None) -> str:
    directory = cwd or os.getcwd()
    top_level = Repository(directory).try_query("rev-parse", "--show-toplevel")
    if not top_level:
        raise _build_no_pool_error(directory)
    return top_level


def _build_no_pool_error(directory: str) -> NotFoundError:
    return NotFoundError(
        f"There is no pool in {directory}.",
        "Run the command in the checkout of a pool, or specify a pool.",
    )


def require_pool_id(checkout: CheckoutPool, expected_id: str) -> None:
    """Raise TrustError unless the default branch's pool id starts with `expected_id`."""
    actual_id = checkout.trust.pool_id if checkout.commit else ""
    if not actual_id.startswith(expected_id):
        content = f"pool {actual_id}" if actual_id else "no pool"
        raise TrustError(
            f"The default branch of {checkout.location.repository_directory} contains {content}, "
            f"but pool {expected_id} was expected.",
            "Compare the id with `evox pool list` on a member's machine.",
        )


def trust_checkout(checkout: CheckoutPool, name: str | None, tier: str | None) -> PoolLocation:
    """Register `checkout` under `name` and `tier`, then update and index its default branch.

    The index is built now, because a hook does not wait for that of a large pool.
    """
    location = register_trusted_pool(checkout.location, checkout.trust.pool_id, name, tier)
    branch = PoolLocation(location.name, PoolKind.BRANCH, location.root, location.tier)
    if checkout.commit:
        if checkout.has_reached_remote:
            fetch_pool(branch, None)
        with PoolSet([branch]) as pools:
            refresh_index(pools.get_index(branch))
    return location
