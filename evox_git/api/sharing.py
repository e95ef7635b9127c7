"""Pull pools, and share genes with them."""

from collections.abc import Sequence
from typing import TypedDict

from evox_git.errors import EvoxError, UsageError
from evox_git.exchange.arrivals import GeneArrival, find_pulled_commit, list_gene_arrivals
from evox_git.exchange.pull import PulledPool, has_remote, pull_pool, resolve_source
from evox_git.exchange.share import ShareRequest, ShareResult, lock_and_fetch, share_with_pool
from evox_git.exchange.share_target import select_share_target
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.pool import locations
from evox_git.pool.locations import PoolLocation
from evox_git.skills.arrivals import SkillArrival, list_skill_arrivals, snapshot_skills
from evox_git.skills.sync.installation import resync_skills


class FailedPull(TypedDict):
    """A pool that could not be updated, with the error's code and message."""

    name: str
    code: str
    reason: str


class UpdatedPool(PulledPool):
    """A pool after a pull, with the genes and `skills` that the pull changed."""

    arrived: list[GeneArrival]
    skills: list[SkillArrival]


class PullResult(TypedDict):
    """The updated `pools`, and those that `failed`."""

    pools: list[UpdatedPool]
    failed: list[FailedPull]
    warnings: list[str]


class SinglePullResult(PullResult, UpdatedPool):
    """The result for one `source`, which also has the keys of that pool at the top level."""


def pull(
    source: str | None = None,
    *,
    name: str | None = None,
    tier: str | None = None,
    scenes: Sequence[str] | None = None,
    cwd: str | None = None,
) -> PullResult:
    """Pull `source`, which is a pool's name, URL or path, or else all registered pools.

    `name`, `tier` and `scenes` set how `source` is registered. The default `tier` of a new pool is
    `community`, whose genes are pending until the user approves them.
    """
    if not source:
        if name or tier or scenes:
            raise UsageError(
                "--name, --tier and --scene apply to a single pool.", "Pass its URL or name."
            )
        return _pull_registered_pools()
    location, url = resolve_source(source, cwd)
    location.name = name or location.name
    location.tier = tier or location.tier
    if scenes is not None:
        location.scenes = tuple(scenes)
    pulled = _pull_and_sync_skills(location, url)
    result: SinglePullResult = {**pulled, "pools": [pulled], "failed": []}
    return result


def _pull_registered_pools() -> PullResult:
    result: PullResult = {"pools": [], "failed": [], "warnings": []}
    for location in locations.list_registered_pools():
        try:
            if has_remote(location):
                pulled = _pull_and_sync_skills(location, locations.get_remote_url(location))
                result["pools"].append(pulled)
                result["warnings"] += pulled["warnings"]
        except EvoxError as error:
            failure = FailedPull(name=location.name, code=error.code, reason=str(error))
            result["failed"].append(failure)
    return result


def _pull_and_sync_skills(location: PoolLocation, url: str | None) -> UpdatedPool:
    previous_commit = find_pulled_commit(location)
    previous_skills = snapshot_skills(location)
    pulled = pull_pool(location, url)
    # A pull can retire a lesson, which must then be removed from the hosts' skill directories.
    pulled["warnings"] += resync_skills()
    return {
        **pulled,
        "arrived": list_gene_arrivals(location, previous_commit, pulled["commit"]),
        "skills": list_skill_arrivals(location, previous_skills),
    }


@retry_on_corruption
def share(
    prefixes: Sequence[str] = (),
    *,
    sessions: bool = False,
    push_to: str | None = None,
    dry_run: bool = False,
    pool: str | None = None,
    cwd: str | None = None,
) -> ShareResult:
    """Push one branch with the shareable genes, skills, decisions and feedback that `pool` lacks.

    With id `prefixes` or skill names, send only those, and mark them as shareable with `pool`.
    `sessions` also sends closed sessions. `push_to` is the remote or URL of a fork. `dry_run`
    pushes nothing, and returns everything that would be sent.
    """
    # Imported here, because `pull` does not need the modules that edit and verify skills.
    from evox_git.api.skill_sharing import create_skill_adder, mark_personal_skills
    from evox_git.skills.sharing import is_skill_subject

    target = select_share_target(pool, cwd)
    with lock_and_fetch(target.location) as fetched, PoolSet.open(cwd, pool) as pools:
        # This fetch consumes the update, so the next pull would not report a retired lesson.
        warnings = resync_skills() if fetched.is_changed else []
        skill_subjects = [subject for subject in prefixes if is_skill_subject(pools, subject)]
        gene_prefixes = [subject for subject in prefixes if subject not in skill_subjects]
        includes_skills = bool(skill_subjects) or not prefixes
        request = ShareRequest(
            gene_prefixes=gene_prefixes if prefixes else None,
            add_skills=create_skill_adder(pools, skill_subjects) if includes_skills else None,
            include_sessions=sessions,
            push_to=push_to,
            dry_run=dry_run,
        )
        result = share_with_pool(pools, target, fetched.branch, request)
        if not dry_run:
            sent_names = set(skill_subjects) - {item["id"] for item in result["refused"]}
            mark_personal_skills(pools, sent_names, pools.get_index(target.location).pool_id)
    result["warnings"] += warnings
    return result
