"""The preconditions and effects of promoting a candidate."""

from evox_git.pool.skills.digests import hash_directory
from evox_git.pool.skills.lifecycle import CandidateState
from evox_git.pool.skills.paths import LESSONS_DIRECTORY
from evox_git.pool.skills.policy import (
    AUTOMATIC_MODE,
    find_approval_violation,
    find_cooldown_violation,
    find_evidence_violation,
)
from evox_git.pool.skills.trials import RecordedTrial
from evox_git.pool.skills.validation import Skill
from evox_git.pool.trust import PolicyViolation
from evox_git.records import clock
from evox_git.records.verbs import Verb
from evox_git.skills.catalog.rendering import get_lesson_slug, render_skill
from evox_git.skills.editing.transaction import SkillTransaction


def apply_promotion(
    transaction: SkillTransaction,
    candidate: CandidateState,
    trial: RecordedTrial | None = None,
    *,
    is_automatic: bool = False,
) -> None:
    """Promote `candidate`, citing `trial` (default: its latest). The caller checks the policy.

    `is_automatic` records that no person chose to promote it.
    """
    diff, skill = candidate.diff, transaction.skill
    if candidate.record.kind == "lesson":
        directory = skill.directory + LESSONS_DIRECTORY
        transaction.add_record(directory, get_lesson_slug(diff), diff.signed)
    elif candidate.record.target:
        files = diff.apply_to(skill.files)
        transaction.validate_files(files)
        transaction.replace_files(skill.files, files)
    trial = trial or _get_deciding_trial(candidate)
    result_id = trial.result_id if trial else None
    mode = AUTOMATIC_MODE if is_automatic else None
    if candidate.awaits_clearance and not is_automatic:  # A manual promotion is a review.
        transaction.append_entry(Verb.CLEAR, candidate=candidate.id)
    transaction.append_entry(Verb.PROMOTE, candidate=candidate.id, result=result_id, mode=mode)


def find_promotion_violation(
    transaction: SkillTransaction, candidate: CandidateState
) -> PolicyViolation | None:
    """Return the first reason why `candidate` may not be promoted, if there is one."""
    trial = _get_deciding_trial(candidate)
    return (
        find_closed_violation(candidate)
        or find_evidence_violation(transaction.trust, candidate.record, trial)
        or _find_stale_trial_violation(transaction.skill, candidate, trial)
        or find_stale_base_violation(transaction.skill, candidate)
        or find_approval_violation(transaction.trust, transaction.signer_key, candidate.authors)
        or _find_cooldown_violation(transaction)
    )


def find_closed_violation(candidate: CandidateState) -> PolicyViolation | None:
    """Return a violation if `candidate` has already been promoted or closed."""
    if candidate.is_open:
        return None
    return PolicyViolation(
        "closed",
        f"Candidate {candidate.id[:12]} has been {candidate.status.replace('-', ' ')}.",
        "Propose a new candidate.",
    )


def find_stale_base_violation(skill: Skill, candidate: CandidateState) -> PolicyViolation | None:
    """Return a violation if `candidate` no longer applies to `skill`."""
    record = candidate.record
    if record.target:
        base_digest = hash_directory(skill.files) if skill.files else None
        target_digest = hash_directory(candidate.diff.apply_to(skill.files))
        is_applicable = base_digest == record.base and target_digest == record.target
    else:
        is_applicable = skill.is_sealed
    if is_applicable:
        return None
    return PolicyViolation(
        "changed",
        f"Skill {skill.name} has changed since {record.kind} {candidate.id[:12]} was proposed.",
        "Propose the change again.",
    )


def _get_deciding_trial(candidate: CandidateState) -> RecordedTrial | None:
    """Return the latest finished trial if it accepted, else a rejection that is in effect."""
    trial = candidate.last_finished_trial
    return trial if trial and trial.is_accepted else candidate.rejecting_trial


def _find_stale_trial_violation(
    skill: Skill, candidate: CandidateState, trial: RecordedTrial | None
) -> PolicyViolation | None:
    if trial is None or trial.plan.arms.incumbent == hash_directory(render_skill(skill)):
        return None
    return PolicyViolation(
        "changed",
        f"Skill {skill.name} has changed since the trial.",
        f"Repeat the trial with `evox skill improve {skill.name} --staged {candidate.id[:12]}`.",
    )


def _find_cooldown_violation(transaction: SkillTransaction) -> PolicyViolation | None:
    timestamps = [entry.timestamp for entry in transaction.skill.lifecycle.promotion_entries]
    policy = transaction.trust.policy.skills
    return find_cooldown_violation(policy, clock.get_current_timestamp(), timestamps)
