"""A user's decisions on candidates. `reference` is a candidate's id prefix or path."""

from evox_git.errors import GuardError, InputError, NotFoundError
from evox_git.pool.layout import slugify
from evox_git.pool.skills.lifecycle import RETIREMENT_REASONS, CandidateStatus
from evox_git.records.verbs import Verb
from evox_git.skills.catalog.rendering import MAX_SLUG_LENGTH
from evox_git.skills.catalog.skill_catalog import SkillCatalog
from evox_git.skills.catalog.withdrawal_summary import compute_candidate_key
from evox_git.skills.editing import promotion
from evox_git.skills.editing.guards import raise_on_violation
from evox_git.skills.editing.restoration import find_deleting_pool, restore_skill
from evox_git.skills.editing.results import DecisionResult, format_share_hint
from evox_git.skills.editing.rollback import apply_rollback
from evox_git.skills.editing.targets import resolve_candidate_target
from evox_git.skills.editing.transaction import SkillTransaction, open_skill_transaction


def allow_candidate(catalog: SkillCatalog, reference: str) -> DecisionResult:
    """Permit trials of a candidate that requires review."""
    target, candidate_id = resolve_candidate_target(catalog, reference)
    with open_skill_transaction(catalog, target.destination, target.skill.name) as transaction:
        candidate = transaction.get_candidate(candidate_id)
        raise_on_violation(promotion.find_closed_violation(candidate))
        if candidate.awaits_clearance:
            transaction.append_entry(Verb.CLEAR, candidate=candidate_id)
    return _build_result(catalog, transaction, candidate_id)


def promote_candidate(catalog: SkillCatalog, reference: str) -> DecisionResult:
    """Apply a candidate to its skill."""
    target, candidate_id = resolve_candidate_target(catalog, reference)
    if target.is_remote:
        raise GuardError(
            f"Skill {target.skill.name} is in pool {target.source.name}, but candidate "
            f"{candidate_id[:12]} is in pool {target.destination.name}.",
            format_share_hint(candidate_id),
        )
    with open_skill_transaction(catalog, target.destination, target.skill.name) as transaction:
        candidate = transaction.get_candidate(candidate_id)
        raise_on_violation(promotion.find_promotion_violation(transaction, candidate))
        promotion.apply_promotion(transaction, candidate)
    catalog.withdrawals.lift_text_withdrawals(target.skill.name, compute_candidate_key(candidate))
    return _build_result(catalog, transaction, candidate_id)


def reject_candidate(catalog: SkillCatalog, reference: str, reason: str | None) -> DecisionResult:
    """Close an open candidate, and record `reason`."""
    target, candidate_id = resolve_candidate_target(catalog, reference)
    with open_skill_transaction(catalog, target.destination, target.skill.name) as transaction:
        candidate = transaction.get_candidate(candidate_id)
        raise_on_violation(promotion.find_closed_violation(candidate))
        transaction.append_entry(Verb.REJECT, reason, candidate=candidate_id)
    return _build_result(catalog, transaction, candidate_id)


def roll_back_candidate(catalog: SkillCatalog, subject: str, reason: str | None) -> DecisionResult:
    """Undo the promoted candidate `subject`, or the latest change of the skill of that name."""
    if pool := find_deleting_pool(catalog, subject):
        return restore_skill(catalog, pool.location, subject, reason)
    reference = _get_latest_change_id(catalog, subject) if catalog.has_skill(subject) else subject
    target, candidate_id = resolve_candidate_target(catalog, reference)
    with open_skill_transaction(catalog, target.destination, target.skill.name) as transaction:
        apply_rollback(transaction, transaction.get_candidate(candidate_id), reason)
    return _build_result(catalog, transaction, candidate_id)


def retire_lesson(
    catalog: SkillCatalog, reference: str, reason: str, detail: str
) -> DecisionResult:
    """Withdraw a promoted lesson permanently. Its file remains as a tombstone.

    `reference` may also be the lesson's slug, or `SKILL/SLUG`. `reason` is one of
    RETIREMENT_REASONS, and `detail` is free text.
    """
    if reason not in RETIREMENT_REASONS:
        raise InputError(
            f"Retirement reason `{reason[:40]}` is unknown.",
            f"Use one of {', '.join(RETIREMENT_REASONS)}.",
        )
    reference = _find_lesson_by_slug(catalog, reference) or reference
    target, candidate_id = resolve_candidate_target(catalog, reference)
    with open_skill_transaction(catalog, target.destination, target.skill.name) as transaction:
        candidate = transaction.get_candidate(candidate_id)
        if candidate.record.kind != "lesson" or candidate.status != CandidateStatus.PROMOTED:
            raise GuardError(
                f"Only a promoted lesson can be retired, and {candidate.record.kind} "
                f"{candidate_id[:12]} is {candidate.status}.",
                "Use `evox skill reject` or `evox skill rollback`.",
            )
        transaction.append_entry(Verb.RETIRE, detail, candidate=candidate_id, cause=reason)
    return _build_result(catalog, transaction, candidate_id)


def _find_lesson_by_slug(catalog: SkillCatalog, reference: str) -> str | None:
    """Return the id of the promoted lesson with the slug in `reference`, if there is one."""
    skill_name, _, slug = reference.lower().removesuffix(".md").rpartition("/")
    skills_by_id = {
        summary["id"]: summary["skill"]
        for _, summary in catalog.list_candidates()
        if summary["kind"] == "lesson"
        and summary["state"] == CandidateStatus.PROMOTED
        and skill_name in ("", summary["skill"])
        and slugify(summary["title"], MAX_SLUG_LENGTH, "lesson") == slug
    }
    if len(skills_by_id) > 1:
        choices = [f"{lesson_id[:12]} ({name})" for lesson_id, name in skills_by_id.items()]
        raise InputError(
            f"Slug `{slug}` matches {len(choices)} lessons.", f"Pass one id: {', '.join(choices)}."
        )
    return next(iter(skills_by_id), None)


def _get_latest_change_id(catalog: SkillCatalog, name: str) -> str:
    skill = catalog.get_governing_pool(name).read_skill(name)
    if not skill.lifecycle.promoted_candidates:
        raise NotFoundError(
            f"Skill {name} has no change to roll back.", "To remove it, use `evox skill delete`."
        )
    return skill.lifecycle.promoted_candidates[-1].id


def _build_result(
    catalog: SkillCatalog, transaction: SkillTransaction, candidate_id: str
) -> DecisionResult:
    pool = catalog.get_pool(transaction.location)
    candidate = pool.read_candidate(transaction.skill.name, candidate_id)
    return {
        "candidate": candidate_id,
        "kind": candidate.record.kind,
        "state": candidate.status,
        **transaction.get_commit_summary(),
    }
