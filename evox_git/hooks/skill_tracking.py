"""Skill usage counts, reminders, reviews and suspicions. Handlers return a notice, or ""."""

import json

from evox_git.hooks.skill_activity import SkillActivity
from evox_git.hosts.events import HookEvent
from evox_git.skills import schedule, suspicions, usage

# Short prompts such as "go on" or "yes" repeat without indicating a problem.
_MIN_REPEATED_PROMPT_LENGTH = 24
# Pi expands `/skill:NAME` to a block that starts with this, before any hook sees the prompt.
_PI_SKILL_BLOCK = '<skill name="'
_WRITE_TOOL_KEYWORDS = ("write", "edit", "replace", "patch")


def handle_prompt(event: HookEvent, activity: SkillActivity) -> str:
    """Start a turn, count a skill that the prompt invokes, and return any due notices."""
    activity.start_turn()
    skill_name = _parse_skill_invocation(event.text)
    if skill_name and skill_name in usage.get_install_times():
        _record_use(event, activity, skill_name)
    is_review_due = activity.pop_review_pending() or schedule.pop_review_request()
    lines = (
        usage.pop_due_reminder(),
        schedule.REVIEW_PROMPT if is_review_due else "",
        _check_repeated_prompt(event, activity),
    )
    return "\n".join(filter(None, lines))


def handle_result(event: HookEvent, activity: SkillActivity) -> str:
    """Count a skill that the successful call in `event` loaded, or check a file that it wrote."""
    if any(keyword in event.tool.lower() for keyword in _WRITE_TOOL_KEYWORDS):
        return _check_rewritten_file(event, activity)
    name_argument = event.get_string_argument("skill", "name")
    skill_name = usage.detect_loaded_skill(event.tool, name_argument, event.path or event.command)
    if skill_name:
        _record_use(event, activity, skill_name)
    return ""


def handle_stop(activity: SkillActivity, can_extend_turn: bool) -> str:
    """Finish a turn. Return a due review request if `can_extend_turn`, and otherwise defer it."""
    if not activity.finish_turn():
        return ""
    schedule.record_finished_turn()
    is_review_due = activity.finished_turn_count % schedule.REVIEW_INTERVAL_TURNS == 0
    if not is_review_due or not schedule.is_enabled("review"):
        return ""
    activity.set_review_pending(not can_extend_turn)
    return schedule.REVIEW_PROMPT if can_extend_turn else ""


def _parse_skill_invocation(prompt: str) -> str:
    """Return NAME if `prompt` starts with `/NAME`, `$NAME` or `/skill:NAME`, else ""."""
    if prompt.startswith(_PI_SKILL_BLOCK):
        return prompt[len(_PI_SKILL_BLOCK) : 200].partition('"')[0]
    if not prompt.startswith(("/", "$")):
        return ""
    words = prompt[1:80].split()
    return words[0].removeprefix("skill:") if words else ""


def _record_use(event: HookEvent, activity: SkillActivity, skill_name: str) -> None:
    # An agent reads a long skill file in several calls, which count as one use.
    if activity.register_use(skill_name):
        usage.record_use(skill_name, host=event.host, conversation=event.conversation or None)


def _check_repeated_prompt(event: HookEvent, activity: SkillActivity) -> str:
    prompt = " ".join(event.text[:8000].lower().split())
    if len(prompt) < _MIN_REPEATED_PROMPT_LENGTH:
        return ""
    previous_count = activity.register_prompt(prompt)
    if previous_count != 1:
        return ""
    return _report_suspicion(event, activity, "repeated-prompt", event.text)


def _check_rewritten_file(event: HookEvent, activity: SkillActivity) -> str:
    # Codex has no path argument: the file name is inside its patch.
    path = event.path or event.command[:4000].partition(" File: ")[2].partition("\n")[0]
    if path and activity.register_write(path, json.dumps(event.arguments, sort_keys=True)):
        return _report_suspicion(event, activity, "rewritten-file", path)
    return ""


def _report_suspicion(event: HookEvent, activity: SkillActivity, kind: str, text: str) -> str:
    """Record a suspicion. Return a notice once per conversation, and only after a skill use."""
    skill_name = activity.last_skill
    suspicion_id = suspicions.record_suspicion(kind, text, skill_name, event.conversation)
    if not skill_name or not suspicion_id or not activity.register_notification():
        return ""
    return (
        f"Suspicion {suspicion_id}: a {kind.replace('-', ' ')} after using the skill {skill_name}. "
        "If the skill was inadequate, suggest this command to the user: "
        f"`evox skill improve {skill_name} --signal {suspicion_id} --bank FILE`."
    )
