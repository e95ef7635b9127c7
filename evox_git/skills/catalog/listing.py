"""Lists of skills and candidates. They use cached summaries, and so do not load the verifier."""

import time
from typing import TypedDict

from evox_git.skills.catalog.skill_catalog import PoolCandidate, SkillCatalog
from evox_git.skills.catalog.summaries import CandidateSummary, SkillStatus


class ListedSkill(TypedDict):
    name: str
    state: SkillStatus
    pool: str
    description: str
    lessons: int
    changed: str | None


class SkillList(TypedDict):
    skills: list[ListedSkill]
    hidden: int  # The number of disabled skills that were omitted.
    warnings: list[str]


class ListedCandidate(CandidateSummary):
    pool: str


class CandidateList(TypedDict):
    candidates: list[ListedCandidate]


def list_skills(catalog: SkillCatalog, include_disabled: bool) -> SkillList:
    """List the governing version of each skill in `catalog`, sorted by name."""
    skills: list[ListedSkill] = []
    hidden_count = 0
    for name, pool in catalog.map_governing_pools().items():
        status = catalog.get_status(pool, name)
        if status == SkillStatus.DISABLED and not include_disabled:
            hidden_count += 1
            continue
        summary = pool.summaries[name]
        withheld_lessons = catalog.withdrawals.find_lesson_withdrawals(pool, name)
        skills.append(
            {
                "name": name,
                "state": status,
                "pool": pool.location.name,
                "description": summary["description"],
                "lessons": summary["lessons"] - len(withheld_lessons),
                "changed": format_unix_time(summary["changed"]),
            }
        )
    warnings = [warning.message for warning in catalog.list_warnings()]
    return {"skills": skills, "hidden": hidden_count, "warnings": warnings}


def list_candidates(catalog: SkillCatalog, name: str | None, include_closed: bool) -> CandidateList:
    """List the candidates of the skill `name`, or of all skills, oldest first."""
    # Reversed, so that a candidate in several pools is listed with the pool that takes precedence.
    candidates_by_id = {
        candidate.summary["id"]: to_listed_candidate(candidate)
        for candidate in reversed(catalog.list_candidates())
        if name in (None, candidate.summary["skill"])
    }
    candidates = [
        candidate for candidate in candidates_by_id.values() if include_closed or candidate["open"]
    ]
    return {"candidates": sorted(candidates, key=lambda candidate: candidate["created"])}


def to_listed_candidate(candidate: PoolCandidate) -> ListedCandidate:
    return {**candidate.summary, "pool": candidate.pool.location.name}


def format_unix_time(seconds: int | None) -> str | None:
    """Format `seconds` as a UTC timestamp. Return None for 0 or None, which mean "never"."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds)) if seconds else None
