"""Read the indexes of several pools together, and combine their states for one user."""

import os
from _sqlite3 import DatabaseError
from collections.abc import Callable, Iterable, Iterator
from functools import wraps

from evox_git.errors import InputError, NotFoundError, StorageError
from evox_git.index.gene_withdrawals import (
    find_gene_withdrawals,
    get_revocation_subject,
    get_withdrawn_state,
)
from evox_git.index.pool_index import (
    IndexNotReadyError,
    PoolIndex,
    get_lock_timeout,
    has_sqlite_error_code,
)
from evox_git.pool import fold
from evox_git.pool.fold import GeneState, SignedEntry
from evox_git.pool.locations import (
    PoolKind,
    PoolLocation,
    PoolTier,
    list_active_pools,
    resolve_pool,
)
from evox_git.pool.withdrawals import Withdrawal, WithdrawalLog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self, TypedDict

    from evox_git.records.base import RecordFields
    from evox_git.records.gene_fields import GeneFields

    class GeneLocation(TypedDict):
        pool: str
        path: str


# If pools disagree on a gene, the first of these states that any pool reports applies.
_STATE_PRECEDENCE = (GeneState.QUARANTINED, GeneState.SUPERSEDED, GeneState.APPROVED)


class CorruptIndexError(StorageError):
    """An index was corrupt and has been deleted."""


def retry_on_corruption[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Call `function` once more after CorruptIndexError, which rebuilds the deleted indexes."""

    @wraps(function)
    def call_with_retry(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return function(*args, **kwargs)
        except CorruptIndexError:
            return function(*args, **kwargs)

    return call_with_retry


class PoolSet:
    """The open, current indexes of `locations`. Use it as a context manager.

    If `blocking` is false, it raises IndexNotReadyError instead of waiting for an update.
    """

    def __init__(self, locations: Iterable[PoolLocation], blocking: bool = True) -> None:
        self.indexes: list[PoolIndex] = []
        self._locations = list(locations)
        self._blocking = blocking
        self._edited_indexes: set[PoolIndex] = set()
        self._lost_revocations: dict[PoolIndex, set[str]] = {}
        self.withdrawal_log = WithdrawalLog(get_lock_timeout(blocking))

    @classmethod
    def open(cls, cwd: str | None = None, pool: str | None = None) -> Self:
        """Return the pools that a command uses in `cwd`, preceded by the one named `pool`."""
        requested = [resolve_pool(pool, cwd)] if pool else []
        return cls(requested + list_active_pools(cwd))

    def __enter__(self) -> Self:
        try:
            for location in self._locations:
                if location.exists():
                    self.get_index(location)
        except BaseException as error:
            self.__exit__(None, error, None)
            raise
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self.withdrawal_log.close()
        for index in self.indexes:
            index.db.close()
        if has_sqlite_error_code(error, "SQLITE_BUSY"):
            if not self._blocking:
                raise IndexNotReadyError from error
        elif isinstance(error, DatabaseError):
            for index in self.indexes:
                index.discard()
            cause = f"An index was corrupt ({error}) and has been deleted."
            raise CorruptIndexError(cause, "Repeat the command.") from error

    def get_index(self, location: PoolLocation) -> PoolIndex:
        """Return the index of `location`. If it is not in the set, add and update it."""
        for index in self.indexes:
            if (index.location.kind, index.location.root) == (location.kind, location.root):
                return index
        index = PoolIndex(location, self._blocking)
        self.indexes.append(index)
        # An earlier update may have been interrupted, or have run in the background.
        self.remember_withdrawals(index)
        if not index.is_current():
            self._refresh(index)
        return index

    def _refresh(self, index: PoolIndex, thorough: bool = False) -> None:
        _refresh_or_defer(index, thorough)
        self.remember_withdrawals(index)

    def remember_withdrawals(self, index: PoolIndex) -> None:
        """Add the withdrawals of `index` to the log, unless it has them. Call after an update."""
        self._lost_revocations.clear()
        location = index.location
        if not location.is_remembered or not index.is_built:
            return
        source = f"{location.kind}-{location.key}"
        revision = f"{location.tier}-{index.get_metadata('withdrawal_revision')}"
        if self.withdrawal_log.get_revision(source) != revision:
            from evox_git.index.withdrawal_reader import record_withdrawals  # not on a warm recall

            record_withdrawals(index, self.withdrawal_log)
            self.withdrawal_log.set_revision(source, revision)

    def find_withdrawals(
        self, gene_id: str, fields: RecordFields | None = None
    ) -> list[Withdrawal]:
        """Return the remembered withdrawals of `gene_id` or of its text that are in effect.

        Pass `fields` for a gene that is not stored yet.
        """
        if fields:
            from evox_git.pool.text_keys import compute_text_key  # not on a warm recall

            text_key = compute_text_key(fields)
        else:
            text_key = self.get_text_key(gene_id)
        return find_gene_withdrawals(self.withdrawal_log, self.indexes, gene_id, text_key, fields)

    def get_text_key(self, gene_id: str) -> str:
        """Return the key by which withdrawals match the text of `gene_id`; empty if unknown."""
        return next(filter(None, (index.get_text_key(gene_id) for index in self.indexes)), "")

    def refresh_edited_files(self) -> None:
        """Check every file for an edit in place, and update the affected indexes."""
        for index in self.indexes:
            if not index.is_intact():
                self._refresh(index, thorough=True)

    def read_consistently(self) -> Iterator[None]:
        """Run the body of a `for` loop in one read transaction on each index.

        If `get_verified_state` detects an edited file, update its index and run the body again.
        """
        while True:
            self._edited_indexes.clear()
            for index in self.indexes:
                index.db.execute("BEGIN")
            yield
            for index in self.indexes:
                index.db.rollback()
            if not self._edited_indexes:
                return
            for index in self._edited_indexes:
                self._refresh(index, thorough=True)

    def find_containing_pools(self, gene_id: str) -> list[PoolIndex]:
        """Return the pools that contain `gene_id` and whose scene filter accepts it."""
        return [index for index in self.indexes if _contains_gene(index, gene_id)]

    def get_state(self, gene_id: str) -> GeneState:
        """Return the state of `gene_id` for this user, combined over all pools."""
        containing = self.find_containing_pools(gene_id)
        states = {self._get_state_in_pool(index, gene_id, containing) for index in self.indexes}
        # A gene with a withdrawn text stays pending until someone decides on it.
        states.update(
            get_withdrawn_state(withdrawal)
            for withdrawal in self.find_withdrawals(gene_id)
            if withdrawal.subject == gene_id or GeneState.APPROVED in states
        )
        # The files that a partial clone has not fetched can withdraw the gene.
        if any(index.is_outdated for index in containing):
            states.discard(GeneState.APPROVED)
        return next((state for state in _STATE_PRECEDENCE if state in states), GeneState.PENDING)

    def _get_state_in_pool(
        self, index: PoolIndex, gene_id: str, containing: list[PoolIndex]
    ) -> GeneState:
        is_personal = index.location.kind == PoolKind.PERSONAL
        decision = index.get_decision(gene_id)
        if is_personal and decision:
            decision = self._resolve_shared_decision(decision)
        state = fold.compute_gene_state(decision, superseded=bool(index.list_successors(gene_id)))
        if index.is_purged(gene_id) or index.is_withheld(gene_id):
            state = GeneState.QUARANTINED
        if index.location.tier == PoolTier.COMMUNITY:
            # A community pool cannot approve, and can withdraw only a gene that no other contains.
            can_withdraw = state != GeneState.APPROVED and containing == [index]
            return state if can_withdraw else GeneState.PENDING
        # The user can approve a gene of any pool, and a team only its own.
        can_approve = bool(containing) if is_personal else index in containing
        if decision and (lost_keys := self._list_lost_revocations(index)):
            can_approve &= lost_keys.isdisjoint([decision.signer, index.get_author_key(gene_id)])
        return GeneState.PENDING if state == GeneState.APPROVED and not can_approve else state

    def _list_lost_revocations(self, index: PoolIndex) -> set[str]:
        """Return the keys that the pool marked as compromised in a link that it now lacks."""
        if index not in self._lost_revocations:
            revocations = self.withdrawal_log.find(get_revocation_subject(index.pool_id))
            keys = {revocation.id for revocation in revocations}
            self._lost_revocations[index] = keys - set(index.get_metadata("compromised_keys"))
        return self._lost_revocations[index]

    def _resolve_shared_decision(self, decision: SignedEntry) -> SignedEntry | None:
        """Return the user's `decision` or, if a team pool contains it, that pool's latest one."""
        for index in self.indexes:
            location = index.location
            if location.kind == PoolKind.PERSONAL or location.tier == PoolTier.COMMUNITY:
                continue
            entries = list(index.find_entries(*fold.DECISION_STATES, subject=decision.subject))
            if any(entry.id == decision.id for entry in entries):
                return fold.find_latest_entry(entries)
        return decision

    def get_verified_state(self, gene_id: str) -> GeneState:
        """Return `get_state`, and check the files that determine it for edits in place.

        Call this inside `read_consistently`.
        """
        for index in self.indexes:
            gene_ids = [gene_id, *index.list_successors(gene_id)]
            decisions = map(index.get_decision, gene_ids)
            record_ids = gene_ids + [decision.record_id for decision in decisions if decision]
            if not all(map(index.is_intact, record_ids)):
                self._edited_indexes.add(index)
        return self.get_state(gene_id)

    def is_recallable(self, gene_id: str) -> bool:
        """Return whether recall may show `gene_id`. Call this inside `read_consistently`."""
        return self.get_verified_state(gene_id) == GeneState.APPROVED

    def find_entries(self, *verbs: str, subject: str | None = None) -> list[SignedEntry]:
        """Return the matching entries of all pools, without duplicates, oldest first."""
        entries_by_id = {
            entry.id: entry
            for index in self.indexes
            for entry in index.find_entries(*verbs, subject=subject)
        }
        return sorted(entries_by_id.values(), key=lambda entry: (entry.timestamp, entry.id))

    def resolve_gene_id(self, prefix: str) -> str:
        """Return the only gene id that starts with `prefix`."""
        prefix = prefix.strip().lower()
        if not prefix or prefix.strip("0123456789abcdef"):
            cause = f"`{prefix[:70]}` is not a gene id, which is hexadecimal."
            raise NotFoundError(cause, "See `evox list`.")
        indexed_ids = {gene_id for index in self.indexes for gene_id in index.find_gene_ids(prefix)}
        matches = sorted(filter(self.find_containing_pools, indexed_ids))
        if len(matches) > 1:
            examples = ", ".join(gene_id[:12] for gene_id in matches[:4])
            cause = f"{len(matches)} gene ids start with {prefix}: {examples}."
            raise InputError(cause, "Give more digits.")
        if matches:
            return matches[0]
        for index in self.indexes:
            for path, message in index.list_invalid_files():
                if path.rpartition("-")[2].startswith(prefix[:12]):
                    raise NotFoundError(
                        f"{path} in pool {index.location.name} is invalid.", message
                    )
        raise NotFoundError(f"No gene id starts with {prefix}.", "See `evox list`.")

    def get_author_name(self, key: str) -> str:
        """Return the member name of `key`. Community pools are ignored: they can claim any name."""
        for index in self.indexes:
            if index.location.tier != PoolTier.COMMUNITY and (name := index.get_member_name(key)):
                return name
        return f"key {key[-8:]}"

    def get_gene_location(self, gene_id: str) -> GeneLocation:
        """Return the pool and the path of `gene_id`. The path of a file on disk is absolute."""
        index = self.find_containing_pools(gene_id)[0]
        path = index.get_record_path(gene_id) or ""
        if index.location.has_work_tree:
            path = os.path.normpath(os.path.join(index.location.root, path))
        return {"pool": index.location.name, "path": path}

    def get_gene_fields(self, gene_id: str) -> GeneFields:
        fields = self.find_containing_pools(gene_id)[0].get_gene_fields(gene_id)
        assert fields
        return fields

    def list_warnings(self) -> list[str]:
        """Return a message for each pool that is outdated or has invalid files."""
        warnings = []
        for index in self.indexes:
            name = index.location.name
            if index.is_outdated:
                warnings.append(
                    f"Pool {name} is a partial clone that lacks files of its default branch, so "
                    "its genes are withheld. Run `evox pull`."
                )
            if invalid_files := index.list_invalid_files():
                first_path, _ = invalid_files[0]
                warnings.append(
                    f"{len(invalid_files)} file(s) in pool {name} are invalid, such as "
                    f"{first_path}. Run `evox verify` to list them."
                )
        return warnings


def _refresh_or_defer(index: PoolIndex, thorough: bool = False) -> None:
    """Update `index`. If a hook cannot wait for that, start a background update and re-raise."""
    # Imported here, because a warm recall needs neither these modules nor their libraries.
    from evox_git.background import run_detached
    from evox_git.index.builder import refresh_index

    try:
        refresh_index(index, thorough)
    except IndexNotReadyError:
        if index.database_path:
            location = index.location
            run_detached("evox_git.index.builder", location.name, location.kind, location.root)
        raise


def get_scenes(fields: GeneFields) -> set[str]:
    """Return the gene's scenes and its category, in lower case."""
    return {scene.lower() for scene in (*fields.get("scenes", ()), fields.get("category")) if scene}


def _contains_gene(index: PoolIndex, gene_id: str) -> bool:
    if not index.get_record_path(gene_id):
        return False
    if not index.location.scenes:
        return True
    fields = index.get_gene_fields(gene_id)
    assert fields
    return any(scene.lower() in get_scenes(fields) for scene in index.location.scenes)
