"""The changes to a pool's skills between two points in time, such as around a pull."""

from typing import Literal, TypedDict

from evox_git.errors import EvoxError
from evox_git.index.pool_set import PoolSet
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.skills.catalog.pool_skills import PoolSkills
from evox_git.skills.catalog.summaries import SkillStatus, SkillSummary

type SkillSnapshot = dict[str, SkillSummary]


class SkillArrival(TypedDict):
    name: str
    change: Literal["added", "updated", "removed"]
    description: str


def snapshot_skills(location: PoolLocation) -> SkillSnapshot:
    """Return the enabled skills on the default branch of the pool at `location`, by name."""
    if location.kind == PoolKind.CHECKOUT:
        location = PoolLocation(location.name, PoolKind.BRANCH, location.root, location.tier)
    if not location.exists():
        return {}
    try:
        with PoolSet([location]) as pools, PoolSkills(pools.get_index(location)) as pool:
            summaries = pool.summaries
    except EvoxError:  # A pull is what repairs an unreadable clone, so this must not prevent it.
        return {}
    return {
        name: summary
        for name, summary in summaries.items()
        if summary["state"] == SkillStatus.ENABLED
    }


def list_skill_arrivals(location: PoolLocation, snapshot: SkillSnapshot) -> list[SkillArrival]:
    """Return the skills of the pool at `location` that differ from the earlier `snapshot`."""
    current = snapshot_skills(location)
    arrivals: list[SkillArrival] = []
    for name in sorted(snapshot.keys() | current.keys()):
        description = (current.get(name) or snapshot[name])["description"]
        if name not in snapshot:
            arrivals.append({"name": name, "change": "added", "description": description})
        elif name not in current:
            arrivals.append({"name": name, "change": "removed", "description": description})
        elif snapshot[name]["installed"] != current[name]["installed"]:
            arrivals.append({"name": name, "change": "updated", "description": description})
    return arrivals
