"""Select the genes and ledger entries that `share` sends, and add them to a change."""

import copy
from collections.abc import Collection
from datetime import UTC, datetime
from typing import NotRequired, TypedDict

from evox_git.errors import EvoxError
from evox_git.exchange.outgoing import OutgoingFilter
from evox_git.exchange.share_branches import ORIGINAL_TIMESTAMP_FIELD, get_entry_key
from evox_git.exchange.share_marks import map_destinations
from evox_git.index.pool_index import PoolIndex
from evox_git.index.pool_set import PoolSet
from evox_git.pool import fold
from evox_git.pool.change import Change
from evox_git.pool.findings import convert_gate_findings
from evox_git.pool.fold import GeneState, SignedEntry
from evox_git.pool.locations import PoolKind
from evox_git.records import clock
from evox_git.records.base import RecordFields
from evox_git.records.gene import Gene, compute_text_digest
from evox_git.records.signed import Signed
from evox_git.records.verbs import Permission, Verb
from evox_git.store.admission import AcceptedGene, RejectedGene, add_genes
from evox_git.verification.ledger_rules import MAX_CLOCK_SKEW

FEEDBACK_VERBS = (Verb.HIT, Verb.NEGATE, Verb.PROVE)


class OutgoingGeneSummary(TypedDict):
    id: str
    summary: str


class SharedGene(OutgoingGeneSummary):
    """A gene as the target pool receives it."""

    # The id of the user's gene, if this is a copy without private ids and repository names.
    copy_of: NotRequired[str]
    # The whole record, in a dry run.
    fields: NotRequired[RecordFields]


class RefusedShare(TypedDict):
    """A gene or skill that the target pool's policy or another pool's private terms rejected."""

    id: str
    reason: str


def list_entry_keys(index: PoolIndex, entry: SignedEntry) -> set[str]:
    """Return the keys of the entries in `index` with the signer, verb and subject of `entry`."""
    entries = index.find_entries(entry.verb, subject=entry.subject, signer=entry.signer)
    return set(map(get_entry_key, entries))


def _is_agent(change: Change) -> bool:
    """Return whether the signer has the role `agent`, which proposes genes and decides nothing."""
    member = change.trust.members.get(change.signer.key)
    return member is not None and member.role == "agent"


class ShareSelection:
    """Adds to `change` what the target pool lacks, and collects `genes`, `refused` and `warnings`.

    `base` is the index of the target's default branch. `sent_ids` has the gene ids, session ids and
    entry keys of unmerged share branches. Everything that is added passes `outgoing`.
    """

    def __init__(
        self,
        pools: PoolSet,
        base: PoolIndex,
        change: Change,
        sent_ids: Collection[str],
        outgoing: OutgoingFilter,
    ) -> None:
        self.genes: list[SharedGene] = []
        self.fields_by_id: dict[str, RecordFields] = {}
        self.refused: list[RefusedShare] = []
        self.warnings: list[str] = []
        self._pools = pools
        self._base = base
        self._change = change
        self._sent_ids = sent_ids
        self._outgoing = outgoing
        self._source_indexes = [index for index in pools.indexes if self._is_source(index)]
        self._destinations = map_destinations(pools)
        self.sendable_states = [GeneState.APPROVED]
        if _is_agent(change):
            self.sendable_states.append(GeneState.PENDING)
        self._copies: dict[str, Signed[Gene] | None] = {}

    def _is_source(self, index: PoolIndex) -> bool:
        """Return whether `index` is the personal pool or a checkout of the target pool."""
        if index.location.kind == PoolKind.CHECKOUT:
            return index.pool_id == self._change.trust.pool_id
        return index.location.kind == PoolKind.PERSONAL

    def add_genes_and_entries(self, requested_ids: Collection[str], is_default: bool) -> None:
        """Add the genes `requested_ids`, or else all shareable genes, and the user's entries.

        The entries are the feedback and the latest decision on each gene in the target pool.
        Shareable genes without a destination are included only if `is_default`.
        """
        self._add_genes(requested_ids or self._list_shareable_ids(is_default))
        decision_verbs = () if _is_agent(self._change) else fold.DECISION_STATES
        entries = self._list_user_entries(*decision_verbs, *FEEDBACK_VERBS)
        if requested_ids:
            entries = [entry for entry in entries if entry.subject in requested_ids]
        entries = list(filter(None, map(self._translate_entry, entries)))
        latest_decisions = fold.resolve_decisions(entries)
        for entry in entries:
            if entry.verb in FEEDBACK_VERBS or latest_decisions[entry.subject] is entry:
                self._copy_entry(entry)
        for gene in self.genes:
            if gene["id"] not in latest_decisions:
                self._repeat_approval(gene)

    def add_closed_sessions(self) -> None:
        """Add the user's closed sessions, with their gene lists reduced to the target's genes."""
        entries = self._list_user_entries(Verb.OPEN, Verb.CLOSE)
        close_entries = {entry.subject: entry for entry in entries if entry.verb == Verb.CLOSE}
        for entry in entries:
            session_id = entry.subject
            if entry.verb != Verb.OPEN or session_id not in close_entries:
                continue
            if session_id in self._sent_ids or self._base.get_latest_timestamp(session_id):
                continue
            gene_ids = list(filter(None, map(self._find_target_id, entry.payload.get("genes", ()))))
            self._add_entry(entry, {"genes": gene_ids})
            self._add_entry(close_entries[session_id], close_entries[session_id].payload)

    def list_withheld_genes(self) -> list[OutgoingGeneSummary]:
        """Return the user's approved genes that have no destination, newest first."""
        genes = []
        for index in self._source_indexes:
            if index.location.kind != PoolKind.PERSONAL:
                continue
            refused_ids = {gene["id"] for gene in self.refused}
            for gene_id in set(index.list_gene_ids()) - refused_ids:
                if (
                    not self._destinations.get(gene_id)
                    and index.get_author_key(gene_id) == self._change.signer.key
                    and self._pools.find_containing_pools(gene_id) == [index]
                    and self._pools.get_state(gene_id) == GeneState.APPROVED
                    and not self._is_in_target(gene_id)
                ):
                    fields = self._pools.get_gene_fields(gene_id)
                    genes.append((fields.get("created", ""), gene_id, fields["summary"]))
        return [{"id": gene[1], "summary": gene[2]} for gene in sorted(genes, reverse=True)]

    def _list_shareable_ids(self, is_default: bool) -> list[str]:
        marked_ids = [
            gene_id
            for gene_id, pool_ids in self._destinations.items()
            if self._change.trust.pool_id in pool_ids or (is_default and not pool_ids)
        ]
        gene_ids = set(self._select_approved(marked_ids))
        for index in self._source_indexes:
            if index.location.kind == PoolKind.CHECKOUT:
                gene_ids.update(self._select_from_checkout(index))
        return sorted(gene_ids)

    def _select_from_checkout(self, index: PoolIndex) -> list[str]:
        """Return the genes that the user deposited in `index` and the default branch lacks."""
        key = self._change.signer.key
        unmerged_ids = set(index.list_gene_ids()).difference(self._base.list_gene_ids())
        gene_ids = [gene_id for gene_id in unmerged_ids if index.get_author_key(gene_id) == key]
        if not self._change.trust.check_permission(key, Permission.APPROVE, author=key):
            return self._select_approved(gene_ids)
        # The author may not approve, so pending genes are sent for a reviewer to approve.
        states = (GeneState.APPROVED, GeneState.PENDING)
        return [gene_id for gene_id in gene_ids if self._pools.get_state(gene_id) in states]

    def _select_approved(self, gene_ids: Collection[str]) -> list[str]:
        """Return the sendable `gene_ids`, and warn about pending ones that the target lacks."""
        approved_ids = []
        for gene_id in gene_ids:
            state = self._pools.get_state(gene_id)
            if state in self.sendable_states:
                approved_ids.append(gene_id)
            elif state == GeneState.PENDING and self._is_unsent(gene_id):
                self.warnings.append(
                    f"Gene {gene_id[:12]} is pending; to share it, approve it first."
                )
        return approved_ids

    def _add_genes(self, candidate_ids: Collection[str]) -> None:
        gene_ids, genes = [], []
        for gene_id in filter(self._is_unsent, candidate_ids):
            gene_copy = self._get_copy(gene_id)
            fields = gene_copy.fields if gene_copy else dict(self._pools.get_gene_fields(gene_id))
            # The same text with another signature would bypass the pool's decision on that text.
            if duplicate_id := self._base.find_gene_by_digest(compute_text_digest(fields)):
                self.warnings.append(
                    f"Skipped gene {gene_id[:12]}: the pool contains it as {duplicate_id[:12]}."
                )
            elif findings := self._outgoing.check_gene(fields):
                self._refuse_gene(gene_id, RejectedGene(findings))
            else:
                gene_ids.append(gene_id)
                genes.append(fields)
        for gene_id, outcome in zip(gene_ids, add_genes(self._change, genes), strict=True):
            if not isinstance(outcome, AcceptedGene):
                self._refuse_gene(gene_id, outcome)
                continue
            gene: SharedGene = {"id": outcome.id, "summary": outcome.fields["summary"]}
            if outcome.id != gene_id:
                gene["copy_of"] = gene_id
            self.genes.append(gene)
            self.fields_by_id[outcome.id] = outcome.fields

    def _refuse_gene(self, gene_id: str, rejection: RejectedGene) -> None:
        findings = convert_gate_findings("", rejection.findings, {})
        reason = " ".join(finding.message for finding in findings) or str(rejection.error)
        self.refused.append({"id": gene_id, "reason": reason})

    def _get_copy(self, gene_id: str) -> Signed[Gene] | None:
        """Return the copy that is sent instead of the local gene `gene_id`, if it needs one."""
        if gene_id not in self._copies:
            self._copies[gene_id] = None
            if self._pools.find_containing_pools(gene_id):
                self._copies[gene_id] = self._outgoing.copy_without_private_references(
                    self._pools.get_gene_fields(gene_id), self._map_superseded_id
                )
        return self._copies[gene_id]

    def _map_superseded_id(self, gene_id: str) -> str | None:
        """Return the target's id for a superseded gene, or None if `gene_id` is private."""
        if target_id := self._find_target_id(gene_id):
            return target_id
        pool_ids = self._destinations.get(gene_id)
        if pool_ids is not None and (not pool_ids or self._change.trust.pool_id in pool_ids):
            return gene_id
        checkouts = (
            index for index in self._source_indexes if index.location.kind == PoolKind.CHECKOUT
        )
        return gene_id if any(index.get_record_path(gene_id) for index in checkouts) else None

    def _find_target_id(self, gene_id: str) -> str | None:
        """Return the id of `gene_id` or its copy in the target, or None if it has neither."""
        if self._is_in_target(gene_id):
            return gene_id
        gene_copy = self._get_copy(gene_id)
        return gene_copy.id if gene_copy and self._is_in_target(gene_copy.id) else None

    def _is_unsent(self, gene_id: str) -> bool:
        """Return whether `gene_id` exists locally but not in the target."""
        return bool(self._pools.find_containing_pools(gene_id)) and not self._find_target_id(
            gene_id
        )

    def _is_in_target(self, gene_id: str) -> bool:
        """Return whether `gene_id` is in the default branch, a share branch or this change."""
        return (
            gene_id in self._sent_ids
            or self._change.has_gene(gene_id)
            or bool(self._base.get_record_path(gene_id))
        )

    def _list_user_entries(self, *verbs: str) -> list[SignedEntry]:
        """Return the user's distinct entries with `verbs`, oldest first."""
        entries_by_id = {
            entry.id: entry
            for index in self._source_indexes
            for entry in index.find_entries(*verbs, signer=self._change.signer.key)
        }
        return sorted(entries_by_id.values(), key=fold.get_sort_key)

    def _translate_entry(self, entry: SignedEntry) -> SignedEntry | None:
        """Return `entry` with the target's id of its gene, or None if it is not for the target."""
        # The change records a supersession itself, and only if the successor is sent.
        subject = None if fold.get_successor_id(entry) else self._find_target_id(entry.subject)
        if not subject:
            return None
        translated_entry = copy.copy(entry)
        translated_entry.subject = subject
        return translated_entry

    def _copy_entry(self, entry: SignedEntry) -> None:
        """Add `entry` unless the target has it. Add a warning if the target does not accept it."""
        key = get_entry_key(entry)
        if key in self._sent_ids or key in list_entry_keys(self._base, entry):
            return
        warning = f"Skipped your {entry.verb} of {entry.subject[:12]}."
        if self._overrides_unseen_quarantine(entry):
            self.warnings.append(
                f"{warning} The pool quarantined the gene; to lift that, approve it again."
            )
            return
        try:
            self._add_entry(entry, entry.payload)
        except EvoxError as error:
            self.warnings.append(f"{warning} {error}")

    def _add_entry(self, entry: SignedEntry, payload: RecordFields) -> None:
        """Add a masked copy of `entry` with `payload`, dated now if its clock was fast."""
        masked_payload = self._outgoing.mask_payload(payload)
        timestamp_limit = max(
            clock.format_timestamp(datetime.now(UTC) + MAX_CLOCK_SKEW),
            clock.get_next_timestamp(self._base.get_latest_timestamp(entry.subject)),
        )
        if entry.timestamp <= timestamp_limit:
            self._change.add_entry(entry.verb, entry.subject, masked_payload, entry.timestamp)
            return
        # An entry's id is a hash of its text, so it would confirm a guess of a masked word.
        if entry.verb == Verb.QUARANTINE and masked_payload == payload:
            masked_payload["replaces"] = [entry.id]
        masked_payload.setdefault(ORIGINAL_TIMESTAMP_FIELD, entry.timestamp)
        self._change.add_entry(entry.verb, entry.subject, masked_payload)

    def _overrides_unseen_quarantine(self, entry: SignedEntry) -> bool:
        """Return whether `entry` is an approval that does not list the target's quarantine."""
        if entry.verb != Verb.APPROVE:
            return False
        decisions = list(self._base.find_entries(*fold.DECISION_STATES, subject=entry.subject))
        lifted_ids = fold.get_id_list(entry, "lifts")
        quarantines = fold.list_quarantines_in_effect(decisions)
        return any(quarantine.id not in lifted_ids for quarantine in quarantines)

    def _repeat_approval(self, gene: SharedGene) -> None:
        """Approve a gene that the user approved with another key or in another pool, if allowed."""
        if self._pools.get_state(gene.get("copy_of", gene["id"])) != GeneState.APPROVED:
            return
        if not self._change.check_permission(Permission.APPROVE, gene["id"]):
            self._change.add_entry(Verb.APPROVE, gene["id"])
