"""Messages for the user: that genes wait for review, and that a project's pool is not trusted."""

import os
import time

from evox_git.hosts.events import HookEvent
from evox_git.hosts.registry import get_host
from evox_git.index.pool_index import IndexNotReadyError, PoolIndex
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.journal.state import get_topic_state
from evox_git.pool import locations
from evox_git.pool.fold import GeneState
from evox_git.pool.layout import EMBEDDED_DIRECTORY
from evox_git.pool.locations import PoolKind, PoolLocation, PoolTier
from evox_git.scope.repositories import find_top_level
from evox_git.stat_keys import get_stat_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STATE_TOPIC = "notices"
_PENDING_INTERVAL_SECONDS = 86_400
# Counting opens every pool, which is too slow to repeat at each prompt.
_CHECK_INTERVAL_SECONDS = 600
_MAX_COUNTED_GENES = 99
_MAX_PROJECTS = 200
# A value that changes when a gene is added, even if the index is rebuilt in another order.
_SELECT_VERSION = "SELECT count(*) || (SELECT id FROM genes ORDER BY n DESC LIMIT 1) FROM genes"
_SELECT_UNDECIDED_GENES = """
SELECT id FROM genes WHERE NOT EXISTS (
    SELECT 1 FROM entries
    WHERE subject = genes.id AND verb IN ('approve', 'quarantine') AND NOT void
)
"""


def pop_due_notices(event: HookEvent, has_deposited: bool) -> str:
    """Return the due notices, and record them. `has_deposited` is whether the agent just did."""
    if not event.can_notify_user:
        return ""
    state_file = get_topic_state(_STATE_TOPIC)
    with state_file as values:
        notices = [
            _pop_trust_notice(event, values),
            _pop_pending_notice(event, has_deposited, values),
        ]
    # A notice that is not recorded would be repeated at every prompt.
    return "\n".join(filter(None, notices)) if state_file.is_saved else ""


def _pop_pending_notice(event: HookEvent, has_deposited: bool, values: dict[str, Any]) -> str:
    if 0 <= time.time() - values.get("pending_at", 0) < _PENDING_INTERVAL_SECONDS:
        return ""
    is_recently_checked = 0 <= time.time() - values.get("checked_at", 0) < _CHECK_INTERVAL_SECONDS
    # Every write to the personal pool replaces git's index file.
    version = get_stat_key(os.path.join(locations.get_personal_pool().root, ".git", "index"))
    if is_recently_checked and version == values.get("checked_version") and not has_deposited:
        return ""
    try:
        count, pool_name = _count_pending_genes(_list_pools(event.cwd, has_deposited), values)
    except IndexNotReadyError:
        return ""
    if not count:
        values.update(checked_at=time.time(), checked_version=version)
        return ""
    import shlex

    values["pending_at"] = time.time()
    count_text = f"{_MAX_COUNTED_GENES}+" if count > _MAX_COUNTED_GENES else str(count)
    subject = "1 deposited fix waits" if count == 1 else f"{count_text} deposited fixes wait"
    pool_option = [] if pool_name == locations.PERSONAL else ["--pool", pool_name]
    command = shlex.join([event.program, "review", *pool_option])
    return f"evox: {subject} for review. Run `{command}` in a terminal."


def _list_pools(cwd: str, has_deposited: bool) -> list[PoolLocation]:
    """Return the trusted pools, preceded by the work tree at `cwd` if it is one's checkout.

    A shareable deposit is written to the work tree. Updating its index is slow, so an outdated one
    is included only if the agent `has_deposited`.
    """
    pools = locations.list_active_pools(trusted_only=True)
    root = find_top_level(os.path.realpath(cwd))
    for pool in pools:
        if pool.kind == PoolKind.BRANCH and pool.repository_directory == root:
            checkout = PoolLocation(pool.name, PoolKind.CHECKOUT, pool.root, pool.tier, pool.scenes)
            index = PoolIndex(checkout, blocking=False)
            is_current = index.is_current()
            index.db.close()
            if is_current or has_deposited:
                return [checkout, *pools]
    return pools


@retry_on_corruption
def _count_pending_genes(
    pool_locations: list[PoolLocation], values: dict[str, Any]
) -> tuple[int, str]:
    """Return the number of pending genes and the name of a pool, the personal one if it has any.

    The notice state `values` remembers the indexes that had none, to avoid scanning them again.
    """
    with PoolSet(pool_locations, blocking=False) as pools:
        for index in reversed(pools.indexes):
            # Every gene of a community pool is pending, and none waits for the user.
            if index.location.tier == PoolTier.COMMUNITY:
                continue
            version = index.query_value(_SELECT_VERSION)
            reviewed_versions = values.setdefault("reviewed", {})
            key = f"{index.location.kind}-{index.location.key}"
            if reviewed_versions.get(key) == version:
                continue
            count = 0
            for gene_id in index.query_column(_SELECT_UNDECIDED_GENES):
                is_in_use = bool(pools.find_containing_pools(gene_id))
                count += is_in_use and pools.get_state(gene_id) == GeneState.PENDING
                if count > _MAX_COUNTED_GENES:
                    break
            if count:
                return count, index.location.name
            reviewed_versions[key] = version
    return 0, ""


def _pop_trust_notice(event: HookEvent, values: dict[str, Any]) -> str:
    root = find_top_level(os.path.realpath(event.cwd))
    notified_roots = values.get("untrusted", [])
    if root is None or root in notified_roots:
        return ""
    trusted_pools = [p for p in locations.list_registered_pools() if p.tier == PoolTier.OFFICIAL]
    # A pulled pool can be a clone of this project's pool.
    if any(p.kind == PoolKind.PULLED or p.repository_directory == root for p in trusted_pools):
        return ""
    if locations.is_pool(root) or locations.is_pool(os.path.join(root, EMBEDDED_DIRECTORY)):
        notice = (
            "evox: this project has a pool of fixes that you have not trusted, so your agent "
            f"receives none of them. To use it, run `{event.program} pool trust` in the project."
        )
    elif not trusted_pools and _has_committed_hooks(event.host, root, values):
        notice = (
            "evox: this project installs evox's hooks, but you trust no team pool, so your agent "
            f"receives no team fixes. Run `{event.program} join` with the URL of your team's pool."
        )
    else:
        return ""
    values["untrusted"] = [*notified_roots, root][-_MAX_PROJECTS:]
    return notice


def _has_committed_hooks(host_name: str, root: str, values: dict[str, Any]) -> bool:
    """Return whether the host's files in `root` name evox, unless `values` has inspected them."""
    host = get_host(host_name)
    directory = os.path.join(root, host.project_directory)
    # A home directory can be a repository, and its configuration directory is the user's own.
    if not os.path.isdir(directory) or directory == host.get_config_directory():
        return False
    version = f"{directory} {os.stat(directory).st_mtime_ns}"
    if version in values.get("inspected", []):
        return False
    from pathlib import Path

    values["inspected"] = [*values.get("inspected", []), version][-_MAX_PROJECTS:]
    files = host.load_module("install").list_files(Path(directory), Path(root))
    return any(file.path.is_file() and b"evox" in file.path.read_bytes() for file in files)
