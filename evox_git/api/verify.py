"""Verification of a whole pool, or of a change to it."""

import os
from collections import Counter
from contextlib import closing

from evox_git.errors import NotFoundError
from evox_git.git.repository import Repository
from evox_git.pool import locations
from evox_git.verification.branches import ChangeResult, verify_branch, verify_ci_job
from evox_git.verification.full_pool import verify_location
from evox_git.verification.results import CheckResult, build_check_result


class PoolResult(CheckResult):
    """The result of `verify`: the pool id, the record count and the gene count for each state."""

    pool: str
    records: int
    genes: dict[str, int]


def verify(*, pool: str | None = None, cwd: str | None = None) -> PoolResult:
    """Verify every file of `pool` without the index.

    The default is the checkout that contains `cwd`, or else the personal pool.
    """
    if pool:
        location = locations.resolve_pool(pool, cwd)
    else:
        location = locations.find_enclosing_checkout(cwd) or locations.get_personal_pool()
    if not location.exists():
        raise NotFoundError(
            f"There is no pool at {location.root}.", "Run the command in a pool, or pass --pool."
        )
    verification = verify_location(location)
    return {
        **build_check_result(verification.trust, verification.findings, location.prefix),
        "pool": verification.trust.pool_id,
        "records": len(verification.records),
        "genes": dict(Counter(verification.states.values())),
    }


def verify_change(
    base: str, *, head: str | None = None, pool: str | None = None, cwd: str | None = None
) -> ChangeResult:
    """Verify the merge of `head` into `base`. The default is HEAD with its uncommitted records."""
    with closing(_open_repository(pool, cwd)) as repository:
        return verify_branch(repository, base, head)


def verify_job(
    *, base: str | None = None, pool: str | None = None, cwd: str | None = None
) -> ChangeResult:
    """Verify the change of the current GitHub Actions or GitLab CI job, fetching missing commits.

    `base` overrides the base that the job's event specifies.
    """
    with closing(_open_repository(pool, cwd)) as repository:
        return verify_ci_job(repository, os.environ, base)


def _open_repository(pool: str | None, cwd: str | None) -> Repository:
    """Open the repository of `pool` or, if `pool` is None, the one that contains `cwd`."""
    directory = cwd or os.getcwd()
    if pool:
        location = locations.resolve_pool(pool, cwd)
        if location.kind == locations.PoolKind.PULLED:
            return location.open_repository()
        directory = location.repository_directory
    relative_root = Repository(directory).try_query("rev-parse", "--show-cdup")
    if relative_root is None:
        raise NotFoundError(
            f"The directory {directory} is not in a git repository, so it has no change to verify.",
            "Run the command in a clone of the pool, or run `evox verify` without --base and --ci.",
        )
    return Repository(os.path.join(os.path.realpath(directory), relative_root))
