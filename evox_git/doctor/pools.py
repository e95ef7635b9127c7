"""Check that each pool is readable, valid and trusted, and check its membership."""

from collections.abc import Iterator
from typing import NamedTuple

from evox_git.doctor.diagnostics import (
    Diagnostic,
    create_error,
    create_warning,
    format_command,
    format_rename_command,
)
from evox_git.doctor.maintenance import check_join_requests, check_template
from evox_git.errors import EvoxError, TrustError
from evox_git.exchange import schedule
from evox_git.index.builder import refresh_index
from evox_git.index.inventory import list_all_locations
from evox_git.index.pool_index import PoolIndex
from evox_git.index.pool_set import PoolSet
from evox_git.pool import locations
from evox_git.pool.locations import PoolKind, PoolLocation, PoolTier
from evox_git.pool.trust import TrustChain
from evox_git.records.verbs import Permission
from evox_git.store import identity

_MAX_LISTED_FILES = 5


class PoolCheckResult(NamedTuple):
    diagnostics: list[Diagnostic]
    readable_pools: list[PoolLocation]


def check_pools(cwd: str | None) -> PoolCheckResult:
    """Check the pools that commands use in `cwd`, and those that hooks use."""
    diagnostics = [*_check_registered_pools(), *_check_pull_failures()]
    readable_pools = []
    public_key = _read_public_key()
    for location in list_all_locations(cwd):
        try:
            diagnostics += _check_pool(location, public_key)
        except TrustError as error:
            diagnostics.append(create_error("pool-replaced", error.cause, error.next_step))
        except EvoxError as error:
            message = f"Pool {location.name} cannot be read: {error.cause}"
            diagnostics.append(create_error("pool-unreadable", message, error.next_step))
        else:
            readable_pools.append(location)
    # A checkout and its default branch can report the same problem.
    return PoolCheckResult(list(dict.fromkeys(diagnostics)), readable_pools)


def _check_registered_pools() -> Iterator[Diagnostic]:
    for location in locations.list_registered_pools():
        if not location.exists():
            message = f"Pool {location.name} no longer exists at {location.root}."
            remedy = format_command("evox", "pool", "remove", location.name)
            yield create_warning("pool-gone", message, remedy)


def _check_pull_failures() -> Iterator[Diagnostic]:
    failure_count = schedule.read_failure_count()
    if failure_count >= schedule.BACKOFF_FAILURE_COUNT:
        message = f"The last {failure_count} pulls failed, so pulled pools may be out of date."
        yield create_warning("pulls-failing", message, "evox pull")


def _check_pool(location: PoolLocation, public_key: str | None) -> Iterator[Diagnostic]:
    with PoolSet([location]) as pools:
        index = pools.get_index(location)
        trust = refresh_index(index, thorough=True)
        yield from _check_files(index)
        if location.kind == PoolKind.CHECKOUT:
            yield from _check_is_trusted(index)
            yield from check_template(location)
    if not trust.links or location.tier == PoolTier.COMMUNITY:
        return
    if location.kind == PoolKind.PERSONAL:
        yield from _check_personal_key(location, trust, public_key)
    else:
        yield from _check_members(location, trust, public_key)


def _check_files(index: PoolIndex) -> Iterator[Diagnostic]:
    invalid_files = index.list_invalid_files()
    if not invalid_files:
        return
    location = index.location
    lines = [f"{len(invalid_files):,} file(s) in pool {location.name} are invalid:"]
    lines += [f"{path}: {reason}" for path, reason in invalid_files[:_MAX_LISTED_FILES]]
    if location.kind == PoolKind.PULLED:
        remedy = format_command("evox", "pull", location.name)
    else:
        remedy = format_command("evox", "verify", "--pool", location.root)
    yield create_error("rejected-files", "\n".join(lines), remedy)


def _check_is_trusted(checkout_index: PoolIndex) -> Iterator[Diagnostic]:
    registered_pools = [pool for pool in locations.list_registered_pools() if pool.exists()]
    try:
        with PoolSet(registered_pools) as pools:
            trusted_ids = {index.pool_id for index in pools.indexes}
    except EvoxError:
        return  # The check of that pool reports the error.
    if checkout_index.pool_id not in trusted_ids:
        location = checkout_index.location
        message = f"Hooks do not use pool {location.name}, because you have not trusted it."
        remedy = format_command("evox", "pool", "trust", location.root)
        yield create_warning("pool-not-trusted", message, remedy)


def _check_personal_key(
    location: PoolLocation, trust: TrustChain, public_key: str | None
) -> Iterator[Diagnostic]:
    if public_key is not None and public_key not in trust.members:
        message = (
            "The key that created your personal pool is missing, so you cannot approve or "
            f"quarantine in it. Restore {identity.get_key_source()} from a backup, or else "
            "start a new personal pool."
        )
        yield create_error("key-lost", message, format_rename_command(location.root))


def _check_members(
    location: PoolLocation, trust: TrustChain, public_key: str | None
) -> Iterator[Diagnostic]:
    is_non_member = public_key is not None and public_key not in trust.members
    if is_non_member and trust.policy.contribute != "anyone":
        message = f"You cannot contribute to pool {location.name} until a maintainer adds your key."
        source = location.name if location.kind == PoolKind.PULLED else location.root
        remedy = format_command("evox", "join", source)
        yield create_warning("not-a-member", message, remedy)
    if public_key and not trust.check_permission(public_key, Permission.MAINTAINER):
        yield from check_join_requests(location, trust)

    maintainer_key_count = sum(member.role == "maintainer" for member in trust.members.values())
    if maintainer_key_count == 1:
        message = (
            f"Pool {location.name} has one maintainer key. "
            "If it is lost, nobody can change the members or the policy."
        )
        arguments = ["evox", "member", "add", "NAME", "KEY", "--role", "maintainer"]
        if location.kind != PoolKind.PULLED:
            arguments += ["--pool", location.root]
        yield create_warning("one-maintainer-key", message, format_command(*arguments))


def _read_public_key() -> str | None:
    """Return the user's public key, an empty string if there is none, or None if it is invalid."""
    try:
        signer = identity.load_existing_signer()
    except EvoxError:
        return None  # `check_key` reports the error.
    return signer.key if signer else ""
