"""Requesting suggestions from a model, and staging them as candidates. Nothing is promoted."""

from collections.abc import Sequence

from pydantic import BaseModel

from evox_git import gates
from evox_git.errors import GuardError, InputError, StorageError
from evox_git.pool.locations import PoolLocation
from evox_git.pool.skills.document import validate_skill_name
from evox_git.pool.skills.paths import MAIN_FILE
from evox_git.pool.skills.policy import find_eligibility_violation
from evox_git.pool.skills.withdrawn_text import TextChange
from evox_git.records.base import validate_fields
from evox_git.records.skill import CandidateKind, SkillPolicy
from evox_git.skills import usage
from evox_git.skills.catalog.rendering import render_skill
from evox_git.skills.catalog.skill_catalog import SkillCatalog
from evox_git.skills.editing import revision
from evox_git.skills.editing.activation import propose_disabling
from evox_git.skills.editing.content import patch_file, rewrite_main_file
from evox_git.skills.editing.guards import raise_on_violation
from evox_git.skills.editing.options import EditOptions
from evox_git.skills.editing.results import SkillChangeResult
from evox_git.skills.editing.targets import EditTarget
from evox_git.skills.evaluation import candidates
from evox_git.skills.evaluation.trajectories import format_trajectory
from evox_git.skills.evaluation.turns import Turn
from evox_git.trials import prompts
from evox_git.trials.budget import UsageMeter
from evox_git.trials.drafting import LessonDraft, request_draft
from evox_git.trials.runner import Runner

_MAX_SUGGESTIONS = 5
_MAX_FULL_SKILLS = 5
_MAX_REASON_LENGTH = 2000
_INSTRUCTIONS = (
    "Below are a library of skills and what agents recently did. Find problems that recur and "
    "methods that worked, and suggest the fewest changes that would help next time. Prefer a "
    "lesson or an edit to a new skill, and disable only a skill that caused mistakes. Do not "
    f"generalize from a single incident. Suggest at most {_MAX_SUGGESTIONS} candidates; an empty "
    "list is a valid answer."
)
_REPLY_FORMAT = """\
Reply with one JSON object and nothing else. Each candidate has one of these shapes:
{"candidates": [
  {"kind": "lesson", "skill": "NAME", "lesson": "a few imperative sentences"},
  {"kind": "edit", "skill": "NAME", "reason": "why", "find": "text found once", "replace": ""},
  {"kind": "creation", "skill": "new-name", "reason": "why", "description": "what and when",
   "content": "the steps, in Markdown"},
  {"kind": "disabling", "skill": "NAME", "reason": "why"}
]}"""


class Suggestion(BaseModel):
    """One element of the model's `candidates` list."""

    kind: CandidateKind
    skill: str
    reason: str = ""
    lesson: str = ""
    description: str | None = None
    content: str | None = None
    find: str = ""
    replace: str = ""


def request_suggestions(
    catalog: SkillCatalog,
    turns: Sequence[Turn],
    fixes: Sequence[str],
    runner: Runner,
    meter: UsageMeter,
) -> list[object]:
    """Send the enabled skills, `turns` and `fixes` to `runner`. Return unvalidated suggestions."""
    sections = _build_skill_sections(catalog, turns)
    sections += [("trajectory", format_trajectory(turn)) for turn in turns]
    sections += [("recurring-fix", fix) for fix in fixes]
    prompt = prompts.build_prompt(_INSTRUCTIONS, sections, _REPLY_FORMAT)
    reply = prompts.extract_json_object(request_draft(runner, prompt, meter), "candidates")
    suggestions = reply.get("candidates") if reply else None
    if not isinstance(suggestions, list):
        raise StorageError("The runner's reply has no `candidates` list.", "Repeat the command.")
    return suggestions[:_MAX_SUGGESTIONS]


def stage_suggestion(
    catalog: SkillCatalog, fields: object, new_skill_location: PoolLocation, private: bool
) -> str | None:
    """Validate and stage a suggestion. Return the candidate's id, or None if nothing would change.

    With `private`, a candidate for an existing skill is staged in the personal pool.
    """
    if not isinstance(fields, dict):
        raise InputError("The suggestion is not a JSON object.", "Nothing was staged.")
    suggestion = validate_fields(Suggestion, fields)
    name = validate_skill_name(suggestion.skill)
    reason = gates.mask_leaks(suggestion.reason)[:_MAX_REASON_LENGTH]
    options = EditOptions("evolve", propose_only=True, reason=reason)
    if suggestion.kind == "creation":
        return _stage_creation(catalog, new_skill_location, suggestion, options).get("candidate")

    target = candidates.resolve_eligible_target(catalog, name, private)
    if suggestion.kind == "disabling":
        candidates.require_not_withdrawn(catalog, name, TextChange("disabling"))
        return propose_disabling(catalog, target, options).get("candidate")
    if suggestion.kind == "edit":
        return _stage_edit(catalog, target, suggestion, options).get("candidate")
    if candidates.find_active_lesson(target, suggestion.lesson):
        return None
    return candidates.stage_lesson(catalog, target, LessonDraft(suggestion.lesson), options.origin)


def _build_skill_sections(catalog: SkillCatalog, turns: Sequence[Turn]) -> list[prompts.Section]:
    """Return a list of the enabled skills and the text of some, preferring those in `turns`."""
    use_counts = usage.get_use_counts()
    pools = catalog.map_governing_pools()
    names = sorted(catalog.get_enabled_names())
    lines = []
    for name in names:
        use_count = use_counts.get(name, usage.UNUSED).count
        lines.append(f"{name} ({use_count} uses): {pools[name].summaries[name]['description']}")
    sections = [("library", "\n".join(lines))]

    used_names = {name for turn in turns for name in turn.skill_names}
    for name in sorted(names, key=lambda name: name not in used_names)[:_MAX_FULL_SKILLS]:
        if main_file := render_skill(pools[name].read_skill(name)).get(MAIN_FILE):
            sections.append(("skill", main_file.data.decode()))
    return sections


def _stage_creation(
    catalog: SkillCatalog, location: PoolLocation, suggestion: Suggestion, options: EditOptions
) -> SkillChangeResult:
    policy = catalog.get_pool(location).trust.policy.skills if location.exists() else SkillPolicy()
    raise_on_violation(find_eligibility_violation(policy, suggestion.skill))
    files = rewrite_main_file({}, suggestion.skill, suggestion.description, suggestion.content)
    name = suggestion.skill
    for pool in catalog.pools:
        lifecycle = pool.read_skill(name).lifecycle
        if lifecycle.previous_digests and not lifecycle.digest:
            raise GuardError(
                f"Skill {name} was deleted from pool {pool.location.name}.",
                "Only a person can create it again.",
            )
    candidates.require_not_withdrawn(catalog, name, TextChange.from_files("creation", {}, files))
    return revision.create_skill(catalog, location, suggestion.skill, files, options)


def _stage_edit(
    catalog: SkillCatalog, target: EditTarget, suggestion: Suggestion, options: EditOptions
) -> SkillChangeResult:
    name, old_files = target.skill.name, target.skill.files
    if suggestion.find:
        files = patch_file(old_files, MAIN_FILE, suggestion.find, suggestion.replace)
    elif suggestion.description or suggestion.content:
        files = rewrite_main_file(old_files, name, suggestion.description, suggestion.content)
    else:
        raise InputError(
            f"The edit of skill {name} has no `find`, `description` or `content`.",
            "Nothing was staged.",
        )
    candidates.require_not_withdrawn(catalog, name, TextChange.from_files("edit", old_files, files))
    return revision.revise_skill(catalog, target, files, options)
