"""Show the user's identity, and show or change the user's settings."""

from typing import TypedDict

from evox_git import home
from evox_git.hooks.holdout import HOLDOUT_SETTING, validate_percent
from evox_git.index.builder import refresh_index
from evox_git.index.pool_set import PoolSet
from evox_git.pool import locations
from evox_git.records.keys import load_signer
from evox_git.records.sshsig import compute_fingerprint
from evox_git.store import identity
from evox_git.store.members import enrol_in_personal_pool


class UserIdentity(TypedDict):
    """The user's public key. `member` and `role` are None unless the checkout enrols it."""

    key: str
    fingerprint: str
    key_file: str
    member: str | None
    role: str | None


class UserSettings(TypedDict):
    """The settings of `evox config`. `signing_key` is None if it was never set."""

    auto_approve: bool
    auto_pull: bool
    holdout: int
    signing_key: str | None


def get_user_identity(cwd: str | None = None) -> UserIdentity:
    """Return the user's key, and its enrolment in the checkout that contains `cwd`.

    Create the key if there is none, because a new member needs it to be enrolled.
    """
    key = identity.load_or_create_signer().key
    enrolment = None
    if checkout := locations.find_enclosing_checkout(cwd):
        with PoolSet([checkout]) as pools:
            enrolment = refresh_index(pools.get_index(checkout)).members.get(key)
    return {
        "key": key,
        "fingerprint": compute_fingerprint(key),
        "key_file": identity.get_key_source(),
        "member": enrolment.member if enrolment else None,
        "role": enrolment.role if enrolment else None,
    }


def config(
    auto_approve: bool | None = None,
    auto_pull: bool | None = None,
    signing_key: str | None = None,
    holdout: int | None = None,
) -> UserSettings:
    """Change the settings that are not None, and return all of them.

    `signing_key` is a key file, a public key in the SSH agent, or `own` for the default key.
    `holdout` is the percentage of conversations in which hooks withhold matching fixes.
    """
    changes: dict[str, bool | int | str] = {}
    if holdout is not None:
        changes[HOLDOUT_SETTING] = validate_percent(holdout)
    if auto_approve is not None:
        changes["auto_approve"] = auto_approve
    if auto_pull is not None:
        changes["auto_pull"] = auto_pull
    if signing_key:
        key_source = identity.resolve_key_source(signing_key)
        enrol_in_personal_pool(load_signer(key_source).key)
        changes["signing_key"] = key_source
    if changes:
        with home.edit_settings() as settings:
            settings.update(changes)
    settings = home.load_settings()
    return {
        "auto_approve": settings.get("auto_approve", True),
        "auto_pull": settings.get("auto_pull", False),
        "holdout": validate_percent(settings.get(HOLDOUT_SETTING, 0)),
        "signing_key": settings.get("signing_key"),
    }
