"""Import genes from a bundle, from another tool or from notes."""

from pathlib import Path

from evox_git.errors import InputError
from evox_git.exchange.import_sources import read_source
from evox_git.exchange.importer import ImportResult, import_sources
from evox_git.files import StrPath
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.pool.locations import PoolTier
from evox_git.store.transaction import select_destination


@retry_on_corruption
def import_genes(
    *paths: StrPath,
    tier: str = PoolTier.COMMUNITY,
    ledgers: StrPath | None = None,
    dry_run: bool = False,
    pool: str | None = None,
    cwd: str | None = None,
) -> ImportResult:
    """Import the valid genes at `paths` in one commit, and list the others under `refused`.

    The `official` `tier` approves them. `ledgers` is pi-evox-lab's `experiments` directory, if
    that is not next to the store. With `dry_run`, nothing is written.
    """
    if tier not in PoolTier:
        raise InputError(f"`{tier[:40]}` is not a valid `tier`.", f"Use {' or '.join(PoolTier)}.")
    ledgers_directory = Path(cwd or "", ledgers) if ledgers else None
    sources = [read_source(Path(cwd or "", path), ledgers_directory) for path in paths]
    location = select_destination(cwd, pool, prefer_checkout=False)
    with PoolSet.open(cwd, pool) as pools:
        return import_sources(pools, location, sources, PoolTier(tier), dry_run)
