"""Reduce the journal to counts of the conversations in each holdout group.

A conversation takes part from its first match on, when its group is drawn. Every such conversation
has a value for each measure, so nothing that happens after the draw selects conversations.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypedDict

from evox_git.hooks.holdout import MAX_PERCENT, Group
from evox_git.hooks.injection import Trigger
from evox_git.journal.event_log import JournalEventKind, ObservedOutcome, read_events
from evox_git.journal.reader import JournalEvent, get_gene_ids

_RELEVANT_KINDS = (
    JournalEventKind.ASSIGNMENT,
    JournalEventKind.ERROR,
    JournalEventKind.RECALL,
    JournalEventKind.OUTCOME,
    JournalEventKind.PROMPT,
)


class GroupCounts(TypedDict):
    """Sums over the conversations of one group. The sum of squares determines the variance."""

    conversations: int
    recurred: int
    unrecovered: int
    failed_calls: int
    failed_calls_squared: int


class Stratum(TypedDict):
    """The conversations that were assigned while the holdout was `percent`."""

    percent: int
    injected: GroupCounts
    withheld: GroupCounts


@dataclass(slots=True)
class _Conversation:
    percent: int
    is_withheld: bool
    # The genes that matched an error from which the current task has not recovered.
    open_gene_ids: set[str]
    unrecovered_gene_ids: set[str]
    has_recurred: bool = False
    failed_call_count: int = 0
    # Failed calls that count only if their recall, the next event of the call, finds a gene.
    uncounted_call_ids: set[str] = field(default_factory=set)

    def add_event(self, event: JournalEvent) -> None:
        call_id = event.get("call", "")
        match event["kind"]:
            case JournalEventKind.PROMPT:
                self.open_gene_ids.clear()
            case JournalEventKind.ERROR if self.open_gene_ids:
                self.failed_call_count += 1
                self.uncounted_call_ids.discard(call_id)
            case JournalEventKind.ERROR:
                self.uncounted_call_ids.add(call_id)
            case JournalEventKind.RECALL if event.get("trigger") == Trigger.ERROR:
                gene_ids = get_gene_ids(event)
                self.failed_call_count += bool(gene_ids) and call_id in self.uncounted_call_ids
                self.open_gene_ids.update(gene_ids)
                self.unrecovered_gene_ids.update(gene_ids)
            case JournalEventKind.OUTCOME if event.get("outcome") == ObservedOutcome.RECURRED:
                self.has_recurred = True
            case JournalEventKind.OUTCOME:
                self.open_gene_ids.difference_update(get_gene_ids(event))
                self.unrecovered_gene_ids.difference_update(get_gene_ids(event))

    def to_stratum(self) -> Stratum:
        counts: GroupCounts = {
            "conversations": 1,
            "recurred": int(self.has_recurred),
            "unrecovered": int(bool(self.unrecovered_gene_ids)),
            "failed_calls": self.failed_call_count,
            "failed_calls_squared": self.failed_call_count**2,
        }
        empty = sum_counts([])
        injected, withheld = (empty, counts) if self.is_withheld else (counts, empty)
        return {"percent": self.percent, "injected": injected, "withheld": withheld}


def read_strata() -> list[Stratum]:
    """Return the counts of the whole journal."""
    return count_conversations(read_events(*_RELEVANT_KINDS))


def count_conversations(events: Iterable[JournalEvent]) -> list[Stratum]:
    """Return the counts of the assigned conversations in `events`, which are oldest first."""
    conversations: list[_Conversation] = []
    # An id can be assigned again after its state was evicted.
    latest_by_key: dict[tuple[str, str], _Conversation] = {}
    for event in events:
        key = event.get("host", ""), event.get("conversation", "")
        if event["kind"] != JournalEventKind.ASSIGNMENT:
            if key in latest_by_key:
                latest_by_key[key].add_event(event)
        elif event.get("percent") in range(1, MAX_PERCENT + 1):
            gene_ids = get_gene_ids(event) if event.get("trigger") == Trigger.ERROR else []
            is_withheld = event.get("group") == Group.WITHHELD
            conversation = _Conversation(event["percent"], is_withheld, {*gene_ids}, {*gene_ids})
            conversations.append(conversation)
            latest_by_key[key] = conversation
    return merge_strata([conversation.to_stratum() for conversation in conversations])


def merge_strata(strata: list[Stratum]) -> list[Stratum]:
    """Return one stratum for each percentage in `strata`."""
    return [
        {
            "percent": percent,
            "injected": sum_counts([s["injected"] for s in strata if s["percent"] == percent]),
            "withheld": sum_counts([s["withheld"] for s in strata if s["percent"] == percent]),
        }
        for percent in sorted({stratum["percent"] for stratum in strata})
    ]


def sum_counts(groups: list[GroupCounts]) -> GroupCounts:
    return {
        "conversations": sum(group["conversations"] for group in groups),
        "recurred": sum(group["recurred"] for group in groups),
        "unrecovered": sum(group["unrecovered"] for group in groups),
        "failed_calls": sum(group["failed_calls"] for group in groups),
        "failed_calls_squared": sum(group["failed_calls_squared"] for group in groups),
    }
