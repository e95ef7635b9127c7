"""Decide which entries of the withdrawal log apply to a gene. Hooks import this module."""

from collections.abc import Sequence

from evox_git.index.pool_index import PoolIndex
from evox_git.pool import fold
from evox_git.pool.fold import GeneState, WithdrawalKind
from evox_git.pool.locations import PoolKind
from evox_git.pool.withdrawals import Withdrawal, WithdrawalLog
from evox_git.records.verbs import Verb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.records.base import RecordFields

_PARTICIPLES: dict[str, str] = {
    WithdrawalKind.QUARANTINE: "quarantined",
    WithdrawalKind.SUPERSESSION: "superseded",
    WithdrawalKind.PURGE: "purged",
}


def get_withdrawn_state(withdrawal: Withdrawal) -> GeneState:
    """Return the state of a gene to which `withdrawal` applies."""
    is_supersession = withdrawal.kind == WithdrawalKind.SUPERSESSION
    return GeneState.SUPERSEDED if is_supersession else GeneState.QUARANTINED


def get_revocation_subject(pool_id: str) -> str:
    """Return the subject under which the log stores the compromised keys of the pool `pool_id`."""
    return f"keys:{pool_id}"


def format_withdrawal(withdrawal: Withdrawal, gene_id: str = "") -> str:
    """Describe `withdrawal` as it affects `gene_id`, which is its subject or has the same text."""
    state, pool_name = _PARTICIPLES[withdrawal.kind], withdrawal.pool_name
    if withdrawal.subject == gene_id:
        return f"Gene {gene_id[:12]} was {state} in pool {pool_name}."
    return f"The same text is {state} as {withdrawal.subject[:12]} in pool {pool_name}."


def find_gene_withdrawals(
    log: WithdrawalLog,
    indexes: Sequence[PoolIndex],
    gene_id: str,
    text_key: str,
    fields: RecordFields | None = None,
) -> list[Withdrawal]:
    """Return the withdrawals in `log` that apply to `gene_id`, whose text has `text_key`.

    Pass `fields` for a gene that is in none of `indexes`.
    """
    digest = next(filter(None, (index.get_text_digest(gene_id) for index in indexes)), "")
    withdrawals = log.find(gene_id, text_key, digest)
    if not withdrawals:
        return []
    gene = _Gene(log, indexes, gene_id, text_key, fields)
    return [
        withdrawal
        for withdrawal in withdrawals
        if withdrawal.kind in _PARTICIPLES
        and not gene.is_lifted(withdrawal)
        and not gene.is_successor(withdrawal)
        and (withdrawal.is_trusted or gene.accepts_community_withdrawal(withdrawal))
    ]


class _Gene:
    """A gene that matches a withdrawal, as the open `indexes` see it."""

    def __init__(
        self,
        log: WithdrawalLog,
        indexes: Sequence[PoolIndex],
        gene_id: str,
        text_key: str,
        fields: RecordFields | None,
    ) -> None:
        self._log = log
        self._indexes = indexes
        self._id = gene_id
        self._text_key = text_key
        stored_fields = next(filter(None, (i.get_gene_fields(gene_id) for i in indexes)), None)
        known_fields = fields or stored_fields or {}
        self._signer = known_fields.get("signer")
        self._predecessor_ids = known_fields.get("supersedes", ())

    def is_lifted(self, withdrawal: Withdrawal) -> bool:
        """Return whether an approval names `withdrawal`. The log lacks those in a work tree."""
        return any(
            withdrawal.id in fold.collect_lifted_ids(index.find_entries(Verb.APPROVE, subject=key))
            for index in self._indexes
            if index.location.is_trusted
            for key in {self._id, withdrawal.subject}
        )

    def is_successor(self, withdrawal: Withdrawal) -> bool:
        """Return whether the gene deliberately restores the advice of a superseded version."""
        if withdrawal.kind != WithdrawalKind.SUPERSESSION:
            return False
        gene_ids = {self._id, *self._predecessor_ids}
        return withdrawal.subject in self._predecessor_ids or any(
            gene_ids.intersection(index.list_successors(withdrawal.subject))
            for index in self._indexes
        )

    def accepts_community_withdrawal(self, withdrawal: Withdrawal) -> bool:
        """Return whether the gene belongs to the community pool that made `withdrawal`.

        Anyone can copy a gene into a pool and quarantine it there, so containing it is not enough.
        """
        containing = [index for index in self._indexes if index.get_record_path(self._id)]
        if any(map(self._is_team_approval, containing)):
            return False
        if {index.pool_id for index in containing} == {withdrawal.pool_id}:
            return True
        if withdrawal.author_key and withdrawal.author_key == self._signer:
            return True
        gene_ids = {self._id, self._text_key}  # `share` records both
        for index in self._indexes:
            if index.location.kind == PoolKind.PERSONAL:
                gene_ids.update(index.find_genes_by_text_key(self._text_key))
        return any(self._log.is_shared(withdrawal.pool_id, gene_id) for gene_id in gene_ids)

    def _is_team_approval(self, index: PoolIndex) -> bool:
        if index.location.kind == PoolKind.PERSONAL or not index.location.is_trusted:
            return False
        decision = index.get_decision(self._id)
        return decision is not None and decision.verb == Verb.APPROVE
