"""Reversal of a promoted candidate."""

from evox_git.errors import GuardError
from evox_git.pool.skills.digests import hash_directory
from evox_git.pool.skills.lifecycle import CandidateState, CandidateStatus
from evox_git.records.verbs import Verb
from evox_git.skills.editing.guards import require_sealed
from evox_git.skills.editing.transaction import SkillTransaction


def apply_rollback(
    transaction: SkillTransaction, candidate: CandidateState, reason: str | None
) -> None:
    """Undo the promotion of `candidate`, and record `reason` in the ledger."""
    if candidate.status != CandidateStatus.PROMOTED:
        raise _build_error(candidate, f"it is {candidate.status}", "See `evox skill show`.")
    if candidate.record.target:
        _restore_files(transaction, candidate)
    elif lesson_path := transaction.skill.lesson_paths.get(candidate.id):
        transaction.change.files[lesson_path] = None
    transaction.append_entry(Verb.ROLLBACK, reason, candidate=candidate.id)


def _restore_files(transaction: SkillTransaction, candidate: CandidateState) -> None:
    skill, record = transaction.skill, candidate.record
    require_sealed(skill)
    if record.target != skill.lifecycle.digest:
        raise _build_error(
            candidate,
            "the skill's files have changed since its promotion",
            "Roll back the later changes, newest first, or edit the skill.",
        )

    if record.kind == "creation" and not record.base:
        if skill.lifecycle.lessons:
            raise _build_error(
                candidate,
                "lessons have been added since its promotion",
                "Roll them back first, or delete the skill.",
            )
        transaction.remove_directory()
        return

    previous_files = candidate.diff.revert_in(skill.files)
    was_sealed = record.base in skill.lifecycle.previous_digests
    if hash_directory(previous_files) != record.base or not was_sealed:
        raise _build_error(
            candidate,
            "it does not store a previously sealed version",
            "Restore the files from the git history.",
        )
    transaction.validate_files(previous_files)
    transaction.replace_files(skill.files, previous_files)


def _build_error(candidate: CandidateState, cause: str, next_step: str) -> GuardError:
    return GuardError(f"Cannot roll back candidate {candidate.id[:12]}: {cause}.", next_step)
