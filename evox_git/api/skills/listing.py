"""Listing of skills and their usage. With a valid cache, this does not load the verifier."""

from typing import Literal

from evox_git.index.pool_set import retry_on_corruption
from evox_git.skills import schedule, usage
from evox_git.skills.catalog import listing, usage_reports
from evox_git.skills.catalog.listing import CandidateList, SkillList
from evox_git.skills.catalog.skill_catalog import open_catalog
from evox_git.skills.catalog.usage_reports import (
    InactivityReport,
    ReminderCheck,
    ReminderStatus,
    ReviewStatus,
    SuspicionList,
    UsageReport,
)


@retry_on_corruption
def list_skills(
    *, include_disabled: bool = False, pool: str | None = None, cwd: str | None = None
) -> SkillList:
    """List the skills, sorted by name."""
    with open_catalog(pool, cwd) as catalog:
        return listing.list_skills(catalog, include_disabled)


@retry_on_corruption
def list_candidates(
    name: str | None = None,
    *,
    include_closed: bool = False,
    pool: str | None = None,
    cwd: str | None = None,
) -> CandidateList:
    """List the candidates of the skill `name`, or of all skills, oldest first."""
    with open_catalog(pool, cwd) as catalog:
        return listing.list_candidates(catalog, name, include_closed)


@retry_on_corruption
def get_usage_report(*, pool: str | None = None, cwd: str | None = None) -> UsageReport:
    """List every skill with its use count, most used first."""
    with open_catalog(pool, cwd) as catalog:
        return usage_reports.build_usage_report(catalog)


@retry_on_corruption
def list_inactive_skills(
    days: int = usage.DEFAULT_IDLE_DAYS, *, pool: str | None = None, cwd: str | None = None
) -> InactivityReport:
    """List the enabled skills that have been available and unused for at least `days` days."""
    with open_catalog(pool, cwd) as catalog:
        return usage_reports.build_inactivity_report(catalog, days)


def configure_reminder(action: Literal["on", "off", "status"] = "status") -> ReminderStatus:
    """Enable, disable or query the weekly reminder of unused skills."""
    if action != "status":
        schedule.update_skill_settings(reminder=action == "on")
    return usage_reports.get_reminder_status()


def check_reminder(*, cwd: str | None = None) -> ReminderCheck:
    """List the unused skills now, and restart the reminder's interval."""
    usage.record_check()
    return {**usage_reports.get_reminder_status(), **list_inactive_skills(cwd=cwd)}


def configure_review(action: Literal["on", "off", "status"] = "status") -> ReviewStatus:
    """Enable, disable or query the periodic skill review."""
    if action != "status":
        schedule.update_skill_settings(review=action == "on")
    return usage_reports.get_review_status()


def request_review() -> ReviewStatus:
    """Add the review prompt to the user's next prompt in any host."""
    schedule.request_review()
    return {**usage_reports.get_review_status(), "prompt": schedule.REVIEW_PROMPT}


def list_suspicions(*, include_confirmed: bool = False) -> SuspicionList:
    """List the suspicions that hooks have recorded, oldest first."""
    return usage_reports.build_suspicion_list(include_confirmed)
