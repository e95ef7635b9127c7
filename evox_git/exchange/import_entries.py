"""Add the ledger entries of an import: history, `share` marks and approvals."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from evox_git import gates
from evox_git.exchange.import_records import ProcessedRow, is_evox_record
from evox_git.exchange.import_sources import ImportSource
from evox_git.exchange.pi_history import HistoryEvent
from evox_git.index.pool_set import PoolSet
from evox_git.pool.change import Change
from evox_git.pool.fold import GeneState
from evox_git.pool.validation import check_payload
from evox_git.records import clock
from evox_git.records.base import RecordFields
from evox_git.records.gene import compute_text_digest
from evox_git.records.normalization import normalize_text
from evox_git.records.verbs import Permission, Verb
from evox_git.store.admission import AcceptedGene

_MAX_PAYLOAD_VALUE_LENGTH = 1_000
_FREE_TEXT_FIELDS = ("note", "reason")


@dataclass
class _GeneRecords:
    """An accepted `gene`, and the source `records` that have its text."""

    gene: AcceptedGene
    records: list[RecordFields] = field(default_factory=list)

    @property
    def source_ids(self) -> set[str]:
        values = [record.get(key) for record in self.records for key in ("asset_id", "id")]
        return {value for value in values if isinstance(value, str) and value}

    @property
    def is_from_evox(self) -> bool:
        return all(map(is_evox_record, self.records))

    @property
    def is_shareable(self) -> bool:
        # An evox bundle contains only shareable genes.
        return self.is_from_evox or all(record.get("shareable") is True for record in self.records)


class ImportEntryBuilder:
    """Adds the entries for `source` to `change`, without overriding the user's later decisions.

    Only a pool that `is_personal` receives the source's notes, and needs `share` entries.
    """

    def __init__(
        self, pools: PoolSet, change: Change, source: ImportSource, is_personal: bool
    ) -> None:
        self.warnings: set[str] = set()
        self._pools = pools
        self._change = change
        self._source = source
        self._is_personal = is_personal

    def add_entries(self, rows: list[ProcessedRow], approve: bool) -> dict[str, GeneState]:
        """Add the entries for the accepted `rows`, and return each gene's state after the commit.

        With `approve`, also approve the genes that have no decision yet.
        """
        events_by_source_id = defaultdict(list)
        for event in self._source.events:
            events_by_source_id[event.source_id].append(event)
        states = {}
        imported_source_ids: set[str] = set()
        for group in _group_by_gene(rows):
            source_ids = group.source_ids
            imported_source_ids |= source_ids
            events = [
                event
                for source_id in sorted(source_ids)
                for event in events_by_source_id.get(source_id, ())
            ]
            states[group.gene.id] = self._add_gene_entries(group, events, approve)
        self._warn_about_unmatched_feedback(imported_source_ids)
        return states

    def _add_gene_entries(
        self, group: _GeneRecords, events: list[HistoryEvent], approve: bool
    ) -> GeneState:
        gene = group.gene
        state = self._add_history(group, events)
        if gene.is_new and self._is_personal and group.is_shareable:
            self._change.add_entry(Verb.SHARE, gene.id)
        # A new gene that another pool has approved still needs an approval in this one.
        needs_approval = state == GeneState.PENDING or (gene.is_new and state == GeneState.APPROVED)
        if not approve or not needs_approval:
            return state
        if blocker := self._find_approval_blocker(group):
            self.warnings.add(f"Some genes remain pending: {blocker}")
            return state
        self._change.add_entry(Verb.APPROVE, gene.id)
        return GeneState.APPROVED

    def _add_history(self, group: _GeneRecords, events: list[HistoryEvent]) -> GeneState:
        """Add the `events` that no earlier import added, and return the gene's resulting state."""
        gene = group.gene
        # A newly signed gene has a new id, so no pool can have entries on it.
        is_newly_signed = gene.is_new and not group.is_from_evox
        entries = [] if is_newly_signed else self._pools.find_entries(subject=gene.id)
        state = GeneState.PENDING if gene.is_new and not entries else self._pools.get_state(gene.id)
        event_keys = {(entry.verb, entry.payload.get("origin")) for entry in entries}
        for event in events:
            payload = self._sanitize_payload(event.payload)
            event_key = (event.verb, payload.get("origin"))
            if event_key in event_keys:
                continue
            event_keys.add(event_key)
            timestamp = None
            if event.timestamp:
                timestamp = clock.format_timestamp(min(event.timestamp, datetime.now(UTC)))
            self._change.add_entry(event.verb, gene.id, payload, timestamp)
            if event.verb == Verb.QUARANTINE:
                state = GeneState.QUARANTINED
        return state

    def _find_approval_blocker(self, group: _GeneRecords) -> str | None:
        """Return the reason why the gene of `group` cannot be approved, if there is one."""
        approved_ids = self._source.approved_ids
        if approved_ids is not None and approved_ids.isdisjoint(group.source_ids):
            return "their store has not approved them."
        if self._pools.find_withdrawals(group.gene.id, group.gene.fields):
            return "a gene with the same text is withdrawn."
        # Computing a digest is slow, so skip it in the usual case of no quarantines.
        digests = self._quarantined_digests
        if digests and compute_text_digest(group.gene.fields) in digests:
            return "a gene with the same text is quarantined."
        if violation := self._change.check_permission(Permission.APPROVE, group.gene.id):
            return str(violation.to_error())
        return None

    @cached_property
    def _quarantined_digests(self) -> set[str]:
        """The text digests of quarantined genes. A new signature must not bypass a quarantine."""
        pools = self._pools
        gene_ids = {entry.subject for entry in pools.find_entries(Verb.QUARANTINE)}
        return {
            compute_text_digest(pools.get_gene_fields(gene_id))
            for gene_id in filter(pools.find_containing_pools, gene_ids)
            if pools.get_state(gene_id) == GeneState.QUARANTINED
        }

    def _sanitize_payload(self, payload: dict[str, str]) -> dict[str, str]:
        """Mask `payload`, and drop values that fail the gates so that they block no quarantine."""
        trust = self._change.trust
        sanitized_payload = {}
        for name, value in payload.items():
            if not value or (name in _FREE_TEXT_FIELDS and not self._is_personal):
                continue
            masked_value = gates.mask_leaks(normalize_text(value), trust.terms)
            sanitized_value = normalize_text(masked_value[:_MAX_PAYLOAD_VALUE_LENGTH])
            if check_payload(trust, {name: sanitized_value}):
                self.warnings.add("Some notes on genes did not pass the gates, and were omitted.")
            else:
                sanitized_payload[name] = sanitized_value
        return sanitized_payload

    def _warn_about_unmatched_feedback(self, imported_source_ids: set[str]) -> None:
        unmatched_count = sum(
            event.verb != Verb.QUARANTINE and event.source_id not in imported_source_ids
            for event in self._source.events
        )
        if unmatched_count:
            self.warnings.add(f"{unmatched_count:,} hit(s) or negation(s) match no imported gene.")


def _group_by_gene(rows: list[ProcessedRow]) -> list[_GeneRecords]:
    """Group the accepted `rows` by gene. Of rows with the same text, only the first can be new."""
    groups: dict[str, _GeneRecords] = {}
    for row, _, outcome in rows:
        if isinstance(outcome, AcceptedGene):
            groups.setdefault(outcome.id, _GeneRecords(outcome)).records.append(row.record)
    return list(groups.values())
