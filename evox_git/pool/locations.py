"""Find the pools that a command or a hook uses, from the file system and the settings.

Hooks import this module, so it imports `Repository`, and with it `subprocess`, only on demand.
"""

import os
import zlib
from enum import StrEnum

from evox_git import home
from evox_git.errors import InputError, NotFoundError
from evox_git.git.discovery import (
    get_sparse_checkout_path,
    has_ancestor_repository,
    has_git_directory,
)
from evox_git.pool.layout import EMBEDDED_DIRECTORY, INITIAL_LINK_PATH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.git.repository import Repository

# The name of the personal pool.
PERSONAL = "personal"
# The last verified commit in the clone of a pulled pool.
PULLED_REF = "refs/evox/verified"


class PoolKind(StrEnum):
    """How the files of a pool are read."""

    PERSONAL = "personal"  # the work tree of the user's private repository
    CHECKOUT = "checkout"  # a work tree, combined with its default branch
    BRANCH = "branch"  # only the default branch of a checkout
    PULLED = "pulled"  # `PULLED_REF` in a bare clone


class PoolTier(StrEnum):
    """Whether the user accepts a pool's approvals (official) or approves each gene (community)."""

    OFFICIAL = "official"
    COMMUNITY = "community"


class PoolLocation:
    """A pool and how to read it. `root` is the pool's directory, or the clone's if it is pulled."""

    __slots__ = ("is_registered", "kind", "name", "root", "scenes", "tier")

    def __init__(
        self,
        name: str,
        kind: str,
        root: str,
        tier: str = PoolTier.OFFICIAL,
        scenes: tuple[str, ...] = (),
        is_registered: bool = False,
    ) -> None:
        self.name = name
        self.kind = PoolKind(kind)
        self.root = root
        self.tier = tier
        self.scenes = scenes
        self.is_registered = is_registered

    @property
    def is_trusted(self) -> bool:
        """Whether the pool's approvals count for the user."""
        return self.tier != PoolTier.COMMUNITY

    @property
    def is_remembered(self) -> bool:
        """Whether the pool's withdrawals enter the log. Those of a merely cloned pool do not."""
        return self.is_registered or self.kind == PoolKind.PERSONAL

    @property
    def has_work_tree(self) -> bool:
        return self.kind in (PoolKind.PERSONAL, PoolKind.CHECKOUT)

    @property
    def prefix(self) -> str:
        """The pool's path in its repository: empty, or `.evox/` for an embedded pool."""
        is_embedded = (
            self.kind != PoolKind.PULLED
            and os.path.basename(self.root) == EMBEDDED_DIRECTORY
            and not has_git_directory(self.root)
        )
        return f"{EMBEDDED_DIRECTORY}/" if is_embedded else ""

    @property
    def repository_directory(self) -> str:
        return os.path.dirname(self.root) if self.prefix else self.root

    @property
    def key(self) -> str:
        """A hash of `root`, for use in file names."""
        root = os.fsencode(self.root)
        return f"{zlib.crc32(root):08x}{zlib.adler32(root):08x}"

    def open_repository(self, offline: bool = False) -> Repository:
        """Return the pool's repository. With `offline`, a partial clone fetches nothing."""
        from evox_git.git.repository import Repository

        is_bare = self.kind == PoolKind.PULLED
        return Repository(self.repository_directory, bare=is_bare, offline=offline)

    def exists(self) -> bool:
        if not self.has_work_tree:
            return os.path.isdir(self.repository_directory)
        return is_pool(self.root) or _find_sparse_pool_root(self.repository_directory) == self.root


def is_pool(directory: str) -> bool:
    """Return whether `directory` is the root of a pool on disk."""
    return os.path.lexists(os.path.join(directory, INITIAL_LINK_PATH))


def _find_sparse_pool_root(repository_directory: str) -> str | None:
    """Return the root of the pool in HEAD, which a sparse checkout can omit from the disk.

    Run git only if the repository is a sparse checkout.
    """
    if not os.path.exists(get_sparse_checkout_path(repository_directory)):
        return None
    from evox_git.git.repository import Repository
    from evox_git.pool.discovery import find_pool_prefix

    repository = Repository(repository_directory, offline=True)
    if not repository.resolve_commit("HEAD"):
        return None
    prefix = find_pool_prefix(repository, "HEAD")
    if prefix is None:
        return None
    return os.path.normpath(os.path.join(repository_directory, prefix))


def get_personal_pool() -> PoolLocation:
    """Return the location of the personal pool, which may not exist yet."""
    return PoolLocation(PERSONAL, PoolKind.PERSONAL, os.path.realpath(home.get_data_path(PERSONAL)))


def get_checkout(root: str) -> PoolLocation:
    """Return the location of the work tree at `root`, with its settings if it is registered."""
    root = os.path.realpath(root)
    personal_pool = get_personal_pool()
    if root == personal_pool.root:
        return personal_pool
    for pool in list_registered_pools():
        if pool.root == root:
            return PoolLocation(
                pool.name, PoolKind.CHECKOUT, root, pool.tier, pool.scenes, is_registered=True
            )
    location = PoolLocation("", PoolKind.CHECKOUT, root)
    location.name = os.path.basename(location.repository_directory)
    return location


def find_enclosing_checkout(directory: str | None = None) -> PoolLocation | None:
    """Return the pool of the repository, or of the extracted archive, that contains `directory`."""
    directory = os.path.realpath(directory or os.getcwd())
    while True:
        is_top_level = has_git_directory(directory)
        for root in (directory, os.path.join(directory, EMBEDDED_DIRECTORY)):
            if is_pool(root) and (is_top_level or not has_ancestor_repository(root)):
                return get_checkout(root)
        if is_top_level:
            sparse_root = _find_sparse_pool_root(directory)
            return get_checkout(sparse_root) if sparse_root else None
        parent = os.path.dirname(directory)
        if parent == directory:
            return None
        directory = parent


def list_registered_pools() -> list[PoolLocation]:
    """Return the pools in the `pools` setting, which the user has created, trusted or pulled.

    Raise InputError if the setting is malformed: a misspelled tier must not make a pool trusted.
    """
    pools = home.load_settings().get("pools", {})
    if not isinstance(pools, dict) or not all(map(_is_valid_entry, pools.values())):
        raise InputError(
            f"`pools` in {home.get_data_path(home.SETTINGS_FILE)} is malformed.",
            "Map each name to an object with a `path`, and a `tier` of official or community.",
        )
    return [
        PoolLocation(
            name,
            PoolKind.PULLED if entry.get("url") else PoolKind.BRANCH,
            entry["path"],
            entry.get("tier", PoolTier.OFFICIAL),
            tuple(entry.get("scenes", ())),
            is_registered=True,
        )
        for name, entry in sorted(pools.items())
    ]


def _is_valid_entry(entry: object) -> bool:
    return (
        isinstance(entry, dict)
        and isinstance(entry.get("path"), str)
        and entry.get("tier", PoolTier.OFFICIAL) in tuple(PoolTier)
        and isinstance(entry.get("scenes", []), list)
    )


def get_remote_url(location: PoolLocation) -> str | None:
    """Return the URL of a pulled pool, which can contain credentials, or None for other kinds."""
    if location.kind != PoolKind.PULLED:
        return None
    url: str | None = home.load_settings().get("pools", {}).get(location.name, {}).get("url")
    return url


def list_active_pools(cwd: str | None = None, trusted_only: bool = False) -> list[PoolLocation]:
    """Return the checkout that contains `cwd`, the pulled pools and the personal pool.

    Hooks set `trusted_only`, which replaces the checkout with the default branches of the
    registered checkouts: a work tree can contain anyone's unreviewed branch.
    """
    pools = list_registered_pools()
    if not trusted_only:
        pools = [pool for pool in pools if pool.kind == PoolKind.PULLED]
        checkout = find_enclosing_checkout(cwd)
        if checkout and checkout.kind != PoolKind.PERSONAL:
            pools.insert(0, checkout)
    pools.append(get_personal_pool())
    return [pool for pool in pools if pool.exists()]


def resolve_pool(name_or_path: str, cwd: str | None = None) -> PoolLocation:
    """Return the pool that a `--pool` value refers to, or raise NotFoundError."""
    if name_or_path == PERSONAL:
        return get_personal_pool()
    for pool in list_registered_pools():
        if pool.name == name_or_path and pool.exists():
            return pool if pool.kind == PoolKind.PULLED else get_checkout(pool.root)
    path = os.path.join(cwd or os.getcwd(), os.path.expanduser(name_or_path))
    for root in (path, os.path.join(path, EMBEDDED_DIRECTORY)):
        if is_pool(root):
            return get_checkout(root)
    checkout = find_enclosing_checkout(cwd)
    if checkout and checkout.name == name_or_path:
        return checkout
    raise NotFoundError(
        f"No pool has the name or path `{name_or_path}`.",
        "List the pools with `evox pool list`, or create one with `evox init`.",
    )


def resolve_team_pool(pool: str | None, cwd: str | None) -> PoolLocation:
    """Return the pool named `pool` or else the checkout at `cwd`, or raise NotFoundError."""
    location = resolve_pool(pool, cwd) if pool else find_enclosing_checkout(cwd)
    if not location:
        raise NotFoundError(
            f"There is no pool in {cwd or os.getcwd()}.",
            "Run the command in the checkout of a pool, or specify a pool.",
        )
    return location


def register_pool(location: PoolLocation, **details: object) -> str:
    """Add or update `location`, with `details`, in the `pools` setting.

    Return the registered name, which has a numeric suffix if `location.name` is in use.
    """
    with home.edit_settings() as settings:
        pools = settings.setdefault("pools", {})
        previous_names = [name for name, entry in pools.items() if entry["path"] == location.root]
        entry = pools.pop(previous_names[0]) if previous_names else {"path": location.root}
        name = location.name
        suffix = 1
        while name == PERSONAL or name in pools:
            suffix += 1
            name = f"{location.name}-{suffix}"
        pools[name] = {**entry, **details}
    location.is_registered = True
    return name


def unregister_pool(name: str) -> PoolLocation:
    """Remove the pool `name` from the `pools` setting and return it, or raise NotFoundError."""
    location = next((pool for pool in list_registered_pools() if pool.name == name), None)
    if not location:
        raise NotFoundError(
            f"No pulled or trusted pool is named `{name}`.", "List the pools with `evox pool list`."
        )
    with home.edit_settings() as settings:
        settings["pools"].pop(name, None)
    return location
