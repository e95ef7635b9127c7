"""Select the latest journal events and ledger decisions."""

from collections.abc import Sequence
from itertools import islice
from typing import TypedDict

from evox_git.errors import InputError
from evox_git.index.pool_set import PoolSet
from evox_git.journal.event_log import JournalEventKind, read_events
from evox_git.journal.reader import (
    FormattedEvent,
    format_event,
    format_timestamp,
    format_warnings,
    get_gene_ids,
)
from evox_git.pool.fold import DECISION_STATES
from evox_git.reports.period import Period

# The kind of an approval or a quarantine, which the ledger stores instead of the journal.
DECISION_KIND = "decision"
# `islice` rejects a larger limit on some platforms.
_MAX_LIMIT = 2**31 - 1


class Timeline(TypedDict):
    events: list[FormattedEvent]
    warnings: list[str]


def build_timeline(
    pools: PoolSet,
    limit: int,
    kinds: Sequence[str],
    days: int | None,
    gene_prefix: str,
    host: str | None,
    conversation_prefix: str,
) -> Timeline:
    """Return the last `limit` events that pass the filters, oldest first.

    A filter that is empty or None accepts every event.
    """
    if limit < 1:
        raise InputError(f"--last is {limit}.", "Give 1 or more.")
    since = 0 if days is None else Period(days).start_time
    gene_prefix = gene_prefix.strip().lower()
    problems: list[str] = []
    journal_kinds = [JournalEventKind(kind) for kind in kinds if kind != DECISION_KIND]
    all_events = read_events(
        *journal_kinds, since=since, substring=gene_prefix, newest_first=True, problems=problems
    )
    matching_events = (
        event
        for event in all_events
        if (host is None or event.get("host") == host)
        and event.get("conversation", "").startswith(conversation_prefix)
        and (not gene_prefix or any(gene.startswith(gene_prefix) for gene in get_gene_ids(event)))
    )
    events = []
    if journal_kinds or not kinds:
        events = [format_event(event) for event in islice(matching_events, min(limit, _MAX_LIMIT))]
        events.reverse()
    if (DECISION_KIND in kinds or not kinds) and not host and not conversation_prefix:
        events += _list_decisions(pools, format_timestamp(since), gene_prefix)
        events.sort(key=lambda event: event["at"])
    return {"events": events[-limit:], "warnings": format_warnings(problems)}


def _list_decisions(pools: PoolSet, since: str, gene_prefix: str) -> list[FormattedEvent]:
    """Return one event for each verb of each ledger file, so that a bulk approval is one event."""
    events: dict[tuple[str, str], FormattedEvent] = {}
    for entry in pools.find_entries(*DECISION_STATES):
        if entry.timestamp < since or not entry.subject.startswith(gene_prefix):
            continue
        key = (entry.record_id, entry.verb)
        if key not in events:
            text = f"by {pools.get_author_name(entry.signer)}"
            if reason := entry.payload.get("reason"):
                text += f": {reason}"
            events[key] = FormattedEvent(
                kind=DECISION_KIND, at=entry.timestamp, verb=entry.verb, genes=[], text=text
            )
        events[key]["genes"].append(entry.subject)
    return list(events.values())
