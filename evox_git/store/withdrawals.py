"""Name the withdrawals that an approval lifts, and withdraw genes without a usable key."""

import os
from collections.abc import Mapping

from evox_git.errors import InputError, TrustError
from evox_git.index.builder import refresh_index
from evox_git.index.pool_set import PoolSet
from evox_git.index.withdrawal_reader import list_supersession_ids
from evox_git.pool import fold, locations
from evox_git.pool.change import explain_lost_key
from evox_git.pool.fold import WithdrawalKind
from evox_git.pool.withdrawals import Withdrawal
from evox_git.records.canonical import compute_digest
from evox_git.records.verbs import Permission, Verb
from evox_git.store import identity


def list_withdrawal_ids(pools: PoolSet, gene_id: str) -> list[str]:
    """Return the id of every withdrawal of `gene_id` that the user's machine or pools contain.

    Other machines may still remember a withdrawal that is no longer in effect on this one.
    """
    withdrawal_ids = {withdrawal.id for withdrawal in pools.find_withdrawals(gene_id)}
    for index in pools.indexes:
        withdrawal_ids.update(list_supersession_ids(index, gene_id))
        for entry in index.find_entries(Verb.QUARANTINE, subject=gene_id):
            withdrawal_ids.update([entry.id], fold.get_id_list(entry, "replaces"))
    return sorted(withdrawal_ids)


def record_source_pools(pools: PoolSet, gene_id: str) -> None:
    """Let the community pools from which the user accepts `gene_id` withdraw it later."""
    containing = pools.find_containing_pools(gene_id)
    if not any(index.location.is_trusted for index in containing):
        for index in containing:
            pools.withdrawal_log.add_shared_genes(index.pool_id, [gene_id])


def find_signing_problem(pools: PoolSet) -> str | None:
    """Return the reason why the user cannot sign a quarantine in the personal pool, if any."""
    location = locations.get_personal_pool()
    try:
        signer = identity.load_or_create_signer()
        signer.sign(b"")
        if not location.exists():
            return None
        trust = refresh_index(pools.get_index(location))
    except (InputError, TrustError) as error:
        return str(error)
    violation = trust.check_permission(signer.key, Permission.MEMBER)
    return str(explain_lost_key(violation).to_error()) if violation else None


def quarantine_locally(pools: PoolSet, text_keys: Mapping[str, str]) -> None:
    """Withdraw the genes whose ids map to `text_keys` on this machine, without a signed entry."""
    nonce = os.urandom(16).hex()
    pools.withdrawal_log.add(
        Withdrawal(
            compute_digest({"subject": gene_id, "nonce": nonce}),
            WithdrawalKind.QUARANTINE,
            gene_id,
            text_key,
            pool_id="",
            pool_name=locations.PERSONAL,
            is_trusted=True,
        )
        for gene_id, text_key in text_keys.items()
    )
