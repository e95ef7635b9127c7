"""Selection of the pool that a change to a skill is written to."""

import shlex
from typing import NamedTuple

from evox_git.errors import GuardError, NotFoundError
from evox_git.index.pool_set import PoolSet
from evox_git.pool import locations
from evox_git.pool.locations import PERSONAL, PoolKind, PoolLocation
from evox_git.pool.skills.validation import Skill
from evox_git.skills.catalog.skill_catalog import SkillCatalog
from evox_git.store.transaction import select_destination


class EditTarget(NamedTuple):
    """A skill, the `source` pool that contains it, and the `destination` pool for changes."""

    skill: Skill
    source: PoolLocation
    destination: PoolLocation

    @property
    def is_remote(self) -> bool:
        """Whether changes can only be staged, in the personal pool, and shared later."""
        return self.source is not self.destination


class NewSkillLocation(NamedTuple):
    """The pool that stores a new skill, and the id of the pool to which `evox share` sends it."""

    location: PoolLocation
    share_pool_id: str = ""


def resolve_target(catalog: SkillCatalog, name: str, private: bool = False) -> EditTarget:
    """Return the target for a change to the skill `name`.

    The destination is the personal pool if the skill's pool is not checked out or `private` is set.
    """
    pool = catalog.get_governing_pool(name)
    source = pool.location
    is_writable = source.kind == PoolKind.PERSONAL or (source.has_work_tree and not private)
    destination = source if is_writable else locations.get_personal_pool()
    return EditTarget(pool.read_skill(name), source, destination)


def resolve_candidate_target(
    catalog: SkillCatalog, reference: str, skill_name: str | None = None
) -> tuple[EditTarget, str]:
    """Return the target and the full id of the candidate that `reference` identifies.

    With `skill_name`, consider only the candidates of that skill.
    """
    pool, summary = catalog.resolve_candidate(reference, skill_name)
    name, candidate_id = summary["skill"], summary["id"]
    if not pool.location.has_work_tree:
        raise GuardError(
            f"Candidate {candidate_id[:12]} is in pool {pool.location.name}, which is not "
            "checked out.",
            "Run this command in a checkout of that pool, or pass its path with --pool.",
        )
    source_pool = pool
    if pool.location.kind == PoolKind.PERSONAL:
        source_pool = catalog.map_governing_pools().get(name, pool)
    target = EditTarget(source_pool.read_skill(name), source_pool.location, pool.location)
    return target, candidate_id


def select_new_skill_location(
    pool: str | None, shareable: bool, cwd: str | None
) -> NewSkillLocation:
    """Return `pool` if given, else the checkout in `cwd` if `shareable`, else the personal pool.

    A `shareable` skill for a pool that is not checked out waits in the personal pool.
    """
    location = select_destination(cwd, pool, prefer_checkout=shareable)
    if not shareable or location.kind == PoolKind.CHECKOUT or pool == PERSONAL:
        return NewSkillLocation(location)
    destinations = [location] if pool else locations.list_registered_pools()
    if len(destinations) != 1:
        raise NotFoundError(
            f"A shared skill requires one pool, and {cwd or 'the current directory'} is not in a "
            "pool checkout.",
            "Run this command in a checkout, or select the pool with --pool.",
        )
    with PoolSet(destinations) as pools:
        pool_id = pools.get_index(destinations[0]).pool_id
    return NewSkillLocation(locations.get_personal_pool(), pool_id)


def select_checkout(pool: str | None, cwd: str | None, subject: str) -> PoolLocation:
    """Return `pool`, or else the checkout in `cwd`, as the destination of `subject`."""
    location = select_destination(cwd, pool, prefer_checkout=True)
    if location.kind != PoolKind.CHECKOUT:
        pool_option = f" --pool {shlex.quote(pool)}" if pool and pool != PERSONAL else ""
        command = f"evox share {shlex.quote(subject)}{pool_option}"
        raise NotFoundError(
            f"{pool or cwd or 'The current directory'} is not in a pool checkout.",
            f"Run this command in a checkout, or run `{command}`.",
        )
    return location
