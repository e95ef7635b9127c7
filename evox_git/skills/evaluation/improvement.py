"""The `evox skill improve` workflow: collect evidence, stage a lesson and evaluate it."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NotRequired, TypedDict

from evox_git import gates
from evox_git.pool.skills.paths import MAIN_FILE
from evox_git.pool.skills.verdict import Verdict, VerdictKind, VerdictReason
from evox_git.records.skill import CandidateOrigin
from evox_git.skills import suspicions
from evox_git.skills.catalog.rendering import render_skill
from evox_git.skills.catalog.skill_catalog import SkillCatalog
from evox_git.skills.editing.guards import require_not_guide
from evox_git.skills.editing.targets import EditTarget, resolve_candidate_target
from evox_git.skills.evaluation import candidates
from evox_git.skills.evaluation.config import TrialConfig
from evox_git.skills.evaluation.evidence import (
    NO_SOURCES,
    EvidenceSources,
    FailureEvidence,
    collect_evidence,
    restore_evidence,
)
from evox_git.skills.evaluation.reports import TrialReport, build_verdict_report
from evox_git.skills.sync.installation import SkillResult
from evox_git.trials.budget import UsageMeter
from evox_git.trials.drafting import LessonDraft, draft_lesson

_MAX_EXCERPT_LENGTH = 2000


class ImprovementStage(StrEnum):
    """A stage of the workflow, in order."""

    PROPOSAL = "proposal"
    TRIAL = "trial"
    PROMOTION = "promotion"


@dataclass(frozen=True)
class ImprovementRequest:
    """What to evaluate: `lesson`, the candidate `staged_reference`, or by default a new draft."""

    name: str
    sources: EvidenceSources = NO_SOURCES
    lesson: str | None = None
    staged_reference: str | None = None
    hint: str = ""  # Additional instructions for the draft.
    origin: CandidateOrigin = "person"  # The author of `lesson`.
    last_stage: ImprovementStage = ImprovementStage.PROMOTION
    included_paths: tuple[str, ...] = ()  # Git-ignored paths that each run needs.

    @property
    def needs_draft(self) -> bool:
        return self.lesson is None and not self.staged_reference


class ImprovementResult(SkillResult, TrialReport):
    pool: str
    candidate: str | None  # None if nothing was staged.
    state: NotRequired[str]
    lesson: NotRequired[str]
    diagnosis: NotRequired[str]


class MaskedEvidenceItem(TypedDict):
    kind: str
    text: str


class Diagnosis(TypedDict):
    name: str
    lessons: list[str]
    evidence: list[MaskedEvidenceItem]
    cases: int
    can_be_tried: bool
    warnings: list[str]


def diagnose_skill(
    catalog: SkillCatalog, name: str, sources: EvidenceSources, directory: str, private: bool
) -> Diagnosis:
    """Return the masked evidence for the skill `name`, without running an agent or writing."""
    require_not_guide(name)
    target = candidates.resolve_eligible_target(catalog, name, private)
    evidence = collect_evidence(sources.with_default(), directory)
    return {
        "name": name,
        "lessons": [lesson.record.title for lesson in target.skill.lessons],
        "evidence": [
            {"kind": item.kind, "text": gates.mask_leaks(item.text[:_MAX_EXCERPT_LENGTH])}
            for item in evidence.items
        ],
        "cases": len(evidence.cases),
        "can_be_tried": evidence.abstention is None,
        "warnings": evidence.warnings,
    }


def improve_skill(
    catalog: SkillCatalog, request: ImprovementRequest, config: TrialConfig, private: bool
) -> ImprovementResult:
    """Run the workflow for `request`. With `private`, stage the lesson in the personal pool."""
    name = request.name
    candidate_id = None
    if request.staged_reference:
        target, candidate_id = resolve_candidate_target(catalog, request.staged_reference, name)
    else:
        require_not_guide(name)
        target = candidates.resolve_eligible_target(catalog, name, private)
    result: ImprovementResult = {"name": name, "pool": target.destination.name, "candidate": None}

    sources = request.sources.with_default() if request.needs_draft else request.sources
    evidence = collect_evidence(sources, config.working_directory)
    if candidate_id and sources == NO_SOURCES:
        candidate = catalog.get_pool(target.destination).read_candidate(name, candidate_id)
        evidence = restore_evidence(candidate)
    config = replace(config, included_paths=request.included_paths or evidence.included_paths)
    is_trial_requested = request.last_stage != ImprovementStage.PROPOSAL
    abstention = evidence.abstention if is_trial_requested else None
    if abstention and request.needs_draft:
        # Do not pay for a draft that cannot be evaluated.
        return {**result, **build_verdict_report(abstention), "warnings": evidence.warnings}
    runs_trial = is_trial_requested and not abstention
    if runs_trial:
        config.validate_runner()  # Fail before anything is staged.

    if candidate_id is None:
        draft = _get_lesson_draft(request, target, evidence, config)
        result["lesson"] = draft.lesson
        result["diagnosis"] = draft.diagnosis
        if lesson_id := candidates.find_active_lesson(target, draft.lesson):
            return {**result, **_build_duplicate_report(lesson_id)}
        origin = "agent" if request.needs_draft else request.origin
        candidate_id = candidates.stage_lesson(
            catalog, target, draft, origin, evidence.failure_hashes
        )
    if sources.suspicion_id and not abstention:
        suspicion = suspicions.get_suspicion(sources.suspicion_id)
        suspicions.confirm_suspicion(suspicion["id"], candidate_id)

    if runs_trial:
        promote = request.last_stage == ImprovementStage.PROMOTION
        report = candidates.evaluate_candidate(
            catalog, target, candidate_id, evidence, config, promote
        )
    else:
        report = _build_staged_report(name, candidate_id, abstention)
    candidate = catalog.get_pool(target.destination).read_candidate(name, candidate_id)
    return {
        **result,
        **report,
        "candidate": candidate_id,
        "state": candidate.status,
        "warnings": [*evidence.warnings, *report.get("warnings", [])],
    }


def _get_lesson_draft(
    request: ImprovementRequest, target: EditTarget, evidence: FailureEvidence, config: TrialConfig
) -> LessonDraft:
    """Return the lesson in `request`, or have the runner draft one from `evidence`."""
    if request.lesson is not None:
        return LessonDraft(request.lesson)
    meter = UsageMeter(config.budget)
    skill_text = render_skill(target.skill)[MAIN_FILE].data.decode()
    draft = draft_lesson(config.runner, skill_text, evidence.items, meter, request.hint)
    config.report_progress(f"proposal ({meter}): {draft.lesson}")
    return draft


def _build_duplicate_report(lesson_id: str) -> TrialReport:
    report = build_verdict_report(Verdict(VerdictKind.ABSTAINED, VerdictReason.NO_IMPROVEMENT))
    report["explanation"] = f"The skill already has this lesson: {lesson_id[:12]}."
    return report


def _build_staged_report(name: str, candidate_id: str, abstention: Verdict | None) -> TrialReport:
    report: TrialReport = build_verdict_report(abstention) if abstention else {}
    command = f"evox skill improve {name} --staged {candidate_id[:12]} --bank FILE"
    report["next_step"] = f"The candidate is staged. Evaluate it with `{command}`."
    return report
