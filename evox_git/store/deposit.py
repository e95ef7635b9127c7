"""Deposit gene drafts in a pool, in one commit."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, NotRequired, TypedDict, cast

from evox_git.errors import EvoxError, InputError
from evox_git.index.duplicates import find_near_duplicates
from evox_git.index.gene_withdrawals import format_withdrawal
from evox_git.index.pool_set import PoolSet
from evox_git.journal.event_log import JournalEventKind, record_event
from evox_git.parallel import map_parallel
from evox_git.pool.change import Change
from evox_git.pool.fold import GeneState
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.records.base import RecordFields
from evox_git.records.drafts import Draft
from evox_git.records.gene import compute_text_digest
from evox_git.records.gene_fields import GeneFields
from evox_git.records.verbs import Permission, Verb
from evox_git.scope.derivation import resolve_repositories
from evox_git.scope.description import describe_scope
from evox_git.scope.project import Project
from evox_git.store.admission import AcceptedGene, RejectedGene, add_genes, select_masking_terms
from evox_git.store.drafts import (
    complete_fields,
    extract_unsigned_fields,
    is_signed,
    override_fields,
    pop_shareable,
)
from evox_git.store.known_pools import load_known_pools
from evox_git.store.redeposit import reuse_derived_fields
from evox_git.store.refusals import Refusal, describe_refusal
from evox_git.store.scoping import create_scope_deriver
from evox_git.store.transaction import open_transaction
from evox_git.store.variants import suggest_variant

# A larger deposit is a migration, so it gets no near-duplicate search and no journal events.
_MAX_INTERACTIVE_DEPOSIT_SIZE = 200
# Each search for a known fix reads every gene.
_MAX_SUGGESTIONS = 10
_ID_LENGTH = 64


class DepositSettings(NamedTuple):
    """The options of `api.deposit.deposit_drafts` that apply to each gene."""

    approve: bool
    shareable: bool
    defaults: Mapping[str, Any]
    derive: bool
    cwd: str | None = None
    # The pulled pool for which genes in the personal pool are meant.
    target: PoolLocation | None = None


class NearDuplicate(TypedDict):
    """A stored gene that describes the same problem as a deposited one."""

    id: str
    summary: str
    state: str


class DepositedGene(TypedDict):
    """An accepted gene. `new` is false if the pool already contained it."""

    id: str
    summary: str
    path: str
    new: bool
    state: str
    near_duplicates: list[NearDuplicate]
    # Why a requested approval was not recorded.
    note: NotRequired[str]
    # Where it applies, if not everywhere.
    scope: NotRequired[str]
    # The command that adds its error as a variant to a gene with the same fix.
    suggestion: NotRequired[str]


class DepositResult(TypedDict):
    """The outcome of a deposit. `commit` is None if nothing was added."""

    deposited: list[DepositedGene]
    refused: list[Refusal]
    pool: str
    commit: str | None


class _ParsedDraft(NamedTuple):
    fields: RecordFields
    is_shareable: bool
    # The fields that the draft had before derivation. None if nothing is derived.
    authored_names: frozenset[str] | None = None


def deposit_genes(
    pools: PoolSet,
    location: PoolLocation,
    drafts: Sequence[tuple[str, Draft]],
    settings: DepositSettings,
) -> DepositResult:
    """Commit the valid `drafts`, each paired with its file's path, to the pool at `location`."""
    with open_transaction(pools, location) as change:
        change.require_permission(Permission.CONTRIBUTE)
        batch = _DepositBatch(pools, location, change, settings)
        batch.add_drafts(drafts)
        change.title = _format_title(batch.deposited)

    is_interactive = len(drafts) <= _MAX_INTERACTIVE_DEPOSIT_SIZE
    for gene in batch.deposited:
        if is_interactive or not gene["new"]:
            gene["state"] = pools.get_state(gene["id"])
        if is_interactive and gene["new"]:
            gene["near_duplicates"] = _list_near_duplicates(pools, gene["id"])
            may_suggest = len(drafts) <= _MAX_SUGGESTIONS and pools.find_containing_pools(
                gene["id"]
            )
            if may_suggest and (suggestion := suggest_variant(pools, gene["id"])):
                gene["suggestion"] = suggestion
            record_event(
                JournalEventKind.DEPOSIT, gene=gene["id"], state=gene["state"], text=gene["summary"]
            )
    return {
        "deposited": batch.deposited,
        "refused": batch.refused,
        "pool": location.name,
        "commit": change.commit,
    }


def expand_superseded_ids(pools: PoolSet, fields: RecordFields) -> RecordFields:
    """Return `fields` with each id prefix in `supersedes` replaced by the full id."""
    prefixes = fields.get("supersedes")
    if not isinstance(prefixes, list) or not all(isinstance(prefix, str) for prefix in prefixes):
        return fields
    gene_ids = [
        prefix if len(prefix) == _ID_LENGTH else pools.resolve_gene_id(prefix)
        for prefix in prefixes
    ]
    return {**fields, "supersedes": gene_ids}


class _DepositBatch:
    """Adds drafts to `change`, and collects the outcomes in `deposited` and `refused`."""

    def __init__(
        self, pools: PoolSet, location: PoolLocation, change: Change, settings: DepositSettings
    ) -> None:
        self.deposited: list[DepositedGene] = []
        self.refused: list[Refusal] = []
        self._pools = pools
        self._location = location
        self._change = change
        self._settings = settings
        self._default_fields = extract_unsigned_fields(dict(settings.defaults))
        self._project = Project(settings.cwd)
        self._scope_deriver = create_scope_deriver(self._project)
        self._masking_terms = select_masking_terms(change)
        self._share_payload: RecordFields = {}
        if settings.target:
            for pool in load_known_pools():
                if pool.location.root == settings.target.root:
                    self._masking_terms = pool.trust.terms
            self._share_payload = {"pool": pools.get_index(settings.target).pool_id}
        self._is_personal = location.kind == PoolKind.PERSONAL

    def add_drafts(self, drafts: Sequence[tuple[str, Draft]]) -> None:
        """Add the valid `drafts` and their ledger entries to the change."""
        candidates = self._prepare_drafts(drafts)
        outcomes = add_genes(self._change, [parsed.fields for _, _, parsed in candidates])
        for (path, draft, parsed), outcome in zip(candidates, outcomes, strict=True):
            if isinstance(outcome, RejectedGene):
                self.refused.append(
                    describe_refusal(outcome, parsed.fields, path, draft.line, draft.field_lines)
                )
            else:
                self._add_entries(outcome, parsed.is_shareable)
        path_order = {path: index for index, (path, _) in enumerate(drafts)}
        self.refused.sort(key=lambda refusal: (path_order[refusal["path"]], refusal["line"]))

    def _prepare_drafts(
        self, drafts: Sequence[tuple[str, Draft]]
    ) -> list[tuple[str, Draft, _ParsedDraft]]:
        """Return the `drafts` that are ready for the gates, and add the others to `refused`."""
        contents = (draft.content for _, draft in drafts)
        parse_results = map_parallel(self._try_parse_draft, contents, len(drafts))
        candidates = []
        for (path, draft), parsed in zip(drafts, parse_results, strict=True):
            try:
                if isinstance(parsed, EvoxError):
                    raise parsed
                fields = self._resolve_references(
                    self._add_scope(parsed.fields), parsed.authored_names
                )
            except EvoxError as error:
                self.refused.append(
                    describe_refusal(RejectedGene(error=error), {}, path, draft.line)
                )
            else:
                candidates.append((path, draft, parsed._replace(fields=fields)))
        return candidates

    def _try_parse_draft(self, content: Any) -> _ParsedDraft | EvoxError:
        """Parse a draft's `content`. This may run in a worker process, so it reads no index."""
        if is_signed(content):
            return _ParsedDraft(content, self._settings.shareable)
        try:
            fields = override_fields(self._default_fields, extract_unsigned_fields(content))
            shareable = pop_shareable(fields)
            if shareable is False and (self._settings.shareable or not self._is_personal):
                raise InputError(
                    "The gene has `shareable: false`.", "Deposit it without --shareable or --pool."
                )
            authored_names = frozenset(fields) if self._settings.derive else None
            if self._settings.derive:
                fields = complete_fields(fields, self._masking_terms)
        except EvoxError as error:
            return error
        return _ParsedDraft(fields, shareable or self._settings.shareable, authored_names)

    def _add_scope(self, fields: RecordFields) -> RecordFields:
        if is_signed(fields) or not self._settings.derive:
            return fields
        return self._scope_deriver.add_scope(resolve_repositories(fields, self._project))

    def _resolve_references(
        self, fields: RecordFields, authored_names: frozenset[str] | None
    ) -> RecordFields:
        """Expand the ids in `fields`, or return the user's signed gene with the same text.

        Reusing a gene from another pool keeps its id, and so its feedback and decisions.
        """
        if is_signed(fields):
            return fields
        fields = expand_superseded_ids(self._pools, fields)
        if authored_names is not None:
            fields = reuse_derived_fields(self._pools, fields, authored_names)
        digest = compute_text_digest(fields)
        if self._change.state.find_gene_by_digest(digest):
            return fields
        for index in self._pools.indexes:
            gene_id = index.find_gene_by_digest(digest)
            if gene_id and index.get_author_key(gene_id) == self._change.signer.key:
                return dict(index.get_gene_fields(gene_id) or fields)
        return fields

    def _add_entries(self, gene: AcceptedGene, is_shareable: bool) -> None:
        """Add the `share` and `approve` entries that `gene` needs, and append it to `deposited`."""
        result: DepositedGene = {
            "id": gene.id,
            "summary": gene.fields["summary"],
            "path": os.path.normpath(os.path.join(self._location.root, gene.path)),
            "new": gene.is_new,
            "state": GeneState.PENDING,
            "near_duplicates": [],
        }
        if scope := describe_scope(cast(GeneFields, gene.fields), self._project):
            result["scope"] = scope
        if is_shareable and self._is_personal and self._needs_share_entry(gene):
            self._change.add_entry(Verb.SHARE, gene.id, self._share_payload)
        if gene.is_new and self._settings.approve:
            if blocker := self._find_approval_blocker(gene):
                result["note"] = blocker
            else:
                self._change.add_entry(Verb.APPROVE, gene.id)
                result["state"] = GeneState.APPROVED
        self.deposited.append(result)

    def _needs_share_entry(self, gene: AcceptedGene) -> bool:
        if gene.is_new:
            return True
        if self._change.has_gene(gene.id):  # a duplicate within this batch
            return False
        # An entry with a payload applies to one pool only.
        entries = self._pools.find_entries(Verb.SHARE, subject=gene.id)
        return all(entry.payload != self._share_payload for entry in entries)

    def _find_approval_blocker(self, gene: AcceptedGene) -> str | None:
        """Return the reason why `gene` cannot be approved automatically, if there is one."""
        if violation := self._change.check_permission(Permission.APPROVE, gene.id):
            return str(violation.to_error())
        if withdrawals := self._pools.find_withdrawals(gene.id, gene.fields):
            return format_withdrawal(withdrawals[0])
        digest = compute_text_digest(gene.fields)
        for index in self._pools.indexes:
            duplicate_id = index.find_gene_by_digest(digest)
            if not duplicate_id:
                continue
            state = self._pools.get_state(duplicate_id)
            if state in (GeneState.QUARANTINED, GeneState.SUPERSEDED):
                short_id = duplicate_id[:12]
                return f"The same text is {state} as {short_id}. See `evox show {short_id}`."
        return None


def _format_title(genes: list[DepositedGene]) -> str:
    new_ids = [gene["id"] for gene in genes if gene["new"]]
    if len(new_ids) == 1:
        return f"Deposit gene {new_ids[0][:12]}"
    return f"Deposit {len(new_ids)} genes"


def _list_near_duplicates(pools: PoolSet, gene_id: str) -> list[NearDuplicate]:
    if not pools.find_containing_pools(gene_id):  # excluded by the pool's scene filter
        return []
    fields = pools.get_gene_fields(gene_id)
    duplicate_ids: set[str] = set()
    for index in pools.indexes:
        duplicate_ids.update(find_near_duplicates(index.db, fields))
    return [
        {
            "id": duplicate_id,
            "summary": pools.get_gene_fields(duplicate_id)["summary"],
            "state": pools.get_state(duplicate_id),
        }
        for duplicate_id in sorted(duplicate_ids - {gene_id, *fields.get("supersedes", ())})
        if pools.find_containing_pools(duplicate_id)
    ]
