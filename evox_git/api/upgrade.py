"""Upgrade a pool's workflows, hooks and checker."""

from collections.abc import Sequence
from typing import TypedDict

from evox_git.errors import GuardError
from evox_git.pool.locations import PoolKind, resolve_team_pool
from evox_git.scaffold.install_source import parse_install_source
from evox_git.scaffold.upgrading import upgrade_pool


class UpgradeResult(TypedDict):
    """An upgrade to evox `version`. `commit` is None in a dry run, or if nothing changed."""

    pool: str
    version: str
    source: str | None
    commit: str | None
    changed: list[str]
    removed: list[str]
    conflicts: dict[str, str]  # the template's changes that local edits override, as diffs


def upgrade(
    *,
    source: str | None = None,
    forges: Sequence[str] = (),
    workflows: Sequence[str] = (),
    dry_run: bool = False,
    pool: str | None = None,
    cwd: str | None = None,
) -> UpgradeResult:
    """Update the template files and the checker of the checkout `pool` in one commit.

    `source` is the `URL[@REVISION]` of evox to pin, `forges` replaces the forges that have files,
    and `workflows` adds optional workflows.
    """
    location = resolve_team_pool(pool, cwd)
    if location.kind != PoolKind.CHECKOUT:
        raise GuardError(
            f"Pool {location.name} is not a team pool's checkout, so it has no files to upgrade.",
            "Run the command in a clone of the team pool.",
        )
    install_source = parse_install_source(source) if source else None
    result = upgrade_pool(location, install_source, forges, workflows, dry_run)
    pinned = result.manifest.source
    return {
        "pool": location.name,
        "version": result.manifest.version,
        "source": f"{pinned.url}@{pinned.revision}" if pinned else None,
        "commit": result.commit,
        "changed": sorted(path for path, content in result.edits.items() if content is not None),
        "removed": sorted(path for path, content in result.edits.items() if content is None),
        "conflicts": result.conflicts,
    }
