"""Add and remove the keys of a pool's members. Each change is one link of the trust chain."""

from evox_git.errors import NotFoundError
from evox_git.index.builder import refresh_index
from evox_git.index.pool_set import PoolSet
from evox_git.pool import locations
from evox_git.pool.change import Change
from evox_git.pool.locations import PoolLocation
from evox_git.pool.trust import TrustChain
from evox_git.records.keys import resolve_public_key
from evox_git.store.links import LinkResult, add_link
from evox_git.store.transaction import open_transaction


def enrol_key(
    change: Change, location: PoolLocation, name: str, key: str, role: str | None
) -> LinkResult:
    """Enrol `key` for the member `name`, or change its role. Add no link if nothing changes.

    Without `role`, a new key gets the role that the member's keys share, or else `contributor`.
    """
    trust = change.trust
    name = _get_canonical_name(trust, name)
    enrolment = trust.members.get(key)
    if enrolment and enrolment.member == name and (not role or role == enrolment.role):
        return {}
    if not role:
        roles = {member.role for member in trust.members.values() if member.member == name}
        role = roles.pop() if len(roles) == 1 else "contributor"
    change.title = f"Enrol a key as {role}"
    return add_link(change, location, {"add": {"member": name, "role": role, "key": key}})


def _get_canonical_name(trust: TrustChain, name: str) -> str:
    """Return the existing spelling of `name`: with two, a person could be their own peer."""
    for existing_name in trust.member_names.values():
        if existing_name.lower() == name.lower():
            return existing_name
    return name


def find_member_keys(trust: TrustChain, name: str, key: str | None = None) -> list[str]:
    """Return the keys of the member `name`, or only `key`. Raise NotFoundError if there is none."""
    keys = [
        member.key for member in trust.members.values() if member.member.lower() == name.lower()
    ]
    next_step = "List the members with `evox member list`."
    if not keys:
        raise NotFoundError(f"No member is named `{name[:64]}`.", next_step)
    if not key:
        return keys
    key = resolve_public_key(key)
    if key not in keys:
        raise NotFoundError(f"The member `{name[:64]}` has no key ...{key[-8:]}.", next_step)
    return [key]


def remove_keys(
    change: Change, location: PoolLocation, keys: list[str], compromised_since: str | None
) -> LinkResult:
    """Remove `keys`. Their records remain valid, unless signed after `compromised_since`."""
    change.title = f"Remove {len(keys)} key(s)"
    return add_link(change, location, {"remove": {"keys": keys}}, compromised_since)


def enrol_in_personal_pool(key: str) -> None:
    """Make `key` a maintainer of the personal pool, if that pool exists.

    Call this before `key` replaces the current signing key, which has to sign the link.
    """
    location = locations.get_personal_pool()
    if not location.exists():
        return
    with PoolSet([location]) as pools:
        members = refresh_index(pools.get_index(location)).members
        if key in members:
            return
        owner = next(iter(members.values())).member
        with open_transaction(pools, location) as change:
            change.add_link({"add": {"member": owner, "role": "maintainer", "key": key}})
            change.title = "Add a signing key"
