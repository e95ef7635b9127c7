"""Find the genes that recall cannot return, and those that are stale, duplicated or negated."""

from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.recall.lint import LintResult, lint_pools


@retry_on_corruption
def lint_genes(*, pool: str | None = None, cwd: str | None = None) -> LintResult:
    """Check the approved and pending genes of the pools in use, or only those of `pool`."""
    with PoolSet.open(cwd, pool) as pools:
        return lint_pools(pools, pools.indexes[:1] if pool else pools.indexes, cwd)
