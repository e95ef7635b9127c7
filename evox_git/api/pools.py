"""List, trust and remove the pools that the user has registered."""

import sys
from typing import TypedDict

from evox_git.errors import EvoxError
from evox_git.exchange.checkout_trust import inspect_checkout, require_pool_id, trust_checkout
from evox_git.exchange.pull import delete_clone
from evox_git.git.repository import strip_credentials
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.installer.installation import update_launcher_link
from evox_git.pool import locations, pins
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.skills.sync.installation import resync_skills
from evox_git.store.private_terms import save_private_terms
from evox_git.store.registration import register_trusted_pool


class PoolInfo(TypedDict):
    """One pool. `trusted` is whether hooks use it, and `fault` is why it cannot be read."""

    name: str
    kind: PoolKind
    path: str
    url: str | None
    tier: str
    scenes: list[str]
    trusted: bool
    id: str | None
    genes: int
    fault: str | None


class ListPoolsResult(TypedDict):
    pools: list[PoolInfo]


class TrustResult(TypedDict):
    """The id, name, root and tier of a pool as it was registered."""

    pool: str | None
    name: str
    path: str
    tier: str
    warnings: list[str]


class RemoveResult(TypedDict):
    """An unregistered pool. `deleted` is whether `path` was deleted."""

    name: str
    path: str
    deleted: bool
    warnings: list[str]


def list_pools(cwd: str | None = None) -> ListPoolsResult:
    """List the registered pools, the personal pool and the checkout that contains `cwd`."""
    trusted_pools = [*locations.list_registered_pools(), locations.get_personal_pool()]
    trusted_roots = {pool.root for pool in trusted_pools}
    pools_by_root = {pool.root: pool for pool in trusted_pools}
    if checkout := locations.find_enclosing_checkout(cwd):
        pools_by_root[checkout.root] = checkout
    return {
        "pools": [
            _describe_pool(pool, root in trusted_roots) for root, pool in pools_by_root.items()
        ]
    }


def _describe_pool(location: PoolLocation, is_trusted: bool) -> PoolInfo:
    url = locations.get_remote_url(location)
    info: PoolInfo = {
        "name": location.name,
        "kind": PoolKind.CHECKOUT if location.kind == PoolKind.BRANCH else location.kind,
        "path": location.root,
        "url": strip_credentials(url) if url else None,
        "tier": location.tier,
        "scenes": list(location.scenes),
        "trusted": is_trusted,
        "id": None,
        "genes": 0,
        "fault": None,
    }
    if location.exists():
        try:
            with PoolSet([location]) as pools:
                index = pools.get_index(location)
                info.update({"id": index.pool_id, "genes": len(index.list_gene_ids())})
        except EvoxError as error:
            info["fault"] = str(error)
    elif location.kind != PoolKind.PERSONAL:  # the first write creates the personal pool
        info["fault"] = "Its directory does not exist."
    return info


@retry_on_corruption
def trust(
    pool: str | None = None,
    *,
    name: str | None = None,
    tier: str | None = None,
    pool_id: str | None = None,
    fetch: bool = False,
    cwd: str | None = None,
) -> TrustResult:
    """Let hooks inject from the default branch of the checkout `pool`, and pin its pool id.

    `pool` defaults to the repository that contains `cwd`. It is registered under `name` and `tier`.
    `pool_id` is the expected id, or a prefix of it. The default branch is fetched if it is missing,
    or if `pool_id` or `fetch` is given.
    """
    location = locations.resolve_pool(pool, cwd) if pool else locations.find_enclosing_checkout(cwd)
    warnings = []
    if location and location.kind == PoolKind.PULLED and not pool_id:
        location = register_trusted_pool(location, None, name, tier)
    else:
        checkout = inspect_checkout(location, cwd, fetch=fetch or bool(pool_id))
        if pool_id:
            require_pool_id(checkout, pool_id)
        location = trust_checkout(checkout, name, tier)
        warnings = checkout.warnings
    if pool_id and sys.platform != "win32":
        # A project's committed hooks find evox through this link, whatever the host's PATH is.
        update_launcher_link(write=True)
    return {
        "pool": pins.read_pinned_id(location),
        "name": location.name,
        "path": location.root,
        "tier": location.tier,
        "warnings": warnings + resync_skills(),
    }


def remove(name: str) -> RemoveResult:
    """Unregister the pool `name`. Delete the clone of a pulled pool, but never a checkout."""
    resync_skills()  # reads each pool, which logs the withdrawals that were fetched but not read
    save_private_terms(name)
    location = locations.unregister_pool(name)
    is_pulled = location.kind == PoolKind.PULLED
    if is_pulled:
        delete_clone(location)
    return {"name": name, "path": location.root, "deleted": is_pulled, "warnings": resync_skills()}
