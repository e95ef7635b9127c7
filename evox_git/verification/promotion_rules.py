"""The rules that an unmerged promotion must satisfy against the base of its pull request.

They depend on the order of merges, so they are not part of a pool's validity, and `pull` does not
apply them.
"""

from collections.abc import Sequence

from evox_git.pool.findings import Finding
from evox_git.pool.fold import SignedEntry, get_sort_key
from evox_git.pool.skills.lifecycle import CandidateState, CandidateStatus
from evox_git.pool.skills.policy import AUTOMATIC_MODE, find_cooldown_violation
from evox_git.pool.skills.validation import Skill
from evox_git.pool.skills.withdrawn_text import (
    TextChange,
    find_withdrawn_candidate,
    format_withdrawal,
)
from evox_git.pool.sources import GitTreeSource
from evox_git.pool.trust import PolicyViolation, TrustChain
from evox_git.records.skill import SkillPolicy
from evox_git.records.verbs import Verb
from evox_git.verification.skill_lookup import read_skills

_REMEDY = "Remove the commit with the promotion, merge the base, and promote the candidate again."


def check_promotions(
    base_trust: TrustChain,
    head_trust: TrustChain,
    base_tree: GitTreeSource,
    head_tree: GitTreeSource,
    added_entries: Sequence[SignedEntry],
) -> list[Finding]:
    """Return a finding for each promotion in `added_entries` that the base does not permit."""
    names = {entry.subject for entry in added_entries if entry.verb == Verb.PROMOTE}
    if not names or not base_trust.links:
        return []
    base_skills = read_skills(base_tree, base_trust, names)
    findings = []
    for name, skill in read_skills(head_tree, head_trust, names).items():
        entries = [entry for entry in added_entries if entry.subject == name]
        for entry in entries:
            candidate = skill.lifecycle.candidates.get(str(entry.payload.get("candidate")))
            if entry.verb != Verb.PROMOTE or not candidate:
                continue
            if candidate.status != CandidateStatus.PROMOTED:
                continue
            violation = _find_policy_violation(base_trust.policy.skills, skill, candidate, entry)
            # The same change may contain a maintainer's link that relaxes the policy.
            if not _find_policy_violation(head_trust.policy.skills, skill, candidate, entry):
                violation = None
            if not violation and (base_skill := base_skills.get(name)):
                violation = _find_withdrawal_violation(
                    base_skill, candidate, entry
                ) or _find_stale_trial_violation(base_skill, skill, entries, candidate, entry)
            if violation:
                message = f"The base does not permit this promotion. {violation.cause} {_REMEDY}"
                path = skill.records.paths[candidate.id]
                findings.append(Finding(path, 1, "skill", violation.rule, message))
    return findings


def _find_policy_violation(
    policy: SkillPolicy, skill: Skill, candidate: CandidateState, entry: SignedEntry
) -> PolicyViolation | None:
    lacks_clearance = candidate.awaits_clearance and candidate.find_trial(entry) is not None
    if (policy.review != "risky" and _is_automatic(entry)) or (
        policy.review == "always" and lacks_clearance
    ):
        cause = f"The policy has review={policy.review}, and no person reviewed the candidate."
        return PolicyViolation("needs-review", cause, _REMEDY)
    # The lessons of a shared skill are promoted together, in one ledger file.
    timestamps = [
        other.timestamp
        for other in skill.lifecycle.promotion_entries
        if other.record_id != entry.record_id
    ]
    return find_cooldown_violation(policy, entry.timestamp, timestamps)


def _find_withdrawal_violation(
    base_skill: Skill, candidate: CandidateState, entry: SignedEntry
) -> PolicyViolation | None:
    """Refuse a promotion whose signer did not choose it after the base withdrew its text."""
    change = TextChange.from_diff(candidate.diff)
    for other in base_skill.lifecycle.candidates.values():
        if not find_withdrawn_candidate([other], change):
            continue
        trial, rejection = candidate.find_trial(entry), other.rejecting_trial
        if other.closing_entry:
            withdrawn_at = other.closing_entry.timestamp
        else:
            assert rejection
            assert rejection.result
            withdrawn_at = rejection.result.created
        if other.id == candidate.id:
            # Only a later trial overrides a trial's rejection, and nothing reopens a candidate.
            is_overridden = other.is_open and trial and trial.plan.created >= withdrawn_at
        else:
            is_overridden = not _is_automatic(entry) and entry.timestamp > withdrawn_at
        if not is_overridden:
            return PolicyViolation("withdrawn", format_withdrawal(other), _REMEDY)
    return None


def _find_stale_trial_violation(
    base_skill: Skill,
    head_skill: Skill,
    added_entries: Sequence[SignedEntry],
    candidate: CandidateState,
    promotion: SignedEntry,
) -> PolicyViolation | None:
    """Refuse a promotion that applies to other files than those that it was evaluated on."""
    if not base_skill.lifecycle.digest:
        return None
    digest: str | None = base_skill.lifecycle.digest
    for entry in sorted(added_entries, key=get_sort_key):
        if entry.id == promotion.id:
            break
        other = head_skill.lifecycle.candidates.get(str(entry.payload.get("candidate")))
        if entry.verb == Verb.SEAL:
            digest = str(entry.payload.get("digest"))
        elif other and other.record.target and entry.verb == Verb.PROMOTE:
            digest = other.record.target
        elif other and other.record.target and entry.verb == Verb.ROLLBACK:
            digest = other.record.base
    trial = candidate.find_trial(promotion)
    if not trial or (trial.plan.base or candidate.record.base) == digest:
        return None
    cause = f"Skill {head_skill.name} has changed since the trial, so the trial must be repeated."
    return PolicyViolation("changed", cause, _REMEDY)


def _is_automatic(entry: SignedEntry) -> bool:
    return entry.payload.get("mode") == AUTOMATIC_MODE
