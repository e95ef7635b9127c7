"""Inspect a pool before joining it, subscribe to it, and send the join request."""

import os
from contextlib import closing
from typing import NamedTuple

from evox_git.errors import EvoxError, GuardError, NotFoundError
from evox_git.exchange import join_branches
from evox_git.exchange.checkout_trust import inspect_checkout, trust_checkout
from evox_git.exchange.fetch import fetch_pool
from evox_git.exchange.outgoing import OutgoingFilter, load_private_terms
from evox_git.exchange.pull import delete_clone, has_remote, pull_pool, resolve_source
from evox_git.index.pool_set import PoolSet
from evox_git.pool import join_rules, locations
from evox_git.pool.discovery import find_pool_prefix
from evox_git.pool.locations import PoolLocation, PoolTier
from evox_git.pool.sources import GitTreeSource
from evox_git.pool.trust import TrustChain, load_trust, read_trust_files
from evox_git.records import clock
from evox_git.records.keys import Signer
from evox_git.records.normalization import normalize_text
from evox_git.records.signed import Signed, sign_record
from evox_git.records.trust import JoinRequest
from evox_git.store import identity


class JoinTarget(NamedTuple):
    """A pool whose default branch is at `commit`. `url` is None for a checkout."""

    location: PoolLocation
    url: str | None
    commit: str
    trust: TrustChain


def fetch_target(source: str | None, cwd: str | None) -> JoinTarget:
    """Fetch the pool at the URL `source`, or else the checkout at `cwd`, without trusting it."""
    location, url = _resolve_target(source, cwd)
    try:
        commit = fetch_pool(location, url).commit
    except EvoxError:
        discard_unregistered_clone(location, url)
        raise
    with closing(location.open_repository()) as repository:
        prefix = find_pool_prefix(repository, commit) or ""
        trust, _ = load_trust(read_trust_files(GitTreeSource(repository, commit, prefix)))
    if not trust.links:
        raise NotFoundError(
            f"The default branch of {location.name} contains no pool.",
            "Merge the commit that creates the pool first.",
        )
    return JoinTarget(location, url, commit, trust)


def _resolve_target(source: str | None, cwd: str | None) -> tuple[PoolLocation, str | None]:
    if source:
        location, url = resolve_source(source, cwd)
        is_directory = url is not None and os.path.isdir(url)
        checkout = locations.find_enclosing_checkout(url) if is_directory else None
        # The request of a clone goes to the clone's remote.
        if not checkout or not has_remote(checkout) or not _is_named_by(checkout, url):
            return location, url
    else:
        checkout = locations.find_enclosing_checkout(cwd)
    return inspect_checkout(checkout, cwd, fetch=False).location, None


def _is_named_by(checkout: PoolLocation, path: str | None) -> bool:
    return os.path.realpath(path or "") in (checkout.root, checkout.repository_directory)


def discard_unregistered_clone(location: PoolLocation, url: str | None) -> None:
    """Delete the clone of `url` at `location`, unless the user has pulled or joined it."""
    if url and all(pool.root != location.root for pool in locations.list_registered_pools()):
        delete_clone(location)


def sign_request(target: JoinTarget, name: str | None, signer: Signer) -> Signed[JoinRequest]:
    """Sign a request for the member `name`. Raise TrustError if maintainers could not accept it."""
    trust = target.trust
    name = (
        normalize_text(name or "")
        or trust.member_names.get(signer.key)
        or identity.get_default_member_name(target.location.repository_directory)
    )
    fields = {
        "kind": "join",
        "pool": trust.pool_id,
        "head": trust.links[-1].id,
        "member": name,
        "at": clock.get_current_timestamp(),
    }
    request = sign_record(JoinRequest, fields, signer)
    if violation := join_rules.check_identity(trust, name, signer.key):
        raise violation.to_error()
    return request


def subscribe_to_pool(target: JoinTarget, cwd: str | None) -> None:
    """Let hooks inject the approved genes of `target`."""
    if target.url:
        target.location.tier = PoolTier.OFFICIAL
        pull_pool(target.location, target.url)
    else:
        checkout = inspect_checkout(target.location, cwd, fetch=False)
        target.location.name = trust_checkout(checkout, None, PoolTier.OFFICIAL).name


def update_default_branch(location: PoolLocation) -> None:
    """Fetch the pool at `location`, so that a request is checked against its current members."""
    if has_remote(location):
        fetch_pool(location, locations.get_remote_url(location))


def send_request(target: JoinTarget, request: Signed[JoinRequest], signer: Signer) -> None:
    """Push `request` to the remote of `target`, disclosing no private term of another pool."""
    with PoolSet.open(None, None) as pools:
        outgoing = OutgoingFilter(target.trust, load_private_terms(pools), signer)
    if reason := outgoing.find_refusal_reason(request.record.member):
        raise GuardError(f"The member name cannot be sent. {reason}", "Join with another --name.")
    with closing(target.location.open_repository()) as repository:
        author = outgoing.select_author(repository, target.commit)
        join_branches.push_request(repository, target.commit, request, author.environment)
