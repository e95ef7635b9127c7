"""Locate a pool inside a git revision."""

from evox_git.git.repository import Repository
from evox_git.pool.layout import EMBEDDED_DIRECTORY, INITIAL_LINK_PATH


def find_pool_prefix(repository: Repository, revision: str) -> str | None:
    """Return the pool's path prefix in `revision`: "" at the root, ".evox/", or None if absent."""
    prefixes = {prefix + INITIAL_LINK_PATH: prefix for prefix in ("", f"{EMBEDDED_DIRECTORY}/")}
    paths = repository.query_list("ls-tree", "-z", "--name-only", revision, "--", *prefixes)
    return next((prefix for link, prefix in prefixes.items() if link in paths), None)
