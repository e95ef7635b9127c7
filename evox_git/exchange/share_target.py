"""Choose the pool that `share` sends to, or list what waits if the choice is ambiguous."""

import shlex
from collections import Counter
from typing import NamedTuple

from evox_git.errors import NotFoundError, UsageError
from evox_git.exchange.share_branches import get_entry_key
from evox_git.exchange.share_marks import map_destinations
from evox_git.exchange.share_selection import FEEDBACK_VERBS, list_entry_keys
from evox_git.index.pool_index import PoolIndex
from evox_git.index.pool_set import PoolSet
from evox_git.pool import fold, locations
from evox_git.pool.fold import GeneState
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.store.known_pools import load_known_pools

_MAX_LISTED_GENES = 20


class ShareTarget(NamedTuple):
    """The default branch of a pool. If `is_default`, it receives genes with no destination."""

    location: PoolLocation
    is_default: bool


def list_share_targets(cwd: str | None) -> list[PoolLocation]:
    """Return one location for each distinct pool of the user, starting with the one at `cwd`."""
    checkout = locations.find_enclosing_checkout(cwd)
    locations_by_id: dict[str, PoolLocation] = {}
    for pool in load_known_pools([checkout] if checkout else []):
        locations_by_id.setdefault(pool.trust.pool_id, _get_default_branch(pool.location))
    return list(locations_by_id.values())


def select_share_target(pool: str | None, cwd: str | None) -> ShareTarget:
    """Return `pool`, else the checkout at `cwd`, else the only pool, or raise NotFoundError."""
    location = locations.resolve_pool(pool, cwd) if pool else locations.find_enclosing_checkout(cwd)
    if location and location.kind == PoolKind.PERSONAL:
        raise UsageError("The personal pool has no remote.", "Pass a team pool to --pool.")
    if location and pool:
        return ShareTarget(_get_default_branch(location), is_default=True)
    candidates = list_share_targets(cwd)
    if location:
        return ShareTarget(_get_default_branch(location), is_default=len(candidates) <= 1)
    if len(candidates) == 1:
        return ShareTarget(candidates[0], is_default=True)
    if not candidates:
        raise NotFoundError(
            "There is no pool to share with.",
            "Pass --pool, run the command in a checkout, or `evox pull URL`.",
        )
    names = ", ".join(candidate.name for candidate in candidates)
    commands = " or ".join(f"`{format_share_command(pool.name)}`" for pool in candidates)
    lines = [f"Name the destination: {commands}.", *_list_waiting_items(candidates)]
    raise NotFoundError(
        f"Nothing was sent, because there are several pools: {names}.", "\n".join(lines)
    )


def format_share_command(pool: str, *gene_ids: str) -> str:
    """Return the command that shares `gene_ids`, or all that is shareable, with `pool`."""
    return shlex.join(["evox", "share", *(gene_id[:12] for gene_id in gene_ids), "--pool", pool])


def _get_default_branch(location: PoolLocation) -> PoolLocation:
    kind = PoolKind.PULLED if location.kind == PoolKind.PULLED else PoolKind.BRANCH
    return PoolLocation(location.name, kind, location.root, location.tier, location.scenes)


def _list_waiting_items(candidates: list[PoolLocation]) -> list[str]:
    """Describe the personal genes and entries that the last fetched `candidates` lack."""
    personal_pool = locations.get_personal_pool()
    if not personal_pool.exists():
        return []
    with PoolSet([*candidates, personal_pool]) as pools:
        teams = [pools.get_index(location) for location in candidates]
        lines = _list_waiting_genes(pools, teams)
        if len(lines) > _MAX_LISTED_GENES:
            lines[_MAX_LISTED_GENES:] = [f"  and {len(lines) - _MAX_LISTED_GENES:,} more genes"]
        verbs = (*fold.DECISION_STATES, *FEEDBACK_VERBS)
        entries = list(pools.get_index(personal_pool).find_entries(*verbs))
        for team in teams:
            verb_counts = Counter(
                entry.verb
                for entry in entries
                if team.get_record_path(entry.subject)
                and get_entry_key(entry) not in list_entry_keys(team, entry)
            )
            lines += [
                f"  {count} x {verb} (for {team.location.name})"
                for verb, count in verb_counts.items()
            ]
    return ["Waiting:", *lines] if lines else []


def _list_waiting_genes(pools: PoolSet, teams: list[PoolIndex]) -> list[str]:
    lines = []
    for gene_id, pool_ids in map_destinations(pools).items():
        if pools.get_state(gene_id) != GeneState.APPROVED:
            continue
        names = [
            team.location.name
            for team in teams
            if team.pool_id in pool_ids and not team.get_record_path(gene_id)
        ]
        if names or not pool_ids:
            destination = f"for {', '.join(names)}" if names else "no destination yet"
            summary = " ".join(pools.get_gene_fields(gene_id)["summary"].split())
            lines.append(f"  {gene_id[:12]}  {summary} ({destination})")
    return lines
