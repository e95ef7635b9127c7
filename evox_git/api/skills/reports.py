"""Reports that read and verify skills in full."""

from evox_git.index.pool_set import retry_on_corruption
from evox_git.pool.findings import Finding
from evox_git.skills.catalog import verification
from evox_git.skills.catalog.details import CandidateDetails, SkillDetails, describe_subject
from evox_git.skills.catalog.skill_catalog import open_catalog
from evox_git.skills.catalog.verification import SkillVerification
from evox_git.skills.evaluation.metrics import TrialMetrics, compute_metrics
from evox_git.skills.sync.problems import list_installation_problems


@retry_on_corruption
def get_details(
    subject: str, *, pool: str | None = None, cwd: str | None = None
) -> SkillDetails | CandidateDetails:
    """Describe `subject`, which is a skill name or a candidate's id prefix."""
    with open_catalog(pool, cwd) as catalog:
        return describe_subject(catalog, subject)


@retry_on_corruption
def verify_skills(
    name: str | None = None, *, pool: str | None = None, cwd: str | None = None
) -> SkillVerification:
    """Check the seal, verdicts and lessons of the skill `name`, or of all skills.

    Without `pool`, also check the installed copies.
    """
    with open_catalog(pool, cwd) as catalog:
        result = verification.verify_skills(catalog, name)
    if pool:
        return result
    for problem in list_installation_problems(name):
        finding = Finding(problem.path, 1, "skill", problem.rule, problem.message)
        result["findings"].append({**finding.to_json(), "pool": "installed"})
        result["ok"] = False
    return result


@retry_on_corruption
def get_metrics(
    name: str | None = None, *, pool: str | None = None, cwd: str | None = None
) -> TrialMetrics:
    """Return the trial statistics of the skill `name`, or of all skills."""
    with open_catalog(pool, cwd) as catalog:
        return compute_metrics(catalog, name)
