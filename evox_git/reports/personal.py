"""Measure one user's use of recall from the journal."""

from collections.abc import Iterator, Sequence

from evox_git.hooks.holdout import Group
from evox_git.index.pool_set import PoolSet
from evox_git.journal.event_log import JournalEventKind, read_events
from evox_git.journal.reader import JournalEvent, get_event_verb, get_gene_ids
from evox_git.reports.error_lists import list_frequent_errors, list_recurring_errors
from evox_git.reports.harvest import load_error_groups
from evox_git.reports.period import Period
from evox_git.reports.rates import Delivery, Response, compute_feedback_rate
from evox_git.reports.recurrence import RecurrenceTracker
from evox_git.reports.results import MAX_ROWS, ReportScope, Usage

# The counter for each event kind, verb or outcome. "found" is a recall that returned a gene.
_COUNTER_NAMES = {
    "prompt": "prompts",
    "recall": "recalls",
    "found": "recalls_found",
    "injection": "injections",
    "error": "errors",
    "fix": "fixes",
    "recovered": "observed_recoveries",
    "recurred": "observed_recurrences",
    "deposit": "deposits",
    "hit": "hits",
    "negate": "negations",
    "verification": "verifications",
    "session-open": "sessions",
    "skill-use": "skill_uses",
}
_HOOK_TRIGGERS = ("T1", "T2", "T3")


def measure_personal_usage(pools: PoolSet, period: Period) -> Usage:
    """Return the activity and the rates of the journal's events in `period`."""
    events = list(read_events(since=period.start_time))
    error_groups, sources = load_error_groups((), period.days)
    counts = period.count_activity(list(_COUNTER_NAMES.values()), _iter_occurrences(events))
    recurrence = RecurrenceTracker(events)
    return {
        "scope": ReportScope.PERSONAL,
        "title": "Your agents",
        "activity": counts.totals,
        "series": counts.series,
        "series_days": counts.bucket_days,
        "backfill": compute_feedback_rate(_iter_feedback_history(events)),
        "recurrence": recurrence.compute_rates(),
        "errors": list_frequent_errors(pools, error_groups, MAX_ROWS),
        "recurring": list_recurring_errors(pools, error_groups, MAX_ROWS),
        "warnings": sources["warnings"],
    }


def _iter_occurrences(events: Sequence[JournalEvent]) -> Iterator[tuple[str, float]]:
    for event in events:
        if name := _COUNTER_NAMES.get(get_event_verb(event)):
            yield name, event["at"]
        is_outcome = event["kind"] == JournalEventKind.OUTCOME
        is_injected_outcome = is_outcome and event.get("group") != Group.WITHHELD
        if is_injected_outcome and (name := _COUNTER_NAMES.get(event.get("outcome", ""))):
            yield name, event["at"]
        if event["kind"] == JournalEventKind.RECALL and event.get("genes"):
            yield _COUNTER_NAMES["found"], event["at"]


def _iter_feedback_history(events: Sequence[JournalEvent]) -> Iterator[Delivery | Response]:
    for event in events:
        kind = event["kind"]
        # A hook's recall delivers nothing by itself: the injection that follows it does.
        is_explicit_recall = (
            kind == JournalEventKind.RECALL and event.get("trigger") not in _HOOK_TRIGGERS
        )
        if is_explicit_recall or kind == JournalEventKind.INJECTION:
            yield Delivery(get_gene_ids(event))
        elif kind in (JournalEventKind.FEEDBACK, JournalEventKind.VERIFICATION):
            yield Response(get_gene_ids(event))
