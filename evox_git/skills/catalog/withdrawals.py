"""The withdrawals of skills and lessons that this machine has seen, in any pool.

They outlive the files that record them, so a moved checkout, a damaged ledger file or a rewound
branch restores nothing. A withdrawal applies to its own pool and to the personal copy. That of a
lesson also applies to other pools, unless it is from a community pool.
"""

from evox_git.pool.locations import PERSONAL, PoolKind
from evox_git.pool.withdrawals import Lift, Withdrawal, WithdrawalLog
from evox_git.records.verbs import Verb
from evox_git.skills.catalog.pool_skills import PoolSkills
from evox_git.skills.catalog.summaries import ANY_VERSION_KEY, LESSON_KEY_PREFIX, VERSION_KEY_PREFIX


class SkillWithdrawals:
    """The part of `log` that concerns skills."""

    def __init__(self, log: WithdrawalLog) -> None:
        self._log = log

    def record_pool(self, pool: PoolSkills) -> None:
        """Store the withdrawals in `pool`, and lift those whose text it has restored.

        A checkout's branch may never be merged, so its withdrawals get a pool id of their own, and
        affect only the personal copy.
        """
        is_checkout = pool.location.kind == PoolKind.CHECKOUT
        pool_id = f"unmerged {pool.pool_id}" if is_checkout else pool.pool_id
        is_trusted = not (is_checkout or pool.is_community)
        withdrawals, lifts = [], []
        for name, summary in pool.summaries.items():
            subject = _get_subject(name)
            for item in summary["withdrawals"]:
                withdrawal = Withdrawal(
                    item["id"],
                    item["verb"],
                    subject,
                    item["text_key"],
                    pool_id,
                    pool.location.name,
                    is_trusted,
                )
                if not item["is_lifted"]:
                    if not self._log.contains(withdrawal):
                        withdrawals.append(withdrawal)
                elif any(other.id == item["id"] for other in self._log.find(subject)):
                    lifts.append(Lift(item["id"], subject, pool_id, is_trusted))
                    lifts.append(
                        Lift(item["id"], subject, f"unmerged {pool.pool_id}", is_trusted=False)
                    )
        if withdrawals or lifts:
            self._log.add(withdrawals, lifts)

    def find_version_withdrawals(self, pool: PoolSkills, name: str) -> list[Withdrawal]:
        """Return the withdrawals of the version of the skill `name` that `pool` contains."""
        return [
            item for item in self._list_unlifted(pool, name) if _covers_version(item, pool, name)
        ]

    def find_lesson_withdrawals(self, pool: PoolSkills, name: str) -> dict[str, Withdrawal]:
        """Map the id of each withdrawn lesson that is in effect in `pool` to its withdrawal."""
        keys_by_id = pool.summaries[name]["lesson_keys"] if name in pool.summaries else {}
        if not keys_by_id:
            return {}
        withdrawals_by_key = {
            item.text_key: item
            for item in self._list_unlifted(pool, name)
            if _covers_lessons(item, pool)
        }
        return {
            lesson_id: withdrawals_by_key[key]
            for lesson_id, key in keys_by_id.items()
            if key in withdrawals_by_key
        }

    def lift_version_withdrawals(self, pool: PoolSkills, name: str) -> None:
        """Record that the user keeps the skill `name` in `pool`. Lessons remain withdrawn."""
        self._log.lift(
            Lift(item.id, item.subject, item.pool_id, is_trusted=True)
            for item in self.find_version_withdrawals(pool, name)
        )

    def find_text_withdrawals(self, name: str, text_key: str | None) -> list[Withdrawal]:
        """Return the withdrawals of a lesson or version of the skill `name`."""
        return [item for item in self._log.find(_get_subject(name)) if item.text_key == text_key]

    def lift_text_withdrawals(self, name: str, text_key: str | None) -> None:
        """Record that the user has promoted a lesson or version of the skill `name` again."""
        if withdrawals := self.find_text_withdrawals(name, text_key):
            self._log.lift(Lift(item.id, item.subject, item.pool_id, True) for item in withdrawals)

    def _list_unlifted(self, pool: PoolSkills, name: str) -> list[Withdrawal]:
        # A checkout's branch can restore text before the log records that.
        lifted_ids = {
            item["id"] for item in pool.summaries[name]["withdrawals"] if item["is_lifted"]
        }
        return [item for item in self._log.find(_get_subject(name)) if item.id not in lifted_ids]


def format_withdrawal(withdrawal: Withdrawal) -> str:
    """Return a clause such as "it was deleted in pool team"."""
    participles: dict[str, str] = {
        Verb.DELETE: "deleted",
        Verb.DISABLE: "disabled",
        Verb.REJECT: "rejected",
        Verb.RETIRE: "retired",
        Verb.ROLLBACK: "rolled back",
    }
    return f"it was {participles[withdrawal.kind]} in pool {withdrawal.pool_name}"


def _get_subject(name: str) -> str:
    return f"skill:{name}"


def _covers_version(withdrawal: Withdrawal, pool: PoolSkills, name: str) -> bool:
    summary = pool.summaries[name]
    is_own_pool = withdrawal.pool_id == pool.pool_id
    if withdrawal.text_key == ANY_VERSION_KEY:
        return is_own_pool or withdrawal.pool_name == PERSONAL
    if not is_own_pool and pool.location.kind != PoolKind.PERSONAL:
        return False
    if withdrawal.text_key == VERSION_KEY_PREFIX + summary["sealed"]:
        return True
    # A personal copy remains a copy after an edit.
    withdraws_all_versions = withdrawal.kind in (Verb.DELETE, Verb.DISABLE)
    return not is_own_pool and withdraws_all_versions and withdrawal.text_key in summary["versions"]


def _covers_lessons(withdrawal: Withdrawal, pool: PoolSkills) -> bool:
    if not withdrawal.text_key.startswith(LESSON_KEY_PREFIX):
        return False
    if withdrawal.pool_id == pool.pool_id or pool.location.kind == PoolKind.PERSONAL:
        return True
    # One pool's rejection of a proposal says nothing about a lesson that another has accepted.
    return withdrawal.is_trusted and withdrawal.kind != Verb.REJECT
