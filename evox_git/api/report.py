"""Report whether recall helps: one user, from the journal, or a team, from its ledger."""

from collections.abc import Sequence
from typing import TypedDict

from evox_git.index.inventory import list_all_locations
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.reports.builder import build_report
from evox_git.reports.effect.counts import Stratum, read_strata
from evox_git.reports.effect.measurement import measure_effect
from evox_git.reports.period import Period
from evox_git.reports.results import Report, ReportScope
from evox_git.reports.team import find_team_pools

DEFAULT_DAYS = 7


class CountsExport(TypedDict):
    path: str
    strata: list[Stratum]


@retry_on_corruption
def get_report(
    *,
    days: int = DEFAULT_DAYS,
    team: bool = False,
    pool: str | None = None,
    html: str | None = None,
    add_counts: Sequence[str] = (),
    cwd: str | None = None,
) -> Report:
    """Return the report on the last `days` days, and write it as a page to the path `html`.

    Giving `pool` implies `team`. The effect includes the counts files `add_counts`.
    """
    period = Period(days)
    if team or pool is not None:
        scope, locations = ReportScope.TEAM, find_team_pools(pool, cwd)
    else:
        scope, locations = ReportScope.PERSONAL, list_all_locations(cwd)
    effect = measure_effect(scope == ReportScope.PERSONAL, add_counts)
    with PoolSet(locations) as pools:
        return build_report(pools, period, scope, html, effect, cwd)


def export_counts(path: str) -> CountsExport:
    """Write the holdout counts of the journal to `path`, for a team's effect."""
    # Imported on demand: pydantic is slow to load.
    from evox_git.reports.effect.count_files import write_counts_file

    strata = read_strata()
    write_counts_file(path, strata)
    return {"path": path, "strata": strata}
