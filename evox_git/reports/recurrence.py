"""Measure whether errors recur within a conversation after their fix was injected."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypedDict

from evox_git.journal.event_log import JournalEventKind
from evox_git.journal.failures import ERROR_TRIGGER
from evox_git.journal.reader import JournalEvent, get_gene_ids
from evox_git.reports.feedback import GeneReportRow
from evox_git.reports.rates import compute_rate
from evox_git.text.error_text import compute_fingerprint


class RecurrenceRate(TypedDict):
    cases: int
    recurred: int
    rate: float | None


class GeneRecurrence(GeneReportRow, RecurrenceRate):
    """The recurrence of the errors for which one gene was injected."""


class RecurrenceRates(TypedDict):
    injected: RecurrenceRate
    not_injected: RecurrenceRate
    ahead: RecurrenceRate
    genes: list[GeneRecurrence]


@dataclass(slots=True)
class _ConversationError:
    """The occurrences of one error in one conversation."""

    count: int = 0
    injected_gene_ids: Sequence[str] = ()
    count_at_injection: int = 1
    is_injected_in_advance: bool = False

    @property
    def has_recurred(self) -> bool:
        return self.count > self.count_at_injection

    @property
    def has_fix(self) -> bool:
        return bool(self.injected_gene_ids) or self.is_injected_in_advance


class RecurrenceTracker:
    """The errors in `events`, which are ordered oldest first, and the genes injected for them."""

    def __init__(self, events: Iterable[JournalEvent]) -> None:
        # By conversation and fingerprint.
        self._errors: dict[tuple[str, str], _ConversationError] = {}
        # By conversation and call id. The call id None maps to the conversation's latest error.
        self._errors_by_call: dict[tuple[str, str | None], _ConversationError] = {}
        # By conversation and gene that was injected in advance: whether its error still occurred.
        self._advance_injections: dict[tuple[str, str], bool] = {}
        self._compute_fingerprint = cache(compute_fingerprint)
        for event in events:
            kind = event["kind"]
            if kind == JournalEventKind.ERROR:
                self._add_error(event)
            elif kind not in (JournalEventKind.RECALL, JournalEventKind.INJECTION):
                continue
            elif event.get("trigger") == ERROR_TRIGGER:
                self._add_error_response(event)
            elif kind == JournalEventKind.INJECTION:
                for gene_id in get_gene_ids(event):
                    self._advance_injections[event.get("conversation", ""), gene_id] = False

    def compute_rates(self) -> RecurrenceRates:
        """Return the recurrence rates, overall and for each gene whose error recurred."""
        errors = self._errors.values()
        outcomes_by_gene = defaultdict(list)
        for error in errors:
            for gene_id in error.injected_gene_ids:
                outcomes_by_gene[gene_id].append(error.has_recurred)
        genes: list[GeneRecurrence] = []
        for gene_id, outcomes in outcomes_by_gene.items():
            if recurred_count := sum(outcomes):
                cases = len(outcomes)
                rate = compute_rate(recurred_count, cases)
                genes.append(
                    {"id": gene_id, "cases": cases, "recurred": recurred_count, "rate": rate}
                )
        genes.sort(key=lambda row: (-row["recurred"], -(row["rate"] or 0), row["id"]))
        return {
            "injected": _count_recurrences([e.has_recurred for e in errors if e.injected_gene_ids]),
            "not_injected": _count_recurrences([e.has_recurred for e in errors if not e.has_fix]),
            "ahead": _count_recurrences(list(self._advance_injections.values())),
            "genes": genes,
        }

    def _add_error(self, event: JournalEvent) -> None:
        if text := event.get("text"):
            conversation = event.get("conversation", "")
            key = conversation, self._compute_fingerprint(text)
            error = self._errors.setdefault(key, _ConversationError())
            error.count += 1
            self._errors_by_call[conversation, event.get("call")] = error
            self._errors_by_call[conversation, None] = error

    def _add_error_response(self, event: JournalEvent) -> None:
        """Attribute the recall or injection `event` to the error that triggered it."""
        conversation = event.get("conversation", "")
        error = self._errors_by_call.get((conversation, event.get("call")))
        if error is None or error.injected_gene_ids:
            return
        if event["kind"] == JournalEventKind.INJECTION:
            error.injected_gene_ids = get_gene_ids(event)
            error.count_at_injection = error.count
        # No gene is injected twice, so only the recall links an error to an earlier injection.
        for gene_id in get_gene_ids(event):
            if (conversation, gene_id) in self._advance_injections:
                self._advance_injections[conversation, gene_id] = True
                error.is_injected_in_advance = True


def _count_recurrences(outcomes: Sequence[bool]) -> RecurrenceRate:
    count = sum(outcomes)
    return {"cases": len(outcomes), "recurred": count, "rate": compute_rate(count, len(outcomes))}
