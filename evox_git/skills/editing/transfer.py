"""Copying of personal skills and candidates to a team's pool, with their signatures."""

from evox_git.errors import GuardError
from evox_git.pool.locations import PoolLocation
from evox_git.pool.skills.candidates import check_plan_content, check_result_content
from evox_git.pool.skills.lifecycle import CandidateState
from evox_git.pool.skills.policy import find_approval_violation, find_evidence_violation
from evox_git.pool.skills.validation import Skill
from evox_git.skills.catalog.skill_catalog import SkillCatalog, parse_candidate_reference
from evox_git.skills.editing.guards import raise_on_findings, require_sealed
from evox_git.skills.editing.options import EditOptions
from evox_git.skills.editing.promotion import apply_promotion
from evox_git.skills.editing.results import ChangeKind, SkillChangeResult, build_proposal_outcome
from evox_git.skills.editing.revision import seal_or_propose
from evox_git.skills.editing.transaction import SkillTransaction, open_skill_transaction


def share_subject(
    personal_catalog: SkillCatalog,
    team_catalog: SkillCatalog,
    location: PoolLocation,
    subject: str,
    options: EditOptions,
) -> SkillChangeResult:
    """Copy `subject`, a skill name or else a candidate reference, to the pool at `location`."""
    if not personal_catalog.has_skill(subject) and parse_candidate_reference(subject):
        pool, summary = personal_catalog.resolve_candidate(subject)
        source = pool.read_skill(summary["skill"])
        return _share_candidate(team_catalog, location, source, summary["id"])
    pool = personal_catalog.get_governing_pool(subject)
    personal_catalog.require_not_withdrawn(pool, subject)
    source = personal_catalog.read_effective_skill(pool, subject)
    return _share_skill(team_catalog, location, source, options)


def _share_candidate(
    catalog: SkillCatalog, location: PoolLocation, source: Skill, candidate_id: str
) -> SkillChangeResult:
    with open_skill_transaction(catalog, location, source.name) as transaction:
        copy_candidate(transaction, source, source.lifecycle.candidates[candidate_id])
        transaction.change.title = f"Propose candidate {candidate_id[:12]} of skill {source.name}"
    return transaction.build_result(build_proposal_outcome(candidate_id))


def _share_skill(
    catalog: SkillCatalog, location: PoolLocation, source: Skill, options: EditOptions
) -> SkillChangeResult:
    require_sealed(source)
    enabled_names = catalog.get_enabled_names()
    with open_skill_transaction(catalog, location, source.name) as transaction:
        team_skill = transaction.skill
        if team_skill.exists and team_skill.lifecycle.digest != source.lifecycle.digest:
            raise GuardError(
                f"Pool {location.name} has a different version of the skill {source.name}.",
                "Change that version with `evox skill edit` or `evox skill add --replace`.",
            )
        outcome = seal_or_propose(
            transaction, team_skill.files, source.files, options, enabled_names
        )
        is_skill_sealed = outcome["change"] != ChangeKind.PROPOSED
        outcome["waiting"] = copy_lessons(transaction, source, is_skill_sealed)
        if outcome["change"] == ChangeKind.NONE and transaction.change.entries:
            outcome["change"] = ChangeKind.SEALED  # Only the lessons are new.
        transaction.change.title = f"Share skill {source.name}"
    return transaction.build_result(outcome)


def copy_lessons(transaction: SkillTransaction, source: Skill, is_skill_sealed: bool) -> list[str]:
    """Copy the active lessons that the pool lacks. Return the ids of those that need review."""
    unpromoted_ids = []
    for lesson in source.lessons:
        if lesson.id in transaction.skill.lifecycle.candidates:
            continue
        copy_candidate(transaction, source, lesson)
        if is_skill_sealed and can_promote_without_review(transaction, lesson):
            apply_promotion(transaction, lesson, lesson.promoting_trial, is_automatic=True)
        else:
            unpromoted_ids.append(lesson.id)
    return unpromoted_ids


def can_promote_without_review(transaction: SkillTransaction, lesson: CandidateState) -> bool:
    trust, key = transaction.trust, transaction.signer_key
    return (
        trust.policy.skills.review == "risky"
        and not find_approval_violation(trust, key, {key, *lesson.authors})
        and not find_evidence_violation(trust, lesson.record, lesson.promoting_trial)
    )


def copy_candidate(transaction: SkillTransaction, source: Skill, candidate: CandidateState) -> None:
    """Copy `candidate` with all of its trials, so that reviewers also see the failed ones."""
    if candidate.id in transaction.skill.lifecycle.candidates:
        raise GuardError(
            f"Pool {transaction.location.name} already has candidate {candidate.id[:12]}.",
            "Evaluate or promote it in that pool.",
        )
    transaction.add_candidate(candidate.diff)
    for trial in candidate.trials:
        plan = source.records.plans[trial.plan_id]
        raise_on_findings(check_plan_content(transaction.trust, plan, "plan"))
        transaction.add_plan(candidate, plan)
        if trial.result:
            result = source.records.results[trial.result_id]
            raise_on_findings(check_result_content(transaction.trust, result, "result"))
            transaction.add_result(candidate, result)
