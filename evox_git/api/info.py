"""Summarize an installation."""

import os
from collections import Counter
from typing import TypedDict

from evox_git import __version__, home
from evox_git.api.pools import PoolInfo, list_pools
from evox_git.doctor.hosts import HostActivity, list_host_activity
from evox_git.errors import EvoxError
from evox_git.index.inventory import list_all_locations, map_genes_to_pools
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.installer.status import list_installations
from evox_git.journal.event_log import list_segment_paths
from evox_git.journal.storage import get_journal_path
from evox_git.pool.fold import GeneState
from evox_git.store import identity


class JournalInfo(TypedDict):
    path: str
    bytes: int


class InfoResult(TypedDict):
    """An overview of the installation. `genes` has the number of genes in each state."""

    version: str
    home: str
    key: str | None
    key_file: str
    pools: list[PoolInfo]
    genes: dict[GeneState, int]
    hosts: list[HostActivity]
    journal: JournalInfo
    warnings: list[str]


@retry_on_corruption
def get_installation_info(*, cwd: str | None = None) -> InfoResult:
    """Describe the key, pools, hosts and journal in use in `cwd`. No key or pool is created."""
    pool_infos = list_pools(cwd)["pools"]
    unreadable_roots = {pool["path"] for pool in pool_infos if pool["fault"]}
    readable_pools = [pool for pool in list_all_locations(cwd) if pool.root not in unreadable_roots]
    with PoolSet(readable_pools) as pools:
        pools.refresh_edited_files()
        state_counts = Counter(map(pools.get_state, map_genes_to_pools(pools)))
        warnings = pools.list_warnings()
    try:
        signer = identity.load_existing_signer()
    except EvoxError as error:
        signer = None
        warnings.append(f"{error.cause} See `evox doctor`.")
    return {
        "version": __version__,
        "home": home.get_data_path(),
        "key": signer.key if signer else None,
        "key_file": identity.get_key_source(),
        "pools": pool_infos,
        "genes": {state: state_counts[state] for state in GeneState},
        "hosts": list_host_activity(list_installations(cwd)),
        "journal": {
            "path": get_journal_path(),
            "bytes": sum(map(os.path.getsize, list_segment_paths())),
        },
        "warnings": warnings,
    }
