"""The full description of one skill or candidate, for `evox skill show`."""

import os
from typing import NotRequired, TypedDict, final

from evox_git.pool.fold import SignedEntry
from evox_git.pool.skills.paths import MAIN_FILE
from evox_git.pool.skills.trial_summary import TrialSummary, summarize_trial
from evox_git.skills.catalog.bundled import read_bundled_files
from evox_git.skills.catalog.diffs import format_diff
from evox_git.skills.catalog.rendering import render_skill
from evox_git.skills.catalog.skill_catalog import SkillCatalog, parse_candidate_reference
from evox_git.skills.catalog.summaries import CandidateFields, CandidateSummary, SkillStatus
from evox_git.skills.catalog.summary_builder import get_candidate_fields, summarize_rendered_files


class LessonDetails(TypedDict):
    id: str
    text: str


@final
class SkillDetails(TypedDict):
    name: str
    description: str
    state: SkillStatus
    pool: str
    unapproved: bool
    content: str  # SKILL.md as it is installed.
    files: list[str]
    lessons: list[LessonDetails]
    candidates: list[CandidateSummary]
    # Only for a skill in a pool:
    path: NotRequired[str]
    digest: NotRequired[str]
    warnings: NotRequired[list[str]]
    # Only for the bundled guide:
    installed: NotRequired[str]
    source: NotRequired[str]  # Where `add` last read the skill, and at which commit.
    revision: NotRequired[str]


@final
class CandidateDetails(CandidateFields):
    pool: str
    unapproved: bool
    author: str
    text: str
    diagnosis: str
    diff: str
    risks: list[str]
    ending: dict[str, object] | None  # The verb, time and payload of the closing ledger entry.
    trials: list[TrialSummary]


def describe_subject(catalog: SkillCatalog, subject: str) -> SkillDetails | CandidateDetails:
    """Describe `subject`, which is a skill name or else a candidate's id prefix or path."""
    if catalog.is_bundled(subject):
        return _describe_bundled_skill(catalog, subject)
    if not catalog.has_skill(subject) and parse_candidate_reference(subject):
        return _describe_candidate(catalog, subject)
    return _describe_skill(catalog, subject)


def _describe_skill(catalog: SkillCatalog, name: str) -> SkillDetails:
    pool = catalog.get_governing_pool(name)
    skill = catalog.read_effective_skill(pool, name)
    summary = pool.summaries[name]
    main_file = render_skill(skill).get(MAIN_FILE)
    root = pool.location.root if pool.location.has_work_tree else ""
    source_fields = skill.source_entry.payload if skill.source_entry else {}
    return {
        "source": source_fields.get("source", ""),
        "revision": source_fields.get("revision", ""),
        "name": name,
        "description": summary["description"],
        "candidates": summary["candidates"],
        "state": catalog.get_status(pool, name) if skill.is_sealed else SkillStatus.UNSEALED,
        "unapproved": catalog.is_unapproved(pool, name),
        "pool": pool.location.name,
        "path": os.path.normpath(os.path.join(root, skill.directory)),
        "digest": skill.lifecycle.digest,
        "content": main_file.data.decode() if main_file else "",
        "files": sorted(skill.files),
        "lessons": [{"id": lesson.id, "text": lesson.record.text} for lesson in skill.lessons],
        "warnings": [f"{finding.path}: {finding.message}" for finding in skill.findings],
    }


def _describe_bundled_skill(catalog: SkillCatalog, name: str) -> SkillDetails:
    files = read_bundled_files(name)
    is_disabled = catalog.is_disabled_by_user(name)
    summary = summarize_rendered_files(name, files)
    return {
        "name": summary["name"],
        "description": summary["description"],
        "installed": summary["installed"],
        "state": SkillStatus.DISABLED if is_disabled else SkillStatus.ENABLED,
        "pool": "bundled",
        "unapproved": False,
        "content": files[MAIN_FILE].data.decode(),
        "files": list(files),
        "lessons": [],
        "candidates": [],
    }


def _describe_candidate(catalog: SkillCatalog, reference: str) -> CandidateDetails:
    pool, summary = catalog.resolve_candidate(reference)
    candidate = pool.read_candidate(summary["skill"], summary["id"])
    return {
        **get_candidate_fields(candidate),
        "pool": pool.location.name,
        "unapproved": pool.is_community,
        "author": catalog.pool_set.get_author_name(candidate.record.signer),
        "text": candidate.record.text,
        "diagnosis": candidate.record.diagnosis,
        "diff": format_diff(candidate.diff.before, candidate.diff.after),
        "risks": candidate.diff.risks,
        "ending": _describe_entry(candidate.closing_entry) if candidate.closing_entry else None,
        "trials": [summarize_trial(trial) for trial in candidate.trials],
    }


def _describe_entry(entry: SignedEntry) -> dict[str, object]:
    return {"verb": entry.verb, "at": entry.timestamp, **entry.payload}
