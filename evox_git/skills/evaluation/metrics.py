"""Statistics of trials, computed from the signed records."""

from collections import Counter
from typing import TypedDict

from evox_git.pool.skills.lifecycle import CandidateState
from evox_git.pool.skills.trials import RecordedTrial
from evox_git.pool.skills.validation import Skill
from evox_git.pool.skills.verdict import VerdictKind, VerdictReason
from evox_git.skills.catalog.skill_catalog import SkillCatalog
from evox_git.skills.catalog.verification import read_skills


class FailedRunCounts(TypedDict):
    text: int
    tool: int
    runner: int


class TrialMetrics(TypedDict):
    """Counts and rates over all trials. A rate is None if its denominator is zero."""

    candidates: dict[str, int]  # By state.
    trials: int
    unfinished_trials: int
    verdicts: dict[str, int]
    reasons: dict[str, int]
    acceptance_rate: float | None
    lessons: int
    recurred: int
    recurrence_rate: float | None
    regressions: int
    runs: int
    failed_runs: FailedRunCounts
    unreadable: int


def compute_metrics(catalog: SkillCatalog, name: str | None) -> TrialMetrics:
    """Compute the metrics of the skill `name`, or of all skills.

    A candidate that is in several pools is counted once, in the pool that takes precedence.
    """
    skills = [verified.skill for verified in reversed(read_skills(catalog, name))]
    skills_by_candidate = {
        candidate_id: skill for skill in skills for candidate_id in skill.lifecycle.candidates
    }
    candidates = [
        skill.lifecycle.candidates[candidate_id]
        for candidate_id, skill in skills_by_candidate.items()
    ]
    trials = [trial for candidate in candidates for trial in candidate.trials]
    results = [trial.result for trial in trials if trial.result]
    runs = [run for result in results for run in (*result.runs, *result.earlier)]
    verdict_counts = Counter[str](result.verdict for result in results)
    lessons = [
        candidate
        for candidate in candidates
        if candidate.promotion_entry and candidate.record.kind == "lesson"
    ]
    recurred_count = sum(
        _has_recurred(skills_by_candidate[lesson.id], lesson) for lesson in lessons
    )
    accepted_count = verdict_counts[VerdictKind.ACCEPTED]
    return {
        "candidates": dict(Counter(candidate.status.value for candidate in candidates)),
        "trials": len(results),
        "unfinished_trials": len(trials) - len(results),
        "verdicts": {kind.value: verdict_counts[kind] for kind in VerdictKind},
        "reasons": dict(Counter(result.reason for result in results)),
        "acceptance_rate": accepted_count / len(results) if results else None,
        "lessons": len(lessons),
        "recurred": recurred_count,
        "recurrence_rate": recurred_count / len(lessons) if lessons else None,
        "regressions": sum(result.reason == VerdictReason.REGRESSION for result in results),
        "runs": len(runs),
        "failed_runs": {
            "text": sum(run.cause == "text" for run in runs),
            "tool": sum(run.cause == "tool" for run in runs),
            "runner": sum(run.outcome == "error" for run in runs),
        },
        "unreadable": sum(
            finding.rule == "missing-record" for skill in skills for finding in skill.findings
        ),
    }


def _has_recurred(skill: Skill, lesson: CandidateState) -> bool:
    """Return whether a failure that `lesson` addressed occurred while the lesson was active.

    It did if the same failure prompted another candidate, or if the incumbent failed the same case.
    """
    failure_hashes = set(lesson.record.evidence)
    fixed_cases = _get_incumbent_failures(lesson.promoting_trial)
    for candidate in skill.lifecycle.candidates.values():
        record = candidate.record
        if _was_active(lesson, record.created) and failure_hashes.intersection(record.evidence):
            return True
        for trial in candidate.trials:
            failed_again = fixed_cases & _get_incumbent_failures(trial)
            if failed_again and _was_active(lesson, trial.plan.created):
                return True
    return False


def _was_active(lesson: CandidateState, timestamp: str) -> bool:
    if lesson.promotion_entry is None or timestamp <= lesson.promotion_entry.timestamp:
        return False
    return lesson.closing_entry is None or timestamp < lesson.closing_entry.timestamp


def _get_incumbent_failures(trial: RecordedTrial | None) -> set[str]:
    """Return the digests of the cases that the incumbent failed in `trial`."""
    if trial is None or trial.result is None:
        return set()
    failed_ids = {
        run.case
        for run in (*trial.result.runs, *trial.result.earlier)
        if run.arm == "incumbent" and run.outcome == "fail"
    }
    cases = (*trial.plan.cases, *trial.plan.earlier)
    return {case.digest for case in cases if case.id in failed_ids}
