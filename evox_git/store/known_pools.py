"""Load the trust chains of all the team pools that the user has, whatever the working directory."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from evox_git.git.discovery import has_git_directory
from evox_git.git.repository import GitError
from evox_git.pool import locations
from evox_git.pool.discovery import find_pool_prefix
from evox_git.pool.locations import PULLED_REF, PoolKind, PoolLocation
from evox_git.pool.sources import DirectorySource, GitTreeSource
from evox_git.pool.trust import TrustChain, load_trust, read_trust_files


class KnownPool(NamedTuple):
    """The `trust` chain of one revision of the pool at `location`."""

    location: PoolLocation
    trust: TrustChain


def load_known_pools(extra_locations: Iterable[PoolLocation] = ()) -> list[KnownPool]:
    """Return the readable chains of the registered pools and of `extra_locations`.

    A checkout has two, because its work tree can be ahead of its default branch or behind it.
    """
    all_locations = [*extra_locations, *locations.list_registered_pools()]
    locations_by_root = {location.root: location for location in all_locations}
    return [
        KnownPool(location, trust)
        for location in locations_by_root.values()
        if location.kind != PoolKind.PERSONAL and location.exists()
        for trust in _load_chains(location)
        if trust.links
    ]


def _load_chains(location: PoolLocation) -> Iterator[TrustChain]:
    is_pulled = location.kind == PoolKind.PULLED
    if not is_pulled:
        yield load_trust(read_trust_files(DirectorySource(location.root)))[0]
        if not has_git_directory(location.repository_directory):
            return
    with closing(location.open_repository(offline=True)) as repository:
        ref = PULLED_REF if is_pulled else repository.find_default_branch()
        commit = repository.resolve_commit(ref) if ref else None
        try:
            if commit and (prefix := find_pool_prefix(repository, commit)) is not None:
                yield load_trust(read_trust_files(GitTreeSource(repository, commit, prefix)))[0]
        except GitError:
            # What a partial clone has not downloaded is unknown, as if it were not fetched.
            if not repository.promisor_remote:
                raise
