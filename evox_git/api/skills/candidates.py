"""Decisions on candidates. `reference` is a candidate's id prefix or path."""

from evox_git.index.pool_set import retry_on_corruption
from evox_git.skills.catalog.skill_catalog import open_catalog
from evox_git.skills.editing import decisions
from evox_git.skills.editing.results import DecisionResult
from evox_git.skills.sync.installation import sync_changed_skill


@retry_on_corruption
def allow_candidate(
    reference: str, *, pool: str | None = None, cwd: str | None = None
) -> DecisionResult:
    """Permit trials of a candidate that requires review."""
    with open_catalog(pool, cwd) as catalog:
        result = decisions.allow_candidate(catalog, reference)
    return sync_changed_skill(result)


@retry_on_corruption
def promote_candidate(
    reference: str, *, pool: str | None = None, cwd: str | None = None
) -> DecisionResult:
    """Apply a candidate to its skill."""
    with open_catalog(pool, cwd) as catalog:
        result = decisions.promote_candidate(catalog, reference)
    return sync_changed_skill(result)


@retry_on_corruption
def reject_candidate(
    reference: str, reason: str | None = None, *, pool: str | None = None, cwd: str | None = None
) -> DecisionResult:
    """Close an open candidate, and record `reason`."""
    with open_catalog(pool, cwd) as catalog:
        result = decisions.reject_candidate(catalog, reference, reason)
    return sync_changed_skill(result)


@retry_on_corruption
def roll_back_candidate(
    subject: str, reason: str | None = None, *, pool: str | None = None, cwd: str | None = None
) -> DecisionResult:
    """Undo the promoted candidate `subject`, or the latest change of the skill of that name."""
    with open_catalog(pool, cwd) as catalog:
        result = decisions.roll_back_candidate(catalog, subject, reason)
    return sync_changed_skill(result)


@retry_on_corruption
def retire_lesson(
    reference: str,
    reason: str,
    detail: str = "",
    *,
    pool: str | None = None,
    cwd: str | None = None,
) -> DecisionResult:
    """Withdraw a promoted lesson permanently, and record `reason` and `detail`."""
    with open_catalog(pool, cwd) as catalog:
        result = decisions.retire_lesson(catalog, reference, reason, detail)
    return sync_changed_skill(result)
