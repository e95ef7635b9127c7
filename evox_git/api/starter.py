"""Deposit the starter pack: the bundled genes for common errors."""

from pathlib import Path

import evox_git
from evox_git.api.deposit import deposit
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.store.deposit import DepositResult
from evox_git.store.drafts import extract_unsigned_fields, read_draft_files
from evox_git.store.starter_upgrades import STARTER_PROVENANCE, select_starter_versions
from evox_git.store.transaction import select_destination


def list_pack_files() -> list[str]:
    """Return the paths of the starter pack's draft files."""
    directory = Path(evox_git.__file__).with_name("starter")
    return sorted(str(path) for path in directory.glob("*.yaml"))


@retry_on_corruption
def deposit_starter_genes(*, pool: str | None = None, cwd: str | None = None) -> DepositResult:
    """Deposit and approve the starter pack in `pool`, superseding outdated, approved copies.

    Other genes that are already there keep their state.
    """
    drafts = read_draft_files(list_pack_files())
    genes = [extract_unsigned_fields(draft.content) for _, draft in drafts]
    location = select_destination(cwd, pool, prefer_checkout=False)
    if location.exists():
        with PoolSet.open(cwd, pool) as pools:
            genes = select_starter_versions(pools, pools.get_index(location), genes)
    defaults = {"provenance": STARTER_PROVENANCE}
    return deposit(genes, approve=True, defaults=defaults, derive=False, pool=pool, cwd=cwd)
