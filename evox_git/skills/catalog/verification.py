"""Full verification of the skills in a catalog, without the summary cache."""

from typing import NamedTuple, TypedDict

from evox_git.pool.findings import FindingJson, has_errors
from evox_git.pool.skills.validation import Skill
from evox_git.skills.catalog.skill_catalog import SkillCatalog


class VerifiedSkill(NamedTuple):
    pool_name: str
    skill: Skill


class PoolFinding(FindingJson):
    pool: str


class SkillVerification(TypedDict):
    ok: bool
    skills: int
    lessons: int
    findings: list[PoolFinding]


def read_skills(catalog: SkillCatalog, name: str | None) -> list[VerifiedSkill]:
    """Read and verify the skill `name`, or all skills, in every pool in order of precedence."""
    if name and not any(name in pool.summaries for pool in catalog.pools):
        catalog.get_governing_pool(name)  # Raises NotFoundError, which suggests a similar name.
    return [
        VerifiedSkill(pool.location.name, pool.read_skill(skill_name))
        for pool in catalog.pools
        for skill_name in pool.summaries
        if name in (None, skill_name)
    ]


def verify_skills(catalog: SkillCatalog, name: str | None) -> SkillVerification:
    """Check the seal, verdicts and lessons of the skill `name`, or of all skills."""
    verified_skills = read_skills(catalog, name)
    skills = [verified.skill for verified in verified_skills]
    return {
        "ok": not any(has_errors(skill.findings) for skill in skills),
        "skills": sum(skill.exists for skill in skills),
        "lessons": sum(len(skill.lifecycle.lessons) for skill in skills),
        "findings": [
            {**finding.to_json(), "pool": pool_name}
            for pool_name, skill in verified_skills
            for finding in skill.findings
        ],
    }
