"""The skill tools for agents. They never promote a candidate or change a shared skill directly."""

from collections.abc import Mapping, Sequence
from typing import Literal

from evox_git.api.skills import editing, evaluation, listing, reports
from evox_git.errors import GuardError, InputError
from evox_git.pool.skills.paths import MAIN_FILE
from evox_git.skills import usage
from evox_git.skills.catalog.details import CandidateDetails, SkillDetails
from evox_git.skills.catalog.listing import ListedSkill
from evox_git.skills.catalog.summaries import SkillStatus
from evox_git.skills.editing.options import EditOptions
from evox_git.skills.evaluation.evidence import EvidenceSources
from evox_git.skills.evaluation.improvement import ImprovementRequest, ImprovementStage
from evox_git.trials.runner import HEADLESS_HOSTS

# These are not `type` aliases, so that the tools' JSON schemas list the values inline.
ManageOperation = Literal[
    "create",
    "edit",
    "patch",
    "delete",
    "list",
    "show",
    "inspect",
    "enable",
    "disable",
    "stats",
    "inactive",
]
ImproveAction = Literal["diagnose", "propose", "gate", "validate"]

MANAGE_HELP = (
    "Read and write skills. After a task of five or more tool calls, a tricky error or a method "
    "that you had to work out, save it for next time: prefer `patch` (name, find, replace; `find` "
    "must match exactly once) to `edit` (name, description and/or content), and both to `create` "
    "(name, description, content). Also `list`, `show`, `enable`, `disable`, `delete`, `stats` and "
    "`inactive`. A change to a shared skill becomes a candidate that a person promotes. "
    "`skillName` is an alias of `name`."
)
IMPROVE_HELP = (
    "Test a lesson for a skill. `diagnose` (name) reports the failures in the current directory's "
    "latest conversation, or in `transcript` or `bank`. `propose` (name, and your `lesson` or a "
    "`hint`) stages a candidate. `gate` (name, candidate, bank) runs its trial with `runner` (pi, "
    "claude or codex), which takes about ten agent runs, so ask the user first. `validate` (bank) "
    "checks a case bank. This tool never promotes: only the user's `evox skill promote` changes a "
    "skill."
)
_AGENT_OPTIONS = EditOptions(origin="agent")


def skill_manage(
    operation: ManageOperation,
    name: str = "",
    description: str = "",
    content: str = "",
    find: str = "",
    replace: str = "",
    file: str = MAIN_FILE,
    cwd: str | None = None,
    skillName: str = "",
) -> Mapping[str, object]:
    """Run the `skill_manage` MCP tool. MANAGE_HELP describes the parameters."""
    if name and skillName and name != skillName:
        raise InputError("`name` and `skillName` differ.", "Pass only one of them.")
    name = name or skillName
    match operation:
        case "list":
            return {"skills": _filter_for_agent(listing.list_skills(cwd=cwd)["skills"])}
        case "stats":
            return {"skills": _filter_for_agent(listing.get_usage_report(cwd=cwd)["skills"])}
        case "inactive":
            return listing.list_inactive_skills(cwd=cwd)
        case "enable":
            return editing.enable_skill(name, options=_AGENT_OPTIONS, cwd=cwd)
        case "disable":
            return editing.disable_skill(name, options=_AGENT_OPTIONS, cwd=cwd)
        case "delete":
            return editing.delete_skill(name, options=_AGENT_OPTIONS, cwd=cwd)
        case "show" | "inspect":
            return _get_approved_details(name, cwd)
        case "create":
            result = editing.create_skill(
                name, description or None, content or None, options=_AGENT_OPTIONS, cwd=cwd
            )
        case "edit":
            result = editing.edit_skill(
                name, description or None, content or None, options=_AGENT_OPTIONS, cwd=cwd
            )
        case "patch":
            result = editing.patch_skill(
                name, find, replace, file=file, options=_AGENT_OPTIONS, cwd=cwd
            )
        case _:
            raise InputError(f"Operation `{operation[:40]}` is unknown.", MANAGE_HELP)
    usage.record_use(name)
    return result


def skill_improve(
    action: ImproveAction,
    name: str = "",
    lesson: str = "",
    hint: str = "",
    bank: str = "",
    transcript: str = "",
    candidate: str = "",
    runner: str = "",
    cwd: str | None = None,
) -> Mapping[str, object]:
    """Run the `skill_improve` MCP tool. IMPROVE_HELP describes the parameters."""
    _validate_runner(runner)
    sources = EvidenceSources(bank=bank or None, transcript=transcript or None)
    match action:
        case "validate" if bank:
            return evaluation.validate_bank(bank, cwd=cwd)
        case "diagnose":
            return evaluation.diagnose_skill(name, sources, cwd=cwd)
        case "propose":
            request = ImprovementRequest(
                name,
                sources,
                lesson=lesson or None,
                hint=hint,
                origin="agent",
                last_stage=ImprovementStage.PROPOSAL,
            )
        case "gate" if candidate:
            request = ImprovementRequest(
                name,
                sources.with_default(),
                staged_reference=candidate,
                last_stage=ImprovementStage.TRIAL,
            )
        case _:
            raise InputError(
                f"Action `{action[:40]}` is unknown or lacks a required parameter.", IMPROVE_HELP
            )
    return evaluation.improve_skill(request, runner=runner, cwd=cwd)


def _validate_runner(runner: str) -> None:
    """Accept only a host as `runner`. Only the user may set a command, with EVOX_RUNNER."""
    if runner and runner not in HEADLESS_HOSTS:
        raise InputError(
            "`runner` is not the name of a host.",
            f"Use one of {', '.join(HEADLESS_HOSTS)}, or omit it.",
        )


def _get_approved_details(subject: str, cwd: str | None) -> SkillDetails | CandidateDetails:
    details = reports.get_details(subject, cwd=cwd)
    if details["unapproved"]:
        raise GuardError(
            f"{subject} is from a community pool, and the user has not approved it.",
            f"The user can read it with `evox skill show {subject}`.",
        )
    if details["state"] == SkillStatus.WITHDRAWN:
        raise GuardError(
            f"Skill {subject} has been withdrawn.",
            f"The user can read it with `evox skill show {subject}`.",
        )
    if "name" in details:  # Reading a candidate is not a use of its skill.
        usage.record_use(subject)
    return details


def _filter_for_agent(skills: Sequence[ListedSkill]) -> list[ListedSkill]:
    """Omit unapproved community skills, and the descriptions of skills that are not enabled."""
    return [
        skill if skill["state"] == SkillStatus.ENABLED else {**skill, "description": ""}
        for skill in skills
        if skill["state"] != SkillStatus.UNAPPROVED
    ]
