"""Register a pool as trusted, so that hooks read its default branch."""

from evox_git.pool import locations, pins
from evox_git.pool.locations import PoolLocation


def register_trusted_pool(
    location: PoolLocation, pool_id: str | None, name: str | None, tier: str | None
) -> PoolLocation:
    """Register `location` under `name` and `tier`, and return it. Pin `pool_id` if given."""
    if pool_id:
        pins.pin_pool_id(location, pool_id)
    location.name = name or location.name
    location.tier = tier or location.tier
    location.name = locations.register_pool(location, tier=location.tier)
    return location
