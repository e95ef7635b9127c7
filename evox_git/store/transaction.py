"""Write transactions: lock a pool, load its current state, collect a change, and commit it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from evox_git import home
from evox_git.errors import GuardError, TrustError
from evox_git.files import acquire_lock
from evox_git.git.repository import Repository
from evox_git.git.work_tree import WorkTree
from evox_git.index.builder import MAX_INLINE_UPDATE_FILES, refresh_index
from evox_git.index.pool_index import PoolIndex
from evox_git.index.pool_set import PoolSet
from evox_git.pool import attributes, locations
from evox_git.pool.change import Change
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.pool.state import PoolState
from evox_git.pool.trust import TrustChain
from evox_git.records.trust import Policy
from evox_git.records.verbs import Permission
from evox_git.store import identity
from evox_git.store.foreign_terms import ForeignTerms

# This file in the personal pool's git directory shows that its creation has completed.
_CREATED_MARKER = "founded"


def select_destination(cwd: str | None, pool: str | None, prefer_checkout: bool) -> PoolLocation:
    """Return `pool`, else the checkout at `cwd` if `prefer_checkout`, else the personal pool."""
    if pool:
        return locations.resolve_pool(pool, cwd)
    if prefer_checkout and (checkout := locations.find_enclosing_checkout(cwd)):
        return checkout
    return locations.get_personal_pool()


@contextmanager
def open_transaction(pools: PoolSet, location: PoolLocation) -> Iterator[Change]:
    """Lock the pool at `location`, yield a change, and commit it unless it is empty.

    If the block raises an exception, nothing is written.
    """
    if not location.has_work_tree:
        raise GuardError(
            f"{location.name} is a pulled pool, which changes only through pull requests.",
            "Write to your personal pool, then run `evox share`.",
        )
    is_personal = location.kind == PoolKind.PERSONAL
    if is_personal:
        _ensure_personal_pool(location)
    work_tree = WorkTree(location.repository_directory, private=is_personal)
    with work_tree.lock():
        index = pools.get_index(location)
        trust = refresh_index(index, repository=work_tree.repository)
        pools.remember_withdrawals(index)
        if not trust.links:
            raise TrustError(
                f"{location.root} has no valid initial link.", "Run `evox verify` for details."
            )
        signer = identity.load_or_create_signer()
        change = Change(trust, index, signer, _list_related_indexes(pools, index))
        yield change
        ForeignTerms(location, change).require_clean_files()
        commit_change(work_tree, location, change)
    # Update the index while the modules are loaded. On failure, the next read updates it.
    if 0 < len(change.files) <= MAX_INLINE_UPDATE_FILES:
        with suppress(sqlite3.Error, OSError):
            refresh_index(index, repository=work_tree.repository)
            pools.remember_withdrawals(index)


@contextmanager
def open_maintainer_transaction(pools: PoolSet, location: PoolLocation) -> Iterator[Change]:
    """Open a transaction, and raise TrustError unless the user is a maintainer of the pool."""
    with open_transaction(pools, location) as change:
        change.require_permission(Permission.MAINTAINER)
        yield change


def _list_related_indexes(pools: PoolSet, index: PoolIndex) -> list[PoolIndex]:
    """Return the indexes whose entries a new entry in `index` must sort after.

    An entry can be copied between the personal pool and any other, and must be the latest in both.
    """
    if index.location.kind == PoolKind.PERSONAL:
        return list(pools.indexes)
    return [
        other
        for other in pools.indexes
        if other is index or other.location.kind == PoolKind.PERSONAL
    ]


def commit_change(work_tree: WorkTree, location: PoolLocation, change: Change) -> None:
    """Commit `change`, unless it is empty, and set `change.commit`. The caller holds the lock."""
    message = change.finalize()
    if not change.files:
        return
    prefix = location.prefix
    edits = {prefix + path: content for path, content in change.files.items()}
    change.commit = work_tree.commit(
        edits | attributes.build_edits(work_tree.repository, prefix, edits),
        message,
        executable={prefix + path for path in change.executable},
        consumed={prefix + path for path in change.consumed},
    )


def build_initial_change(member_name: str, policy: Policy) -> Change:
    """Return the change that creates a pool, with the user as the maintainer `member_name`."""
    change = Change(TrustChain(), PoolState(), identity.load_or_create_signer())
    change.add_initial_link(member_name, policy)
    return change


def _ensure_personal_pool(location: PoolLocation) -> None:
    """Create the personal pool, or complete a creation that was interrupted."""
    if os.path.exists(os.path.join(location.root, ".git", _CREATED_MARKER)):
        return
    home.create_home()
    with acquire_lock(home.get_data_path("personal.lock")):
        os.makedirs(location.root, mode=0o700, exist_ok=True)
        repository = Repository(location.root)
        if not location.exists():
            _create_personal_repository(repository)
        work_tree = WorkTree(location.root, private=True)
        with work_tree.lock():
            if not location.exists():
                member_name = identity.get_default_member_name(location.root)
                # The personal pool can store anyone's gene, with its author's signature.
                change = build_initial_change(member_name, Policy(contribute="anyone"))
                commit_change(work_tree, location, change)
        (repository.git_directory / _CREATED_MARKER).touch()


def _create_personal_repository(repository: Repository) -> None:
    # A process that was killed during `git init` leaves these lock files.
    for name in ("HEAD.lock", "config.lock", "reftable/tables.list.lock"):
        with suppress(FileNotFoundError):
            os.remove(os.path.join(repository.directory, ".git", name))
    repository.create("--initial-branch=main", use_template=False)
    # The records are already signed, and an agent cannot answer a passphrase prompt.
    repository.run("config", "commit.gpgSign", "false")
