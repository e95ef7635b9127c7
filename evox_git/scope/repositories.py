"""Identify a repository, so that its clones, forks and work trees agree.

An identifier is `root-COMMIT`, the first commit; `host/path`, a remote URL without its scheme; or
`url-DIGEST`, the hash of that. Only the second reveals a name, and evox never derives it.

Hooks import this module. It runs git only when a repository's configuration has changed.
"""

import os
import re

from evox_git.git.discovery import has_git_directory
from evox_git.scope.cache import CacheFile
from evox_git.stat_keys import get_stable_stat_key

_OPAQUE_PREFIXES = ("root-", "url-")
_HASH_LENGTH = 16
# A repository can also have remotes for unrelated projects.
_OWN_REMOTES = ("origin", "upstream")
_URL_PATTERNS = (
    r"[a-z][a-z0-9+]*://(?:[^/]*@)?([\w.-]+)(?::\d+)?/+(\S+)",
    r"(?:[^/@\s]+@)?([\w.-]{2,}):(?!//)/?(\S+)",  # the scp form; `C:` is a drive
    r"(\w[\w-]*(?:\.[\w-]+)+)/(\S+)",
)


def find_top_level(directory: str) -> str | None:
    """Return the top level of the work tree that contains the absolute path `directory`."""
    while not has_git_directory(directory):
        directory, child = os.path.dirname(directory), directory
        if directory == child:
            return None
    return directory


def is_opaque(identifier: str) -> bool:
    """Return whether `identifier` is a hash, which reveals no name."""
    return identifier.startswith(_OPAQUE_PREFIXES) and "/" not in identifier


def hash_repository_name(name: str) -> str:
    """Return the opaque identifier for `name`, which is `host/path` or already opaque."""
    from hashlib import sha256  # a warm hook reads the digests from the cache

    if is_opaque(name):
        return name
    return f"url-{sha256(os.fsencode(name)).hexdigest()[:_HASH_LENGTH]}"


def normalize_url(url: str) -> str | None:
    """Return `url` as `host/path` without credentials, or None if it is not a remote URL."""
    for pattern in _URL_PATTERNS:
        if match := re.fullmatch(pattern, url.strip().lower()):
            return f"{match[1]}/{match[2].rstrip('/').removesuffix('.git')}"
    return None


class RepositoryIdentity:
    """The identifiers of the work tree or bare repository at `directory`.

    Attributes:
        opaque_ids: The identifiers to store in a gene. Empty if there is no commit and no remote.
        all_ids: Every identifier that refers to the repository.
    """

    __slots__ = ("all_ids", "opaque_ids")

    def __init__(self, directory: str) -> None:
        git_directory = _find_common_directory(directory)
        paths = [os.path.join(git_directory, name) for name in ("config", "shallow")]
        cache = CacheFile("repository", git_directory, [*map(get_stable_stat_key, paths)])
        value = cache.load_value()
        if value is None:
            is_shallow = os.path.exists(paths[1])
            value = _read_identifiers(directory, directory == git_directory, is_shallow)
            # The first commit does not change the key, so wait for it.
            if is_shallow or any(item.startswith("root-") for item in value[0]):
                cache.store_value(value)
        self.opaque_ids: list[str] = value[0]
        self.all_ids: set[str] = {*value[0], *value[1]}


def _find_common_directory(directory: str) -> str:
    """Return the git directory that all work trees of the repository at `directory` share."""
    git_path = os.path.join(directory, ".git")
    if not os.path.isfile(git_path):
        return git_path if os.path.isdir(git_path) else directory
    git_path = os.path.join(directory, _read_path(git_path).removeprefix("gitdir:").strip())
    return os.path.realpath(os.path.join(git_path, _read_path(os.path.join(git_path, "commondir"))))


def _read_path(file_path: str) -> str:
    try:
        with open(file_path, "rb") as file:
            return os.fsdecode(file.read().strip())
    except OSError:
        return ""


def _read_identifiers(directory: str, is_bare: bool, is_shallow: bool) -> list[list[str]]:
    """Return the repository's opaque identifiers, and its other identifiers."""
    from evox_git.errors import StorageError
    from evox_git.git.repository import Repository

    repository = Repository(directory, bare=is_bare, offline=True)
    try:
        remotes = repository.try_query("config", "--get-regexp", r"^remote\..*\.url$") or ""
        # A shallow clone lacks the first commit. A bare clone of a pool can lack HEAD.
        start = "--all" if is_bare else "HEAD"
        arguments = ("rev-list", "--max-parents=0", "--first-parent", start, "--")
        roots = "" if is_shallow else repository.try_query(*arguments) or ""
    except StorageError:  # for example, another user owns the repository
        return [[], []]
    opaque_ids = [f"root-{commit[:_HASH_LENGTH]}" for commit in roots.split()]
    other_ids = []
    lines = remotes.splitlines()
    for line in lines:
        key, _, url = line.partition(" ")
        name = normalize_url(url) or os.path.realpath(os.path.join(directory, url))
        digest = hash_repository_name(name)
        other_ids += [name, digest]
        if len(lines) == 1 or key.removeprefix("remote.").removesuffix(".url") in _OWN_REMOTES:
            opaque_ids.append(digest)
    return [list(dict.fromkeys(opaque_ids)), other_ids]
