"""Show and change the members and the policy of a pool."""

import os
from collections.abc import Mapping, Sequence
from typing import NotRequired, TypedDict

from evox_git.index.builder import refresh_index
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.pool.change import Change
from evox_git.pool.link_extensions import get_extension_path
from evox_git.pool.locations import PoolKind, PoolLocation, resolve_team_pool
from evox_git.pool.trust import TrustChain
from evox_git.records.base import RecordFields
from evox_git.records.keys import resolve_public_key
from evox_git.records.sshsig import format_allowed_signer
from evox_git.scaffold.manifest import MANIFEST_NAME
from evox_git.store.links import LinkResult
from evox_git.store.members import enrol_key, find_member_keys, remove_keys
from evox_git.store.policy import PolicyUpdate, update_policy
from evox_git.store.transaction import open_maintainer_transaction


class MemberKey(TypedDict):
    """One key of the member `name`."""

    name: str
    role: str
    key: str


class ListMembersResult(TypedDict):
    """The members' keys, also as an `allowed_signers` file for `ssh-keygen -Y verify`."""

    members: list[MemberKey]
    allowed_signers: str


class AddMemberResult(MemberKey, LinkResult):
    """An enrolled key. `commit` is None if it already had that role."""

    pool: str
    commit: str | None


class RemoveMemberResult(LinkResult):
    """The removed `keys` of the member `name`."""

    name: str
    keys: list[str]
    pool: str
    commit: str | None


class PolicyResult(LinkResult):
    """The current policy. `commit` is None if it did not change."""

    policy: RecordFields
    pool: NotRequired[str]
    commit: str | None


def list_members(*, pool: str | None = None, cwd: str | None = None) -> ListMembersResult:
    """List the keys of the members of `pool`, sorted by member name."""
    members = sorted(_load_trust(pool, cwd).members.values(), key=lambda member: member.member)
    return {
        "members": [
            {"name": member.member, "role": member.role, "key": member.key} for member in members
        ],
        "allowed_signers": "\n".join(
            format_allowed_signer(member.member, member.key) for member in members
        ),
    }


@retry_on_corruption
def add_member(
    name: str, key: str, role: str | None = None, *, pool: str | None = None, cwd: str | None = None
) -> AddMemberResult:
    """Enrol `key` for the member `name`, or change its role.

    `role` defaults to the role of the member's other keys, and for a new member to `contributor`.
    """
    key = resolve_public_key(key)
    location = resolve_team_pool(pool, cwd)
    with PoolSet([location]) as pools, open_maintainer_transaction(pools, location) as change:
        summary = enrol_key(change, location, name, key, role)
    member = change.trust.members[key]
    _warn_about_old_checker(location, change, summary)
    return {
        "name": member.member,
        "role": member.role,
        "key": key,
        **summary,
        "pool": location.name,
        "commit": change.commit,
    }


@retry_on_corruption
def remove_member(
    name: str,
    *,
    key: str | None = None,
    compromised_since: str | None = None,
    pool: str | None = None,
    cwd: str | None = None,
) -> RemoveMemberResult:
    """Remove all keys of the member `name`, or only `key`.

    Their records remain valid, except for those after `compromised_since`, a date or a commit.
    """
    location = resolve_team_pool(pool, cwd)
    with PoolSet([location]) as pools, open_maintainer_transaction(pools, location) as change:
        keys = find_member_keys(change.trust, name, key)
        summary = remove_keys(change, location, keys, compromised_since)
    return {"name": name, "keys": keys, **summary, "pool": location.name, "commit": change.commit}


@retry_on_corruption
def policy(
    *,
    contribute: str | None = None,
    approve: str | None = None,
    visibility: str | None = None,
    add: Mapping[str, Sequence[str]] | None = None,
    remove: Mapping[str, Sequence[str]] | None = None,
    skills: Mapping[str, str] | None = None,
    pool: str | None = None,
    cwd: str | None = None,
) -> PolicyResult:
    """Apply the given changes, if any, and return the policy of `pool`.

    `add` and `remove` map `domains`, `code_names` and `allowed` to lists of terms. `skills` has
    the settings of skill promotion.
    """
    update = PolicyUpdate(contribute, approve, visibility, add or {}, remove or {}, skills or {})
    if update.is_empty:
        return {"policy": _load_trust(pool, cwd).policy.model_dump(), "commit": None}
    location = resolve_team_pool(pool, cwd)
    with PoolSet([location]) as pools, open_maintainer_transaction(pools, location) as change:
        summary = update_policy(change, location, update)
    _warn_about_old_checker(location, change, summary)
    return {
        "policy": change.trust.policy.model_dump(),
        **summary,
        "pool": location.name,
        "commit": change.commit,
    }


def _warn_about_old_checker(location: PoolLocation, change: Change, summary: LinkResult) -> None:
    """Add a warning to `summary` if the pool's checker is evox 0.1.0, which rejects `change`."""
    has_extension = get_extension_path(len(change.trust.links)) in change.files
    has_manifest = os.path.exists(os.path.join(location.root, MANIFEST_NAME))
    if has_extension and location.kind == PoolKind.CHECKOUT and not has_manifest:
        summary["warnings"].append(
            "The pool's CI runs evox 0.1.0, which rejects this change. "
            "First merge the commit that `evox upgrade` makes on another branch."
        )


@retry_on_corruption
def _load_trust(pool: str | None, cwd: str | None) -> TrustChain:
    location = resolve_team_pool(pool, cwd)
    with PoolSet([location]) as pools:
        return refresh_index(pools.get_index(location))
