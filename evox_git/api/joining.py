"""Join a pool, and list and accept the requests to join one."""

from typing import TypedDict

from evox_git import home
from evox_git.api.members import AddMemberResult, add_member
from evox_git.errors import TrustError
from evox_git.exchange import join_branches, join_requests, joining
from evox_git.exchange.join_requests import WaitingRequest
from evox_git.git.repository import GitError, strip_credentials
from evox_git.index.builder import refresh_index
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.installer.installation import DetectedHostsReport, install_detected_hosts
from evox_git.pool import locations
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.pool.trust import TrustChain
from evox_git.records.sshsig import compute_fingerprint
from evox_git.records.verbs import Permission
from evox_git.skills.sync.installation import resync_skills
from evox_git.store import identity


class JoinResult(TypedDict):
    """What `join` did or, unless `written`, would do. `pool` is the pool's id."""

    pool: str
    name: str
    source: str
    maintainers: list[str]
    member: str | None  # the user's current or requested name
    role: str | None  # None unless the user is a member already
    fingerprint: str
    branch: str | None  # None if no request is needed, or if it could not be pushed
    push_error: str | None
    hosts: DetectedHostsReport
    written: bool
    warnings: list[str]


class JoinRequestsResult(TypedDict):
    """The valid `requests`. `warnings` describes the invalid ones."""

    requests: list[WaitingRequest]
    warnings: list[str]


class AcceptMemberResult(WaitingRequest, AddMemberResult):
    """An accepted request, and the enrolment of its key."""


@retry_on_corruption
def join(
    source: str | None = None,
    *,
    name: str | None = None,
    request: bool = True,
    write: bool = False,
    pool_id: str | None = None,
    cwd: str | None = None,
) -> JoinResult:
    """Plan joining the pool at the URL `source`, or in the checkout at `cwd`; do it if `write`.

    Joining trusts the pool at the official tier, turns on background pulls, installs evox in the
    detected hosts and, if `request`, pushes a request for membership under `name`. If the pool's
    id is not `pool_id`, when that is given, nothing is done.
    """
    target = joining.fetch_target(source, cwd)
    try:
        if pool_id and pool_id != target.trust.pool_id:
            raise TrustError(
                f"The pool's id is {target.trust.pool_id}, but {pool_id} was expected.",
                "Ask the pool's maintainers whether it was replaced.",
            )
        signer = identity.load_or_create_signer()
        enrolment = target.trust.members.get(signer.key)
        signed = joining.sign_request(target, name, signer) if request and not enrolment else None
        if write:
            joining.subscribe_to_pool(target, cwd)
    finally:
        joining.discard_unregistered_clone(target.location, target.url)

    members = target.trust.members.values()
    result: JoinResult = {
        "pool": target.trust.pool_id,
        "name": target.location.name,
        "source": strip_credentials(target.url or target.location.root),
        "maintainers": sorted({member.member for member in members if member.role == "maintainer"}),
        "member": signed.record.member if signed else enrolment.member if enrolment else None,
        "role": enrolment.role if enrolment else None,
        "fingerprint": compute_fingerprint(signer.key),
        "branch": join_branches.get_branch_name(signer.key) if signed else None,
        "push_error": None,
        "hosts": install_detected_hosts(write),
        "written": write,
        "warnings": [],
    }
    if not write:
        return result
    with home.edit_settings() as settings:
        settings["auto_pull"] = True
    result["warnings"] = resync_skills()
    if signed:
        try:
            joining.send_request(target, signed, signer)
        except GitError as error:
            result.update({"branch": None, "push_error": error.stderr.strip()})
    return result


@retry_on_corruption
def list_join_requests(
    pool: str | None = None, cwd: str | None = None, fetch: bool = True
) -> JoinRequestsResult:
    """List the waiting requests of `pool` or, by default, of each pool that the user maintains.

    Without `fetch`, use the requests that were last fetched.
    """
    result: JoinRequestsResult = {"requests": [], "warnings": []}
    signer = identity.load_existing_signer()
    listed_ids = set()
    for location in [locations.resolve_pool(pool, cwd)] if pool else _list_team_pools(cwd):
        trust = _load_trust(location)
        is_maintainer = signer and not trust.check_permission(signer.key, Permission.MAINTAINER)
        if trust.pool_id in listed_ids or not (pool or is_maintainer):
            continue
        listed_ids.add(trust.pool_id)
        listing = join_requests.list_requests(location, trust, fetch)
        result["requests"] += listing.waiting
        result["warnings"] += listing.warnings + join_requests.format_refusals(listing)
    return result


def _list_team_pools(cwd: str | None) -> list[PoolLocation]:
    """Return the checkouts first, because only they can accept a request."""
    pools = [
        pool if pool.kind == PoolKind.PULLED else locations.get_checkout(pool.root)
        for pool in locations.list_registered_pools()
    ]
    if checkout := locations.find_enclosing_checkout(cwd):
        pools.insert(0, checkout)
    team_pools = [pool for pool in pools if pool.kind != PoolKind.PERSONAL and pool.exists()]
    return sorted(team_pools, key=lambda pool: pool.kind == PoolKind.PULLED)


def _load_trust(location: PoolLocation) -> TrustChain:
    with PoolSet([location]) as pools:
        return refresh_index(pools.get_index(location))


@retry_on_corruption
def find_join_request(
    name: str, *, fingerprint: str | None = None, pool: str | None = None, cwd: str | None = None
) -> WaitingRequest:
    """Fetch the requests of `pool`, and return the valid one of `name` and `fingerprint`."""
    location = locations.resolve_team_pool(pool, cwd)
    joining.update_default_branch(location)
    listing = join_requests.list_requests(location, _load_trust(location), fetch=True)
    return join_requests.select_request(listing, name, fingerprint)


def accept_member(
    name: str,
    *,
    fingerprint: str | None = None,
    role: str | None = None,
    pool: str | None = None,
    cwd: str | None = None,
) -> AcceptMemberResult:
    """Enrol the key of the join request of `name`, by default as a contributor."""
    request = find_join_request(name, fingerprint=fingerprint, pool=pool, cwd=cwd)
    member = add_member(request["name"], request["key"], role or "contributor", pool=pool, cwd=cwd)
    return {**request, **member}
