"""Run the content gates on files."""

from collections.abc import Iterable
from typing import TypedDict

from evox_git.index.snapshot import PoolSnapshot
from evox_git.pool import locations
from evox_git.pool.findings import FindingJson
from evox_git.store.file_checks import check_file, expand_directories


class FileCheckResult(TypedDict):
    checked: int  # the number of files
    findings: list[FindingJson]


def check(
    paths: Iterable[str], *, pool: str | None = None, cwd: str | None = None
) -> FileCheckResult:
    """Check the files and directories in `paths` under the policy and waivers of `pool`.

    `pool` defaults to the pool checkout that contains `cwd`, or else the personal pool's terms
    with public visibility.
    """
    location = locations.resolve_pool(pool, cwd) if pool else locations.find_enclosing_checkout(cwd)
    with PoolSnapshot(location or locations.get_personal_pool()) as snapshot:
        trust, _ = snapshot.load_trust()
    if not location:
        trust.terms = trust.terms._replace(is_private=False)
    file_paths = expand_directories(paths)
    findings = [finding.to_json() for path in file_paths for finding in check_file(trust, path)]
    return {"checked": len(file_paths), "findings": findings}
