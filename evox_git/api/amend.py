"""Amend a gene."""

from collections.abc import Mapping, Sequence
from typing import Any

from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.store.amendment import AmendRequest, AmendResult, amend_gene


@retry_on_corruption
def amend(
    subject: str,
    changes: Mapping[str, Any] | None = None,
    *,
    add_errors: Sequence[str] = (),
    exclude_errors: Sequence[str] = (),
    approve: bool = False,
    pool: str | None = None,
    cwd: str | None = None,
) -> AmendResult:
    """Sign the current content of the gene file `subject`, an id or a path, with `changes` applied.

    `add_errors` become variants, and `exclude_errors` exclusions. The original is superseded if
    either is given, or if it was merged, shared or given feedback; any other is replaced. `approve`
    also approves the new gene, if the pool's policy allows that.
    """
    request = AmendRequest(changes or {}, add_errors, exclude_errors, approve, cwd)
    with PoolSet.open(cwd, pool) as pools:
        return amend_gene(pools, subject, request, pool)
