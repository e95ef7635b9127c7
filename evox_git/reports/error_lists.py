"""The report's lists of errors. They come from `harvest`, so that the two commands agree."""

from collections.abc import Sequence
from itertools import islice
from typing import TypedDict

from evox_git.index.pool_set import PoolSet
from evox_git.reports.error_groups import ErrorGroup
from evox_git.reports.harvest import ErrorStatus, describe_error


class ErrorRow(TypedDict):
    """An error group. `injected` is the number of its conversations that received a fix."""

    id: str
    status: ErrorStatus
    summary: str
    count: int
    conversations: int
    injected: int
    gene: str | None


def list_frequent_errors(
    pools: PoolSet, groups: Sequence[ErrorGroup], limit: int
) -> list[ErrorRow]:
    """Return the `limit` non-trivial errors in `groups` with the most occurrences."""
    rows = (_build_row(pools, group) for group in sorted(groups, key=lambda g: -len(g.failures)))
    return list(islice((row for row in rows if row["status"] != ErrorStatus.TRIVIAL), limit))


def list_recurring_errors(
    pools: PoolSet, groups: Sequence[ErrorGroup], limit: int
) -> list[ErrorRow]:
    """Return the first `limit` errors in `groups` that recurred although a gene matches them."""
    rows = (_build_row(pools, group) for group in groups if group.has_recurred)
    return list(islice((row for row in rows if row["status"] == ErrorStatus.RECURRING), limit))


def _build_row(pools: PoolSet, group: ErrorGroup) -> ErrorRow:
    error = describe_error(pools, group)
    return {
        "id": error["id"],
        "status": error["status"],
        "summary": error["summary"],
        "count": error["count"],
        "conversations": error["conversations"],
        "injected": len({(f.host, f.conversation) for f in group.failures if f.has_received_fix}),
        "gene": error["gene"],
    }
