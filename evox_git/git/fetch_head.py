"""Detect a renamed default branch offline, from the branches that the last fetch listed.

`git fetch` neither moves `origin/HEAD` nor deletes the tracking ref of a renamed branch. It only
stops listing that branch in FETCH_HEAD, as it also does when the user fetches a single branch.
"""

import re
from typing import NamedTuple

from evox_git.git.repository import Repository

_BRANCH_LINE = re.compile(r"^([0-9a-f]+)\t(not-for-merge)?\tbranch '(.+?)' of ", re.MULTILINE)
# Not `develop`, which many repositories have beside their default branch.
_RENAME_TARGETS = ("main", "master", "trunk")


class BranchSuccessors(NamedTuple):
    """The fetched tracking `refs` that continue a branch which the last fetch did not list.

    `renamed_ref` is set if one of them is evidently the branch's new name.
    """

    refs: list[str]
    renamed_ref: str | None = None


def find_branch_successors(repository: Repository, ref: str) -> BranchSuccessors:
    """Return the successors of the remote-tracking `ref`, most recently changed first."""
    prefix = f"refs/remotes/{repository.remote}/"
    fetch_head = repository.git_directory / "FETCH_HEAD"
    if not ref.startswith(prefix) or not fetch_head.is_file():
        return BranchSuccessors([])
    lines = _BRANCH_LINE.findall(fetch_head.read_text(encoding="utf-8", errors="replace"))
    fetched_commits = {prefix + name: commit for commit, _, name in lines}
    if not fetched_commits or ref in fetched_commits:
        return BranchSuccessors([])
    options = ("--format=%(refname) %(objectname)", "--sort=-committerdate", "--contains", ref)
    listing = repository.run("for-each-ref", *options, prefix)
    commits = dict(line.split() for line in listing.splitlines())
    refs = [name for name, commit in commits.items() if fetched_commits.get(name) == commit]
    targets = [name for name in refs if name.removeprefix(prefix) in _RENAME_TARGETS]
    if len(targets) != 1:
        return BranchSuccessors(refs)
    # A fetch of all branches marks each as not for merging, except the current branch's upstream.
    is_complete = any(marker for _, marker, _ in lines) or targets[0] == repository.try_query(
        "rev-parse", "--symbolic-full-name", "@{upstream}"
    )
    return BranchSuccessors(refs, targets[0] if is_complete else None)
