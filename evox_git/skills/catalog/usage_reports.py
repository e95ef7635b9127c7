"""Reports on this machine's use of skills, and on the reminder and review settings."""

from typing import NotRequired, TypedDict, cast

from evox_git.errors import InputError
from evox_git.skills import schedule, suspicions, usage
from evox_git.skills.catalog.listing import ListedSkill, format_unix_time, list_skills
from evox_git.skills.catalog.skill_catalog import SkillCatalog
from evox_git.skills.catalog.summaries import SkillStatus


class SkillWithUsage(ListedSkill):
    uses: int
    last_used: str | None


class UsageReport(TypedDict):
    skills: list[SkillWithUsage]


class InactiveSkill(TypedDict):
    name: str
    pool: str
    idle_days: int


class InactivityReport(TypedDict):
    days: int
    skills: list[InactiveSkill]


class ReminderStatus(TypedDict):
    enabled: bool
    last_check: str | None


class ReminderCheck(ReminderStatus, InactivityReport):
    """The result of `evox skill reminder check`."""


class ReviewStatus(TypedDict):
    enabled: bool
    every: int  # The number of turns between reviews.
    prompt: NotRequired[str]  # Present if a review was just requested.


class ListedSuspicion(TypedDict):
    id: str
    kind: str
    text: str
    skill: str
    at: str | None
    candidate: NotRequired[str]


class SuspicionList(TypedDict):
    suspicions: list[ListedSuspicion]


def build_usage_report(catalog: SkillCatalog) -> UsageReport:
    """List every skill in `catalog` with its use count, most used first."""
    use_counts = usage.get_use_counts()
    skills: list[SkillWithUsage] = []
    for skill in list_skills(catalog, include_disabled=True)["skills"]:
        skill_usage = use_counts.get(skill["name"], usage.UNUSED)
        last_used = format_unix_time(skill_usage.last_used)
        skills.append({**skill, "uses": skill_usage.count, "last_used": last_used})
    return {"skills": sorted(skills, key=lambda skill: skill["uses"], reverse=True)}


def build_inactivity_report(catalog: SkillCatalog, days: int) -> InactivityReport:
    """List the enabled skills that have been available and unused for at least `days` days."""
    if days < 0:
        raise InputError(f"--days is {days}, which is negative.", "Pass 0 or more.")
    install_times = usage.get_install_times()
    pools = catalog.map_governing_pools()
    available_since = {
        name: install_times.get(name, pool.summaries[name]["changed"])
        for name, pool in pools.items()
        if catalog.get_status(pool, name) == SkillStatus.ENABLED
    }
    skills: list[InactiveSkill] = [
        {"name": name, "pool": pools[name].location.name, "idle_days": idle_days}
        for name, idle_days in usage.get_idle_days(available_since, days).items()
    ]
    return {"days": days, "skills": skills}


def get_reminder_status() -> ReminderStatus:
    last_check = format_unix_time(usage.get_last_check_time())
    return {"enabled": schedule.is_enabled("reminder"), "last_check": last_check}


def get_review_status() -> ReviewStatus:
    return {"enabled": schedule.is_enabled("review"), "every": schedule.REVIEW_INTERVAL_TURNS}


def build_suspicion_list(include_confirmed: bool) -> SuspicionList:
    """List the stored suspicions, oldest first."""
    listed_suspicions = []
    for suspicion in suspicions.list_suspicions():
        if include_confirmed or "candidate" not in suspicion:
            fields = {**suspicion, "at": format_unix_time(suspicion["at"])}
            listed_suspicions.append(cast(ListedSuspicion, fields))
    return {"suspicions": listed_suspicions}
