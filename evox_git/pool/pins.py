"""Pin the id of the pool at each location on first use, and reject a different pool there."""

from contextlib import suppress
from pathlib import Path

from evox_git import home
from evox_git.errors import TrustError
from evox_git.files import write_atomically
from evox_git.pool.layout import INITIAL_LINK_PATH
from evox_git.pool.locations import PoolKind, PoolLocation


def _get_pin_path(location: PoolLocation) -> Path:
    return Path(home.get_data_path("pins", location.key))


def read_pinned_id(location: PoolLocation) -> str | None:
    """Return the id of the pool that is expected at `location`, if one is pinned."""
    pin_path = _get_pin_path(location)
    return pin_path.read_text(encoding="utf-8") if pin_path.exists() else None


def pin_pool_id(location: PoolLocation, pool_id: str) -> None:
    """Store `pool_id` as the expected id at `location`, replacing any previous pin."""
    home.create_home()
    write_atomically(_get_pin_path(location), pool_id.encode())


def verify_pool_id(location: PoolLocation, pool_id: str) -> None:
    """Raise TrustError if `location` is pinned to another id than `pool_id`. Pin it if unpinned."""
    if location.kind == PoolKind.PERSONAL:
        return
    pinned_id = read_pinned_id(location)
    if pinned_id is None:
        with suppress(OSError):  # reading must work with a read-only home directory
            pin_pool_id(location, pool_id)
        return
    if pinned_id != pool_id:
        raise TrustError(
            f"{location.root} is pinned to pool {pinned_id[:12]} but contains pool "
            f"{pool_id[:12]}: its initial link was replaced.",
            f"Restore {INITIAL_LINK_PATH}. To accept the new pool, run `evox pool trust` in that "
            f"directory. To stop hooks from reading it, run `evox pool remove {location.name}`.",
        )
