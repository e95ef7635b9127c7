"""Staging of a lesson as a candidate, and evaluation of a candidate up to its promotion."""

from collections.abc import Sequence
from dataclasses import replace

from evox_git.errors import GuardError, InputError
from evox_git.pool.skills.lifecycle import CandidateState
from evox_git.pool.skills.policy import find_eligibility_violation
from evox_git.pool.skills.verdict import ABSTENTION_REASONS, VerdictKind
from evox_git.pool.skills.withdrawn_text import (
    TextChange,
    compute_text_key,
    find_withdrawn_candidate,
    format_withdrawal,
)
from evox_git.records.normalization import normalize_text
from evox_git.records.skill import MAX_LESSON_LENGTH, MAX_TITLE_LENGTH, Candidate, CandidateOrigin
from evox_git.skills.catalog import withdrawals
from evox_git.skills.catalog.skill_catalog import SkillCatalog
from evox_git.skills.catalog.withdrawal_summary import compute_candidate_key, compute_lesson_key
from evox_git.skills.editing import promotion
from evox_git.skills.editing.content import shorten_to_title
from evox_git.skills.editing.guards import raise_on_violation, require_sealed
from evox_git.skills.editing.results import format_promotion_hint, format_share_hint
from evox_git.skills.editing.targets import EditTarget, resolve_target
from evox_git.skills.editing.transaction import open_skill_transaction
from evox_git.skills.evaluation.config import TrialConfig
from evox_git.skills.evaluation.evidence import FailureEvidence
from evox_git.skills.evaluation.execution import run_trial
from evox_git.skills.evaluation.plans import sanitize_comment
from evox_git.skills.evaluation.reports import TrialReport, build_trial_report
from evox_git.trials.drafting import LessonDraft


def resolve_eligible_target(catalog: SkillCatalog, name: str, private: bool) -> EditTarget:
    """Return the target for the skill `name`, or raise an error if it may not be improved."""
    target = resolve_target(catalog, name, private)
    require_sealed(target.skill)
    catalog.require_approved(target.source, name)
    policy = target.skill.records.trust.policy.skills
    raise_on_violation(find_eligibility_violation(policy, name))
    return target


def find_active_lesson(target: EditTarget, text: str) -> str | None:
    """Return the id of the promoted lesson of `target` that has `text`, if there is one."""
    key = compute_text_key(text)
    lessons = target.skill.lessons
    return next((item.id for item in lessons if compute_text_key(item.record.text) == key), None)


def require_not_withdrawn(catalog: SkillCatalog, name: str, change: TextChange) -> None:
    """Raise GuardError if `change`, which a model proposes for the skill `name`, was withdrawn."""
    if withdrawn := find_withdrawn_candidate(_list_candidates(catalog, name), change):
        raise GuardError(
            f"The {change.kind} was not staged. {format_withdrawal(withdrawn)}",
            f"Only a person can propose it again. See `evox skill show {withdrawn.id[:12]}`.",
        )
    text_key = compute_lesson_key(change.after) if change.kind == "lesson" else None
    if cause := _describe_logged_withdrawal(catalog, name, text_key):
        raise GuardError(
            f"The lesson was not staged. {cause}", "Only a person can propose it again."
        )


def _describe_logged_withdrawal(
    catalog: SkillCatalog, name: str, text_key: str | None
) -> str | None:
    """Describe a withdrawal of `text_key` in the log, which outlives the pool that made it."""
    matches = catalog.withdrawals.find_text_withdrawals(name, text_key)
    if not matches:
        return None
    return f"The text is withdrawn, because {withdrawals.format_withdrawal(matches[0])}."


def _list_candidates(catalog: SkillCatalog, name: str) -> list[CandidateState]:
    """List the candidates of the skill `name` in all pools of `catalog` that are trusted."""
    return [
        candidate
        for pool in catalog.pools
        if not pool.is_community and name in pool.summaries
        for candidate in pool.read_skill(name).lifecycle.candidates.values()
    ]


def stage_lesson(
    catalog: SkillCatalog,
    target: EditTarget,
    draft: LessonDraft,
    origin: CandidateOrigin,
    failure_hashes: Sequence[str] = (),
) -> str:
    """Stage `draft` as a candidate for `target`, and return the candidate's id."""
    text = normalize_text(draft.lesson)
    if not 1 <= len(text) <= MAX_LESSON_LENGTH:
        raise InputError(
            f"The lesson has {len(text):,} characters, and must have 1 to {MAX_LESSON_LENGTH:,}.",
            "State in a few sentences what the agent should do.",
        )
    # SKILL.md lists the titles. A short lesson is its own title, so an agent need not open it.
    needs_title = len(text) > MAX_TITLE_LENGTH and bool(draft.title.strip())
    title = shorten_to_title(draft.title if needs_title else text, MAX_TITLE_LENGTH)
    skill = target.skill
    if origin != "person":
        require_not_withdrawn(catalog, skill.name, TextChange("lesson", after=text))
    with open_skill_transaction(catalog, target.destination, skill.name) as transaction:
        diff = transaction.sign_candidate(
            "lesson", origin, skill.files, title=title, text=text, evidence=failure_hashes
        )
        if diagnosis := sanitize_comment(transaction.trust, draft.diagnosis):
            fields = diff.signed.record.model_dump(exclude={"signer"}, exclude_defaults=True)
            signed = transaction.sign_record(Candidate, {**fields, "diagnosis": diagnosis})
            diff = replace(diff, signed=signed)
        return transaction.propose_candidate(diff)


def evaluate_candidate(
    catalog: SkillCatalog,
    target: EditTarget,
    candidate_id: str,
    evidence: FailureEvidence,
    config: TrialConfig,
    promote: bool,
) -> TrialReport:
    """Run a trial. With `promote`, promote an accepted candidate if the policy allows it."""
    outcome = run_trial(catalog, target, candidate_id, evidence, config)
    report = build_trial_report(outcome)
    if outcome.verdict.reason in ABSTENTION_REASONS.values():
        report["next_step"] = (
            f"To resume the trial, improve {target.skill.name} with --staged {candidate_id[:12]} "
            "and the same runner. Finished runs are not repeated."
        )
    if outcome.verdict.kind != VerdictKind.ACCEPTED:
        return report
    if target.is_remote:
        report["next_step"] = format_share_hint(candidate_id)
        return report
    known_candidates = _list_candidates(catalog, target.skill.name)
    text_key = next(
        (compute_candidate_key(item) for item in known_candidates if item.id == candidate_id), None
    )
    logged_cause = _describe_logged_withdrawal(catalog, target.skill.name, text_key)
    with open_skill_transaction(catalog, target.destination, target.skill.name) as transaction:
        candidate = transaction.get_candidate(candidate_id)
        withdrawn = find_withdrawn_candidate(known_candidates, TextChange.from_diff(candidate.diff))
        cause = format_withdrawal(withdrawn) if withdrawn else logged_cause
        if violation := promotion.find_promotion_violation(transaction, candidate):
            report["next_step"] = str(violation.to_error())
        elif cause:
            report["next_step"] = f"{cause} {format_promotion_hint(candidate_id)}"
        elif promote and transaction.trust.policy.skills.review == "risky":
            promotion.apply_promotion(transaction, candidate, is_automatic=True)
            report["promoted"] = True
        else:
            report["next_step"] = format_promotion_hint(candidate_id)
    return report
