"""Fetch a checkout's default branch, which CI's shallow and single-branch clones lack."""

from evox_git.git import remotes
from evox_git.git.repository import Repository
from evox_git.pool.discovery import find_pool_prefix
from evox_git.verification.history import is_shallow


def is_default_branch_known(repository: Repository) -> bool:
    """Return whether the remote has named its default branch, and that branch has a pool."""
    commit = repository.resolve_commit(f"refs/remotes/{repository.remote}/HEAD")
    return commit is not None and find_pool_prefix(repository, commit) is not None


def ensure_default_branch(repository: Repository, remote: str) -> None:
    """Make the default branch of `remote` that of `repository`, and fetch it if it has no pool.

    A branch that has a pool is not moved, because `pull` verifies each update of it.
    """
    branch = remotes.query_default_branch(repository, remote)
    ref = f"refs/remotes/{remote}/{branch.name}"
    commit = repository.resolve_commit(ref)
    if not commit or find_pool_prefix(repository, commit) is None:
        if repository.resolve_commit(branch.commit):
            repository.run("update-ref", ref, branch.commit)
        else:
            options = ["--depth=1"] if is_shallow(repository) else []
            remotes.fetch_refspec(repository, remote, f"+refs/heads/{branch.name}:{ref}", *options)
    repository.run("symbolic-ref", f"refs/remotes/{remote}/HEAD", ref)
