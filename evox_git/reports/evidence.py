"""Evaluate whether this machine's journal supports a gene."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple, TypedDict

from evox_git.hooks.holdout import Group
from evox_git.journal.event_log import JournalEventKind, ObservedOutcome
from evox_git.journal.failures import is_evox_command
from evox_git.journal.reader import (
    FormattedEvent,
    JournalEvent,
    format_event,
    format_warnings,
    get_event_verb,
    get_gene_ids,
)
from evox_git.recall.ranking import QueryKind, is_match, parse_query
from evox_git.records.gene_fields import GeneFields
from evox_git.reports.event_filter import RelatedEvents, find_related_events
from evox_git.text.gene_features import GeneFeatures

MAX_LISTED_EVENTS = 20
# Texts are ranked most similar first, so after this many misses the rest are unlikely to match.
_MAX_MISSES = 20
_MAX_RANKED_TEXTS = 150


class EvidenceLevel(StrEnum):
    STRONG = "strong"
    WEAK = "weak"
    NONE = "none"


class EventWeight(StrEnum):
    """How one event counts for a gene. Events are listed in this order."""

    AGAINST = "against"
    STRONG = "strong"
    WEAK = "weak"


class EvidenceEvent(FormattedEvent):
    weight: EventWeight
    why: str


class EvidenceSummary(TypedDict):
    level: EvidenceLevel
    counts: dict[EventWeight, int]
    events: list[EvidenceEvent]
    warnings: list[str]


class _Reason(NamedTuple):
    weight: EventWeight
    description: str


# By the kind of the event or, for feedback, its verb.
_REASONS = {
    "error": _Reason(EventWeight.STRONG, "a tool failed with this error"),
    "fix": _Reason(EventWeight.STRONG, "this error occurred and was resolved"),
    "hit": _Reason(EventWeight.STRONG, "it was reported to help"),
    "injection": _Reason(EventWeight.STRONG, "it was injected"),
    "negate": _Reason(EventWeight.AGAINST, "it was reported not to help"),
    "recall": _Reason(EventWeight.WEAK, "it was recalled"),
    "verification": _Reason(EventWeight.WEAK, "a verification note names it"),
    "session-open": _Reason(EventWeight.WEAK, "a session recalled it"),
}
_DISPUTED_INJECTION = _Reason(EventWeight.WEAK, "it was injected, but has more negations than hits")
_OBSERVED_RECOVERY = _Reason(EventWeight.STRONG, "the failing command later succeeded")
_MATCHING_TASK = _Reason(EventWeight.WEAK, "the text matches its subject")


def summarize_evidence(gene_id: str, fields: GeneFields) -> EvidenceSummary:
    """Return the evidence level of a gene, and the events for and against it.

    An event's text is evidence if recall would return the gene for it. The gene's deposit is not.
    """
    problems: list[str] = []
    (related,) = find_related_events({gene_id: fields}, problems)
    weights = list(EventWeight)
    evidence = sorted(
        _iter_evidence(related), key=lambda item: (weights.index(item[0].weight), -item[1]["at"])
    )
    counts = Counter(reason.weight for reason, _ in evidence)
    return {
        "level": _compute_level(evidence),
        "counts": {weight: counts[weight] for weight in weights},
        "events": [
            {**format_event(event), "weight": reason.weight, "why": reason.description}
            for reason, event in evidence[:MAX_LISTED_EVENTS]
        ],
        "warnings": format_warnings(problems),
    }


def get_evidence_levels(genes: Mapping[str, GeneFields]) -> dict[str, EvidenceLevel]:
    """Return the evidence level of each of `genes` by id, reading the journal once."""
    return {
        related.gene_id: _compute_level(_iter_evidence(related))
        for related in find_related_events(genes, problems=[])
    }


def _compute_level(evidence: Iterable[tuple[_Reason, JournalEvent]]) -> EvidenceLevel:
    level = EvidenceLevel.NONE
    for reason, _ in evidence:
        if reason.weight == EventWeight.STRONG:
            return EvidenceLevel.STRONG
        if reason.weight == EventWeight.WEAK:
            level = EvidenceLevel.WEAK
    return level


def _iter_evidence(related: RelatedEvents) -> Iterator[tuple[_Reason, JournalEvent]]:
    events = [event for event in related.iter_id_events() if related.gene_id in get_gene_ids(event)]
    verb_counts = Counter(map(get_event_verb, events))
    for event in events:
        if (
            event["kind"] == JournalEventKind.INJECTION
            and verb_counts["negate"] > verb_counts["hit"]
        ):
            yield _DISPUTED_INJECTION, event
        elif event["kind"] == JournalEventKind.OUTCOME:
            is_withheld = event.get("group") == Group.WITHHELD
            if event.get("outcome") == ObservedOutcome.RECOVERED and not is_withheld:
                yield _OBSERVED_RECOVERY, event
        elif reason := _REASONS.get(get_event_verb(event)):
            yield reason, event
    for event in _iter_matching_events(related, QueryKind.ERROR):
        yield _REASONS[event["kind"]], event
    for event in _iter_matching_events(related, QueryKind.TASK):
        yield _MATCHING_TASK, event


def _iter_matching_events(related: RelatedEvents, kind: QueryKind) -> Iterator[JournalEvent]:
    """Yield the events whose text, as a query of the given `kind`, recalls the gene."""
    gene = GeneFeatures(related.fields)
    is_match_by_text: dict[str, bool] = {}
    miss_count = 0
    for event in related.iter_similar_events(kind):
        if related.gene_id in get_gene_ids(event) or is_evox_command(event.get("command", "")):
            continue
        text = event.get("text", "")
        if text not in is_match_by_text:
            if miss_count == _MAX_MISSES or len(is_match_by_text) == _MAX_RANKED_TEXTS:
                return
            is_match_by_text[text] = is_match(gene, parse_query(text, kind))
            if not is_match_by_text[text]:
                miss_count += 1
        if is_match_by_text[text]:
            yield event
