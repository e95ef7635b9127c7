"""Pull a pool and register it, and delete the clone of a pulled pool."""

import os
import shutil
import stat
from collections.abc import Callable
from typing import TypedDict

from evox_git import home
from evox_git.errors import EvoxError, NotFoundError
from evox_git.exchange.fetch import fetch_pool
from evox_git.index.pool_index import PoolIndex
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.pool import layout, locations
from evox_git.pool.locations import PoolKind, PoolLocation, PoolTier

_MAX_POOL_NAME_LENGTH = 40


class PulledPool(TypedDict):
    """A pool after a pull. `pool` is its id, and `genes` the number in the selected scenes."""

    name: str
    pool: str
    tier: str
    branch: str
    commit: str
    changed: bool
    genes: int
    warnings: list[str]


def resolve_source(source: str, cwd: str | None) -> tuple[PoolLocation, str | None]:
    """Return the location and URL of `source`, which is a pool's name, a URL or a path.

    The URL of a registered checkout is None. An unregistered pool gets a new location.
    """
    path = os.path.abspath(os.path.join(cwd or "", os.path.expanduser(source)))
    is_path = os.path.exists(path)
    url = path if is_path else source
    registered_pools = locations.list_registered_pools()
    for location in registered_pools:
        if location.name == source:
            return location, locations.get_remote_url(location)
    for location in registered_pools:
        if locations.get_remote_url(location) == url:
            return location, url
    if not os.path.exists(url) and ":" not in source:
        raise NotFoundError(
            f"`{source}` is not the name, URL or path of a pool.", "See `evox pool list`."
        )
    return _build_clone_location(url), url


def _build_clone_location(url: str) -> PoolLocation:
    """Return the location for a new clone of `url`, named after the last component of `url`."""
    url_path = url.replace("\\", "/").rstrip("/").removesuffix(".git").rstrip("/")
    repository_name = url_path.rpartition("/")[2].rpartition(":")[2]
    name = layout.slugify(repository_name, _MAX_POOL_NAME_LENGTH, "pool")
    url_hash = PoolLocation(name, PoolKind.PULLED, url).key
    root = os.path.realpath(home.get_data_path("pools", f"{url_hash}.git"))
    return PoolLocation(name, PoolKind.PULLED, root, PoolTier.COMMUNITY)


def has_remote(location: PoolLocation) -> bool:
    """Return whether the registered pool at `location` can be pulled."""
    if location.kind == PoolKind.PULLED:
        return True
    return location.exists() and bool(location.open_repository().remote)


@retry_on_corruption
def pull_pool(location: PoolLocation, url: str | None) -> PulledPool:
    """Fetch the pool at `location` from `url` or its remote, register it, and update its index."""
    is_registered = any(pool.root == location.root for pool in locations.list_registered_pools())
    try:
        fetched = fetch_pool(location, url)
    except EvoxError:
        if not is_registered:
            delete_clone(location)
        raise
    details: dict[str, object] = {"tier": location.tier, "scenes": list(location.scenes)}
    if url:
        details["url"] = url
    location.name = locations.register_pool(location, **details)
    with PoolSet([location]) as pools:
        index = pools.get_index(location)
        gene_ids = index.list_gene_ids()
        if location.scenes:
            gene_ids = list(filter(pools.find_containing_pools, gene_ids))
        return {
            "name": location.name,
            "pool": index.pool_id,
            "tier": location.tier,
            "branch": fetched.branch,
            "commit": fetched.commit,
            "changed": fetched.is_changed,
            "genes": len(gene_ids),
            "warnings": pools.list_warnings(),
        }


def delete_clone(location: PoolLocation) -> None:
    """Delete the clone and the index of the pulled pool at `location`."""
    PoolIndex(location).discard()
    if os.path.isdir(location.root):
        shutil.rmtree(location.root, onexc=_remove_read_only_file)


def _remove_read_only_file(remove: Callable[[str], object], path: str, _error: object) -> None:
    """Make `path` writable and retry `remove`. Windows does not delete git's read-only objects."""
    os.chmod(path, stat.S_IWRITE)
    remove(path)
