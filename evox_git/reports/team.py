"""Measure a team's use of its pools from their ledgers. No journal is read."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from evox_git.errors import NotFoundError
from evox_git.index.pool_set import PoolSet
from evox_git.journal.reader import format_timestamp
from evox_git.pool import locations
from evox_git.pool.fold import SignedEntry
from evox_git.pool.locations import PoolKind, PoolLocation, PoolTier
from evox_git.records.verbs import Verb
from evox_git.reports.period import Period
from evox_git.reports.rates import Delivery, Response, compute_feedback_rate
from evox_git.reports.results import MemberActivity, ReportScope, Usage

# The counter for each verb.
_COUNTER_NAMES = {
    "deposit": "deposits",
    Verb.APPROVE: "approvals",
    Verb.QUARANTINE: "quarantines",
    Verb.HIT: "hits",
    Verb.NEGATE: "negations",
    Verb.OPEN: "sessions",
}
_SELECT_NEW_GENES = """
SELECT id, signer, json_extract(fields, '$.created') AS created FROM genes WHERE created >= ?
"""


class _Contribution(NamedTuple):
    """A deposit or a ledger entry."""

    verb: str
    signer: str
    timestamp: str


def find_team_pools(pool: str | None, cwd: str | None) -> list[PoolLocation]:
    """Return the pool named `pool`, or else the checkout at `cwd`, or else all team pools."""
    if pool is not None:
        candidates = [locations.resolve_pool(pool, cwd)]
    elif checkout := locations.find_enclosing_checkout(cwd):
        candidates = [checkout]
    else:
        candidates = [p for p in locations.list_registered_pools() if p.tier != PoolTier.COMMUNITY]
    team_pools = [location for location in candidates if location.exists()]
    if not team_pools or team_pools[0].kind == PoolKind.PERSONAL:
        raise NotFoundError(
            "There is no team pool to report on.",
            "Run the command in a team pool, name one with --pool, or omit --team.",
        )
    return team_pools


def measure_team_usage(pools: PoolSet, period: Period) -> Usage:
    """Return the activity and the feedback rate of `pools` in `period`."""
    start = format_timestamp(period.start_time)
    entries = [entry for entry in pools.find_entries(*_COUNTER_NAMES) if entry.timestamp >= start]
    contributions = _list_deposits(pools, start)
    contributions += (_Contribution(e.verb, e.signer, e.timestamp) for e in entries)
    occurrences = (
        (_COUNTER_NAMES[item.verb], datetime.fromisoformat(item.timestamp).timestamp())
        for item in contributions
    )
    counts = period.count_activity(list(_COUNTER_NAMES.values()), occurrences)
    return {
        "scope": ReportScope.TEAM,
        "title": f"Pool {', '.join(index.location.name for index in pools.indexes)}",
        "activity": counts.totals,
        "series": counts.series,
        "series_days": counts.bucket_days,
        "backfill": compute_feedback_rate(_iter_feedback_history(entries)),
        "recurrence": None,
        "members": _count_by_member(pools, contributions),
        "warnings": [],
    }


def _list_deposits(pools: PoolSet, start: str) -> list[_Contribution]:
    rows = {row for index in pools.indexes for row in index.db.execute(_SELECT_NEW_GENES, [start])}
    return [
        _Contribution("deposit", signer, created)
        for gene_id, signer, created in rows
        if pools.find_containing_pools(gene_id)
    ]


def _iter_feedback_history(entries: Sequence[SignedEntry]) -> Iterator[Delivery | Response]:
    # The keys include the signer, so that one member's feedback does not answer another's session.
    for entry in entries:
        if entry.verb == Verb.OPEN:
            yield Delivery([entry.signer + gene_id for gene_id in entry.payload.get("genes", ())])
        elif entry.verb in (Verb.HIT, Verb.NEGATE):
            yield Response([entry.signer + entry.subject])


def _count_by_member(
    pools: PoolSet, contributions: Sequence[_Contribution]
) -> list[MemberActivity]:
    counts_by_name: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (signer, verb), count in Counter((c.signer, c.verb) for c in contributions).items():
        counts_by_name[pools.get_author_name(signer)][verb] += count
    return [
        {
            "name": name,
            "deposits": counts["deposit"],
            "decisions": counts[Verb.APPROVE] + counts[Verb.QUARANTINE],
            "feedback": counts[Verb.HIT] + counts[Verb.NEGATE],
            "sessions": counts[Verb.OPEN],
        }
        for name, counts in sorted(counts_by_name.items())
    ]
