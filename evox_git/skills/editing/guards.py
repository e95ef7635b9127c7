"""Preconditions of writes, which raise an error if they are not met."""

from collections.abc import Iterable

from evox_git.errors import GuardError, TrustError
from evox_git.pool.findings import Finding
from evox_git.pool.skills.policy import find_eligibility_violation
from evox_git.pool.skills.validation import Skill
from evox_git.pool.trust import PolicyViolation
from evox_git.records.skill import SkillPolicy

_MAX_FINDINGS_SHOWN = 5


def raise_on_violation(violation: PolicyViolation | None) -> None:
    if violation:
        raise violation.to_error()


class UnconfirmedError(GuardError):
    """Only unsure rules object to a skill, and no person has confirmed that they are wrong."""


def format_finding(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}: [{finding.gate}/{finding.rule}] {finding.message}"


def raise_on_findings(findings: Iterable[Finding]) -> None:
    """Raise a GuardError that lists the first of `findings`, if there are any."""
    lines = [format_finding(finding) for finding in findings]
    if not lines:
        return
    omitted_count = len(lines) - _MAX_FINDINGS_SHOWN
    if omitted_count > 0:
        lines[_MAX_FINDINGS_SHOWN:] = [f"... and {omitted_count} more."]
    raise GuardError("Nothing was written.", "\n".join(["Fix these findings:", *lines]))


def require_sealed(skill: Skill) -> None:
    """Raise TrustError unless the files of `skill` match its seal and pass the gates."""
    if not skill.is_sealed:
        reason = skill.findings[0].message if skill.exists else "It does not exist in this pool."
        raise TrustError(f"Skill {skill.name} is invalid.", reason)


def require_not_guide(name: str) -> None:
    """Raise an error if `name` is the authoring guide, which no agent or trial may change."""
    # The default policy excludes no other skill.
    raise_on_violation(find_eligibility_violation(SkillPolicy(), name))
