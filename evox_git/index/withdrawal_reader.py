"""Derive the withdrawals of a pool from its index, and add them to the withdrawal log.

Only merged records count: those on the default branch, or in the personal pool's work tree.

A quarantine with a `text` key stays in effect until an approval names it in `lifts`. Older records
must not change the state of their own pool. They count only while the ledger's last writer agrees,
and spare the genes with the same text that the pool contained when they were first seen.
"""

from collections import defaultdict
from collections.abc import Iterator

from evox_git.index.gene_withdrawals import get_revocation_subject
from evox_git.index.pool_index import PoolIndex
from evox_git.index.schema import Origin
from evox_git.pool import fold
from evox_git.pool.fold import SignedEntry, WithdrawalKind
from evox_git.pool.locations import PoolKind
from evox_git.pool.text_keys import compute_alias_keys, compute_supersession_id
from evox_git.pool.trust import TrustChain
from evox_git.pool.withdrawals import Lift, Withdrawal, WithdrawalLog
from evox_git.records.canonical import compute_digest
from evox_git.records.verbs import Verb

# The merged decisions on the genes that are quarantined, lift something, or supersede something.
_DECISIONS_CONDITION = """
subject IN (
    SELECT subject FROM entries WHERE verb = 'quarantine'
    UNION SELECT subject FROM entries INDEXED BY lifting_entries WHERE instr(payload, '"lifts":')
    UNION SELECT id FROM supersedes
) AND +verb IN ('approve', 'quarantine') AND NOT void
AND EXISTS (SELECT 1 FROM files WHERE files.record = entries.record AND +origin = ?)
ORDER BY at, id
"""


def _list_decisions(index: PoolIndex) -> Iterator[SignedEntry]:
    is_personal = index.location.kind == PoolKind.PERSONAL
    origin = Origin.WORK_TREE if is_personal else Origin.BRANCH
    return index.query_entries(_DECISIONS_CONDITION, origin)


def compute_withdrawal_revision(index: PoolIndex, trust: TrustChain) -> str:
    """Return a digest that changes whenever the withdrawals or lifts of `index` do."""
    return compute_digest(
        {
            "decisions": [entry.id for entry in _list_decisions(index)],
            "purged": sorted(trust.purged_ids),
            "compromised": sorted(trust.compromised_keys),
        }
    )


def list_supersession_ids(index: PoolIndex, gene_id: str) -> list[str]:
    """Return the id of each withdrawal of `gene_id` by a successor that was ever approved."""
    successor_ids: set[str] = set()
    pending_ids = [gene_id]
    while pending_ids:
        query = "SELECT id FROM supersedes WHERE instr(predecessors, ?)"
        new_ids = set(index.query_column(query, pending_ids.pop())) - successor_ids
        successor_ids |= new_ids
        pending_ids += new_ids
    # A purged successor is known only from the quarantine that names it.
    quarantines = index.find_entries(Verb.QUARANTINE, subject=gene_id)
    named_ids = filter(None, map(fold.get_successor_id, quarantines))
    return [
        compute_supersession_id(gene_id, approval.id)
        for successor_id in successor_ids.union(named_ids)
        for approval in index.find_entries(Verb.APPROVE, subject=successor_id)
    ]


def record_withdrawals(index: PoolIndex, log: WithdrawalLog) -> None:
    """Add the withdrawals and lifts of `index` to `log`."""
    reader = _WithdrawalReader(index)
    lifts = set(reader.list_lifts())
    withdrawals = list(reader.list_keyed_quarantines())
    for withdrawal in reader.list_implicit_withdrawals():
        withdrawals.append(withdrawal)
        if not log.contains(withdrawal):
            query = "SELECT id FROM genes WHERE text_key = ? OR digest = ?"
            duplicate_ids = {
                gene_id
                for alias in _list_aliases(index, withdrawal)
                for gene_id in index.query_column(query, alias, alias)
            }
            duplicate_ids.discard(withdrawal.subject)
            lifts.update(
                reader.build_lift(withdrawal.id, duplicate_id) for duplicate_id in duplicate_ids
            )
    if not withdrawals and not lifts:
        return
    # A withdrawal is in effect again if the pool has lost the approval that lifted it.
    log.remove_lifts({reader.build_lift(item.id, item.subject) for item in withdrawals} - lifts)
    log.add_aliases(
        (alias, item.subject) for item in withdrawals for alias in _list_aliases(index, item)
    )
    log.add(withdrawals, lifts)


def _list_aliases(index: PoolIndex, withdrawal: Withdrawal) -> set[str]:
    """Return the hashes of the texts that `withdrawal` applies to, if `index` has its subject.

    If a successor keeps the advice, only an identical gene with another signature is withdrawn.
    """
    fields = index.get_gene_fields(withdrawal.subject)
    if not fields:
        return set()
    if withdrawal.text_key:
        return compute_alias_keys(fields)
    return {index.get_text_digest(withdrawal.subject)}


class _WithdrawalReader:
    def __init__(self, index: PoolIndex) -> None:
        self._index = index
        self._pool_id = index.pool_id
        # The decisions on each gene, oldest first.
        self._decisions: dict[str, list[SignedEntry]] = defaultdict(list)
        for entry in _list_decisions(index):
            self._decisions[entry.subject].append(entry)

    def build_lift(self, withdrawal_id: str, gene_id: str) -> Lift:
        return Lift(withdrawal_id, gene_id, self._pool_id, self._index.location.is_trusted)

    def list_lifts(self) -> Iterator[Lift]:
        for gene_id, decisions in self._decisions.items():
            for withdrawal_id in fold.collect_lifted_ids(decisions):
                yield self.build_lift(withdrawal_id, gene_id)

    def list_keyed_quarantines(self) -> Iterator[Withdrawal]:
        for gene_id, decisions in self._decisions.items():
            for entry in decisions:
                if text_key := fold.get_text_key(entry):
                    yield self._build_withdrawal(entry.id, gene_id, text_key)

    def list_implicit_withdrawals(self) -> Iterator[Withdrawal]:
        """Yield the withdrawals in effect whose records have no text key."""
        get_text_key = self._index.get_text_key
        for gene_id, decisions in self._decisions.items():
            for entry in fold.list_open_quarantines(decisions):
                if successor_id := fold.get_successor_id(entry):
                    yield self._build_supersession(entry.id, gene_id, [successor_id])
                elif not fold.get_text_key(entry):
                    yield self._build_withdrawal(entry.id, gene_id, get_text_key(gene_id))
        successors = fold.map_successors(self._index.load_predecessors(), self._is_approved)
        for gene_id, successor_ids in successors.items():
            for successor_id in successor_ids:
                approval = self._decisions[successor_id][-1]
                withdrawal_id = compute_supersession_id(gene_id, approval.id)
                yield self._build_supersession(withdrawal_id, gene_id, successor_ids)
        for record_id in self._index.query_column("SELECT id FROM purged"):
            yield self._build_withdrawal(record_id, record_id, "", WithdrawalKind.PURGE)
        subject = get_revocation_subject(self._pool_id)
        for key in self._index.get_metadata("compromised_keys"):
            yield self._build_withdrawal(key, subject, "", WithdrawalKind.REVOCATION)

    def _build_supersession(
        self, withdrawal_id: str, gene_id: str, successor_ids: list[str]
    ) -> Withdrawal:
        text_key = self._index.get_text_key(gene_id)
        if text_key in map(self._index.get_text_key, successor_ids):
            text_key = ""  # a successor that keeps the advice withdraws only identical genes
        return self._build_withdrawal(withdrawal_id, gene_id, text_key, WithdrawalKind.SUPERSESSION)

    def _is_approved(self, gene_id: str) -> bool:
        decisions = self._decisions.get(gene_id)
        return bool(decisions and decisions[-1].verb == Verb.APPROVE)

    def _build_withdrawal(
        self, withdrawal_id: str, gene_id: str, text_key: str, kind: str = WithdrawalKind.QUARANTINE
    ) -> Withdrawal:
        location = self._index.location
        author_key = ""
        if not location.is_trusted:
            # A community pool's `text` is only a claim, so prefer the text of the gene itself.
            text_key = text_key and (self._index.get_text_key(gene_id) or text_key)
            signer = self._index.get_author_key(gene_id)
            if signer and any(
                self._index.find_entries(Verb.APPROVE, subject=gene_id, signer=signer)
            ):
                author_key = signer
        return Withdrawal(
            withdrawal_id,
            str(kind),
            gene_id,
            text_key,
            self._pool_id,
            location.name,
            location.is_trusted,
            author_key,
        )
