"""List the latest journal events and decisions."""

from collections.abc import Sequence

from evox_git.index.inventory import list_all_locations
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.reports.timeline import Timeline, build_timeline

DEFAULT_EVENT_COUNT = 50


@retry_on_corruption
def get_timeline(
    *,
    last: int = DEFAULT_EVENT_COUNT,
    kinds: Sequence[str] = (),
    days: int | None = None,
    gene: str = "",
    host: str | None = None,
    conversation: str = "",
    cwd: str | None = None,
) -> Timeline:
    """Return the `last` events, oldest first. `gene` and `conversation` are id prefixes."""
    with PoolSet(list_all_locations(cwd)) as pools:
        return build_timeline(pools, last, kinds, days, gene, host, conversation)
