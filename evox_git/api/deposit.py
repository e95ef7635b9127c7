"""Deposit genes in a pool."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict, Unpack

from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.pool.locations import PoolKind, get_personal_pool
from evox_git.records.drafts import Draft
from evox_git.store.deposit import DepositResult, DepositSettings, deposit_genes
from evox_git.store.drafts import read_draft_files
from evox_git.store.transaction import select_destination


class DepositOptions(TypedDict, total=False):
    """The keyword arguments of `deposit_drafts`."""

    approve: bool
    shareable: bool
    defaults: Mapping[str, Any] | None
    derive: bool
    pool: str | None
    cwd: str | None


def deposit(genes: Iterable[Mapping[str, Any]], **options: Unpack[DepositOptions]) -> DepositResult:
    """Deposit `genes`, which are mappings of gene fields. See `deposit_drafts` for `options`."""
    drafts = [("", Draft(number, dict(gene), {})) for number, gene in enumerate(genes, 1)]
    return deposit_drafts(drafts, **options)


def deposit_files(paths: Iterable[str], **options: Unpack[DepositOptions]) -> DepositResult:
    """Deposit the genes in the files at `paths`. See `deposit_drafts` for `options`."""
    return deposit_drafts(list(read_draft_files(paths)), **options)


@retry_on_corruption
def deposit_drafts(
    drafts: Sequence[tuple[str, Draft]],
    *,
    approve: bool = False,
    shareable: bool = False,
    defaults: Mapping[str, Any] | None = None,
    derive: bool = True,
    pool: str | None = None,
    cwd: str | None = None,
) -> DepositResult:
    """Deposit the valid `drafts` in one commit, and list the others under `refused`.

    `approve` approves new genes if the pool's policy allows their author to. `shareable` selects
    the checkout at `cwd` as the destination, or else marks the genes for `share`. `defaults` has
    values for missing fields. If `derive` is false, `error` is not masked and no field is derived.
    A gene's `references` and evident scope are derived from the project at `cwd`.
    With `shareable`, a pulled `pool` is the target of `share`; the genes go to the personal pool.
    """
    location = select_destination(cwd, pool, prefer_checkout=shareable)
    target = None
    if shareable and location.kind == PoolKind.PULLED:
        target, location = location, get_personal_pool()
    settings = DepositSettings(approve, shareable, defaults or {}, derive, cwd, target)
    with PoolSet.open(cwd, pool) as pools:
        return deposit_genes(pools, location, drafts, settings)
