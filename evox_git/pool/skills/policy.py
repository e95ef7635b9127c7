"""The requirements that a pool's policy places on a change to a skill.

A `record_id` parameter is the id of the ledger record that makes the change, or "" if that record
is not written yet. A link that changes the policy grandfathers the records that preceded it.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

from evox_git.pool.skills.paths import AUTHORING_GUIDE_NAME
from evox_git.pool.skills.trials import RecordedTrial
from evox_git.pool.trust import PolicyViolation, TrustChain
from evox_git.records.skill import Candidate, SkillPolicy
from evox_git.records.verbs import Permission

# The `mode` in the payload of a promotion that no person reviewed.
AUTOMATIC_MODE = "automatic"
_POLICY_REMEDY = "A maintainer can change the policy with `evox policy --skills`."


def find_approval_violation(
    trust: TrustChain, key: str, authors: Iterable[str], record_id: str = ""
) -> PolicyViolation | None:
    """Return why `key` may not make content by `authors` live, or None if it may.

    That counts as an approval, so the `peer` and `maintainer` approval policies apply.
    """
    # The empty author checks the permission itself, even if `authors` is empty.
    for author in ("", *authors):
        if violation := trust.check_permission(key, Permission.APPROVE, record_id, author):
            return violation
    return None


def find_seal_violation(trust: TrustChain, key: str, record_id: str = "") -> PolicyViolation | None:
    """Return why `key` may not change a skill directly, or None if it may."""
    if trust.policy.skills.trial == "all" and not trust.is_grandfathered(record_id):
        cause = "The pool's policy (trial=all) requires a trial for every change to a skill."
        return PolicyViolation("needs-trial", cause, _POLICY_REMEDY)
    return find_approval_violation(trust, key, [key], record_id)


def find_eligibility_violation(policy: SkillPolicy, name: str) -> PolicyViolation | None:
    """Return why `policy` does not let the skill `name` evolve, or None if it does."""
    if name == AUTHORING_GUIDE_NAME:
        cause = f"{name} directs how agents change skills, so it does not evolve."
        return PolicyViolation("not-eligible", cause, "Write your additions as a separate skill.")
    if name in policy.deny or (policy.allow and name not in policy.allow):
        cause = f"The pool's policy does not let {name} evolve."
        return PolicyViolation("not-eligible", cause, _POLICY_REMEDY)
    return None


def find_cooldown_violation(
    policy: SkillPolicy, timestamp: str, other_timestamps: Iterable[str]
) -> PolicyViolation | None:
    """Return a violation if a promotion at `timestamp` is too close to another of the skill."""
    cooldown = timedelta(hours=int(policy.cooldown_hours))
    for other_timestamp in sorted(other_timestamps, reverse=True):
        interval = datetime.fromisoformat(timestamp) - datetime.fromisoformat(other_timestamp)
        if abs(interval) < cooldown:
            return PolicyViolation(
                "cooldown",
                f"The policy requires {policy.cooldown_hours} h between promotions, and there was "
                f"one at {other_timestamp}.",
                "Promote the candidate after the cooldown.",
            )
    return None


def find_evidence_violation(
    trust: TrustChain, candidate: Candidate, trial: RecordedTrial | None, record_id: str = ""
) -> PolicyViolation | None:
    """Return why `trial`, or the lack of one, cannot promote `candidate`, or None if it can."""
    if trust.is_grandfathered(record_id):
        policy = SkillPolicy(regressions="0")
    else:
        policy = trust.policy.skills
    if violation := find_eligibility_violation(policy, candidate.skill):
        return violation
    if trial is None and candidate.kind != "lesson" and policy.trial == "lessons":
        return None
    remedy = f"Run a trial with `evox skill improve {candidate.skill} --staged ID`."
    if trial is None or not trial.is_accepted:
        cause = f"The {candidate.kind} has no accepted trial."
        return PolicyViolation("no-accepted-trial", cause, remedy)
    for setting, actual, required in (
        ("repeats", trial.plan.repeats, policy.repeats),
        ("regressions", trial.plan.regressions, policy.regressions),
    ):
        if int(actual) < int(required):
            cause = f"The policy requires {setting}={required}, but the trial used {actual}."
            return PolicyViolation("weak-trial", cause, remedy)
    return None
