"""Push, fetch and read the branches that carry join requests, one for each key."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from evox_git.git import remotes
from evox_git.git.commits import create_commit
from evox_git.git.repository import FETCH_OPTIONS, Repository
from evox_git.pool.discovery import find_pool_prefix
from evox_git.pool.findings import Finding
from evox_git.pool.record_reader import read_signed_record
from evox_git.pool.sources import GitTreeSource, read_record_bytes
from evox_git.records.signed import Signed
from evox_git.records.trust import JoinRequest

_BRANCH_PREFIX = "evox/join-"
_REF_PREFIX = "refs/evox/join/"
_REQUEST_DIRECTORY = "requests"


class JoinBranch(NamedTuple):
    """A fetched branch. `author` is its commit's unverified author.

    `request` has a valid signature. If it is None, `error` says why.
    """

    name: str
    author: str
    request: JoinRequest | None
    error: str = ""


def _hash_key(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:16]


def get_branch_name(key: str) -> str:
    """Return the name of the branch that carries the request of `key`."""
    return _BRANCH_PREFIX + _hash_key(key)


def push_request(
    repository: Repository,
    base_commit: str,
    request: Signed[JoinRequest],
    identity: Mapping[str, str] | None = None,
) -> str:
    """Push `request` on top of `base_commit`, replacing any earlier one. Return the branch.

    `identity` replaces git's author and committer.
    """
    key = request.record.signer
    prefix = find_pool_prefix(repository, base_commit) or ""
    edits = {f"{prefix}{_REQUEST_DIRECTORY}/{_hash_key(key)}.yaml": request.to_yaml()}
    commit = create_commit(
        repository, base_commit, edits, "Request to join the pool\n", identity=identity
    )
    branch = get_branch_name(key)
    refspec = f"+{commit}:refs/heads/{branch}"
    remotes.run_with_retries(
        repository, "push", "--progress", "--", repository.remote or "origin", refspec
    )
    return branch


def fetch_branches(repository: Repository) -> None:
    """Mirror the remote's join branches. This is not retried, because `doctor` waits for it."""
    if repository.remote:
        refspec = f"+refs/heads/{_BRANCH_PREFIX}*:{_REF_PREFIX}*"
        options = (*FETCH_OPTIONS, "--no-write-fetch-head", "--prune", "--refmap=")
        repository.run_remote("fetch", *options, "--", repository.remote, refspec)


def read_branches(repository: Repository) -> Iterator[JoinBranch]:
    """Yield the join branches that were last fetched."""
    row_format = "--format=%(refname) %(authorname) %(authoremail)"
    for row in filter(None, repository.run("for-each-ref", row_format, _REF_PREFIX).split("\n")):
        ref, _, author = row.partition(" ")
        key_hash = ref.removeprefix(_REF_PREFIX)
        branch = JoinBranch(_BRANCH_PREFIX + key_hash, author, None)
        source = GitTreeSource(repository, ref, find_pool_prefix(repository, ref) or "")
        files = source.list_files(f"{_REQUEST_DIRECTORY}/{key_hash}.yaml")
        if not files:
            yield branch._replace(error="The branch contains no request.")
            continue
        signed = read_signed_record(JoinRequest, files[0].path, read_record_bytes(source, files[0]))
        if isinstance(signed, Finding):
            yield branch._replace(error=f"Its request is invalid ({signed.rule}).")
        elif get_branch_name(signed.record.signer) != branch.name:
            yield branch._replace(error="Its request was signed by another key than the branch's.")
        else:
            yield branch._replace(request=signed.record)


def build_activity_url(repository: Repository, branch: str) -> str | None:
    """Return the forge's page that shows who pushed `branch`, or None for a local remote."""
    url = remotes.get_web_url(remotes.resolve_remote_url(repository, repository.remote or "origin"))
    if not url:
        return None
    return f"{url}/activity" if remotes.is_gitlab_url(url) else f"{url}/activity?ref={branch}"
