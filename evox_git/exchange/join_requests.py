"""List the join requests that wait for a maintainer, and select the one to accept."""

import shlex
from contextlib import closing
from datetime import UTC, datetime
from typing import NamedTuple, TypedDict

from evox_git.errors import NotFoundError, TrustError
from evox_git.exchange import join_branches
from evox_git.git.repository import GitError
from evox_git.pool import join_rules
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.pool.trust import TrustChain
from evox_git.records.sshsig import compute_fingerprint


class WaitingRequest(TypedDict):
    """A valid request. `author` is unverified; the forge's page at `url` shows who pushed it."""

    name: str
    key: str
    fingerprint: str
    pool: str
    branch: str
    author: str
    url: str | None
    accept_command: str


class RefusedRequest(NamedTuple):
    """A request that cannot be accepted. `name` is None if its signature is not valid."""

    branch: str
    name: str | None
    reason: str
    is_answered: bool = False


class RequestListing(NamedTuple):
    waiting: list[WaitingRequest]
    refused: list[RefusedRequest]
    warnings: list[str]


def list_requests(location: PoolLocation, trust: TrustChain, fetch: bool) -> RequestListing:
    """Return the requests for the pool at `location`. If fetching fails, use the last fetch."""
    listing = RequestListing([], [], [])
    with closing(location.open_repository()) as repository:
        try:
            if fetch:
                join_branches.fetch_branches(repository)
        except GitError as error:
            reason = error.stderr.strip().partition("\n")[0]
            listing.warnings.append(f"Cannot fetch pool {location.name}'s join requests: {reason}")
        for branch in join_branches.read_branches(repository):
            request = branch.request
            if not request:
                listing.refused.append(RefusedRequest(branch.name, None, branch.error))
            elif violation := join_rules.check_request(trust, request, datetime.now(UTC)):
                is_answered = join_rules.is_answered(trust, request)
                reason = str(violation.to_error())
                listing.refused.append(
                    RefusedRequest(branch.name, request.member, reason, is_answered)
                )
            else:
                fingerprint = compute_fingerprint(request.signer)
                listing.waiting.append(
                    {
                        "name": request.member,
                        "key": request.signer,
                        "fingerprint": fingerprint,
                        "pool": location.name,
                        "branch": branch.name,
                        "author": branch.author,
                        "url": join_branches.build_activity_url(repository, branch.name),
                        "accept_command": _format_accept_command(
                            location, request.member, fingerprint
                        ),
                    }
                )
    return listing


def _format_accept_command(location: PoolLocation, name: str, fingerprint: str) -> str:
    arguments = ["evox", "member", "accept", name, "--fingerprint", fingerprint]
    if location.kind != PoolKind.PULLED:  # a pulled pool is changed in a clone of it
        arguments += ["--pool", location.root]
    return shlex.join(arguments)


def format_refusals(listing: RequestListing) -> list[str]:
    """Describe the refused requests, except those that remain after they were accepted."""
    return [
        f"The join branch {request.branch} is ignored. {request.reason}"
        for request in listing.refused
        if not request.is_answered
    ]


def select_request(listing: RequestListing, name: str, fingerprint: str | None) -> WaitingRequest:
    """Return the request of `name`, which `fingerprint` must identify if several resemble it."""
    skeleton = join_rules.compute_name_skeleton(name)
    candidates = [
        request
        for request in listing.waiting
        if join_rules.compute_name_skeleton(request["name"]) == skeleton
        and fingerprint in (None, request["fingerprint"])
    ]
    if len(candidates) > 1:
        rows = (f"{item['fingerprint']} on {item['branch']}" for item in candidates)
        raise TrustError(
            f"{len(candidates)} keys request a name like {name[:64]}: {'; '.join(rows)}.",
            "Check in the forge who pushed each branch, and select one with --fingerprint.",
        )
    if candidates and candidates[0]["name"].casefold() == name.casefold():
        return candidates[0]

    reasons = [
        f"{request.branch}: {request.reason}"
        for request in listing.refused
        if not request.name or join_rules.compute_name_skeleton(request.name) == skeleton
    ]
    cause = f"No valid join request has the name {name[:64]}"
    cause += f" and the fingerprint {fingerprint[:64]}." if fingerprint else "."
    next_step = "List the waiting requests with `evox member requests`."
    if reasons:
        raise TrustError(" ".join([cause, *reasons]), next_step)
    raise NotFoundError(" ".join([cause, *listing.warnings]), next_step)
