"""Compute the tree that a merge would produce, without changing a ref, index or work tree."""

import os
import shutil
import tempfile
from typing import NamedTuple

from evox_git.git.commits import FALLBACK_IDENTITY
from evox_git.git.repository import GitError, Repository, encode_paths

# Otherwise a record added to a directory that the base has emptied would be a conflict.
_NO_DIRECTORY_RENAMES = ("-c", "merge.directoryRenames=false")
_CONFLICT_STATUS = 1


class TreeMerge(NamedTuple):
    """A merged `tree`, in which the files listed in `conflicts` contain conflict markers."""

    tree: str
    conflicts: list[str]


def merge_commits(repository: Repository, base: str, head: str) -> TreeMerge:
    """Merge the commit `head` into the commit `base`."""
    if repository.is_ancestor(base, head):
        return TreeMerge(head, [])
    options = ("--write-tree", "--name-only", "--no-messages", "-z", "--allow-unrelated-histories")
    result = repository.run_unchecked(*_NO_DIRECTORY_RENAMES, "merge-tree", *options, base, head)
    if not result.stdout or result.status > _CONFLICT_STATUS:
        raise GitError("merge-tree", repository.directory, result.stderr)
    tree, *conflicts = filter(None, result.stdout.decode(errors="surrogateescape").split("\0"))
    return TreeMerge(tree, conflicts)


def create_dangling_commit(repository: Repository, tree: str, *parents: str) -> str:
    """Wrap `tree` in a commit that no ref points to, because only commits can be merged."""
    parent_options = [argument for parent in parents for argument in ("-p", parent)]
    command = ("commit-tree", "--no-gpg-sign", "-m", "-", *parent_options, tree)
    return repository.run(*command, env=FALLBACK_IDENTITY)


def snapshot_uncommitted_paths(repository: Repository, head: str, paths: list[str]) -> str:
    """Return a dangling commit on `head` that has the work tree's content of `paths`."""
    with tempfile.TemporaryDirectory() as directory:
        index_path = os.path.join(directory, "index")
        shutil.copy2(repository.git_directory / "index", index_path)
        env = {"GIT_INDEX_FILE": index_path}
        command = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        repository.run("-c", "core.safecrlf=false", *command, stdin=encode_paths(paths), env=env)
        return create_dangling_commit(repository, repository.run("write-tree", env=env), head)
