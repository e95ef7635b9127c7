"""Purge a record, or waive a gate rule for one gene. Both require a maintainer."""

from typing import TypedDict

from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.pool.locations import PoolKind, get_personal_pool
from evox_git.store import rulings
from evox_git.store.entries import copy_to_personal_pool
from evox_git.store.transaction import open_maintainer_transaction

_HISTORY_NOTICE = (
    "Git history and every clone still contain the text. If it was a secret, rotate it now."
)


class PurgeResult(TypedDict):
    """A purged record. `removed` has the paths of its files in the pool."""

    id: str
    removed: list[str]
    pool: str
    commit: str | None
    notice: str


class WaiveResult(TypedDict):
    """A waiver of `rule` for the text `digest`. `commit` is None if it already existed."""

    digest: str
    rule: str
    pool: str
    commit: str | None


@retry_on_corruption
def purge(
    subject: str, reason: str, *, pool: str | None = None, cwd: str | None = None
) -> PurgeResult:
    """Delete the record with the id or path `subject`, and ban its id permanently."""
    target = rulings.find_target(subject, pool, cwd)
    record_id = rulings.compute_record_id(target)
    location = target.location
    paths = [file.path for file in target.files]
    with PoolSet([location, get_personal_pool()]) as pools:
        with open_maintainer_transaction(pools, location) as change:
            rulings.purge_record(change, pools.get_index(location), target, reason)
        if location.kind == PoolKind.CHECKOUT:
            copy_to_personal_pool(pools, change)
    return {
        "id": record_id,
        "removed": paths,
        "pool": location.name,
        "commit": change.commit,
        "notice": _HISTORY_NOTICE,
    }


@retry_on_corruption
def waive(
    subject: str, rule: str, reason: str, *, pool: str | None = None, cwd: str | None = None
) -> WaiveResult:
    """Waive the gate `rule` for one gene.

    `subject` is the gene's id, a file that contains it, or the digest from a rejected deposit.
    """
    rule_id = rulings.validate_waiver(rule, reason)
    target = rulings.find_target(subject, pool, cwd)
    location = target.location
    with PoolSet([location]) as pools, open_maintainer_transaction(pools, location) as change:
        text_digest = rulings.waive_rule(change, target, rule_id, reason, cwd)
    return {"digest": text_digest, "rule": rule_id, "pool": location.name, "commit": change.commit}
