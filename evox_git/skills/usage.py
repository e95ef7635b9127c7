"""Per-machine usage counts of skills, and the weekly reminder of unused skills."""

import time

from evox_git.journal import event_log, state
from evox_git.journal.event_log import JournalEventKind
from evox_git.skills import schedule

SECONDS_PER_DAY = 86_400
DEFAULT_IDLE_DAYS = 30
REMINDER_INTERVAL_DAYS = 7
_MAX_TRACKED_SKILLS = 2_000
_MAX_NAMES_IN_REMINDER = 10
_MAX_NAME_LENGTH = 64
_MAX_TARGET_LENGTH = 4_000
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789-"
_SKILL_TOOLS = ("skill", "activate_skill", "skill_view")
_USES_TOPIC = "skill-uses"
_INSTALLED_TOPIC = "skills-installed"


class SkillUsage:
    """The number of uses of one skill, and the Unix time of the last one (0 if never used)."""

    __slots__ = ("count", "last_used")

    def __init__(self, count: int = 0, last_used: int = 0) -> None:
        self.count = count
        self.last_used = last_used


UNUSED = SkillUsage()


def detect_loaded_skill(tool: str, skill_argument: str, target: str) -> str:
    """Return the name of the skill that a call of `tool` loads, or an empty string.

    A host's skill tool names the skill in `skill_argument`. For any other tool, `target` is the
    path or command, which must refer to `skills/NAME/SKILL.md`.
    """
    if tool.lower() in _SKILL_TOOLS:
        name = skill_argument.rpartition(":")[2]
    else:
        name = _extract_skill_name(target[:_MAX_TARGET_LENGTH])
    is_valid = len(name) <= _MAX_NAME_LENGTH and not name.strip(_NAME_CHARACTERS)
    return name if is_valid else ""


def _extract_skill_name(target: str) -> str:
    prefix, file_name, _ = target.partition("SKILL.md")
    components = prefix.replace("\\", "/").split("/")
    match components[-3:]:
        case ["skills", name, ""] if file_name:
            return name
    return ""


def record_use(name: str, host: str | None = None, conversation: str | None = None) -> None:
    """Count one use of the skill `name`, and log it with `host` and `conversation`."""
    with state.get_topic_state(_USES_TOPIC) as counts:
        # Reinserting the key keeps the least recently used skill first.
        previous_count = counts.pop(name, [0])[0]
        counts[name] = [previous_count + 1, int(time.time())]
        if len(counts) > _MAX_TRACKED_SKILLS:
            del counts[next(iter(counts))]
    event_log.record_event(
        JournalEventKind.SKILL_USE, skill=name, host=host, conversation=conversation
    )


def get_use_counts() -> dict[str, SkillUsage]:
    """Return the usage of each skill that has been used, by name."""
    counts = state.get_topic_state(_USES_TOPIC).read_values()
    return {name: SkillUsage(count, last_used) for name, (count, last_used) in counts.items()}


def get_install_times() -> dict[str, int]:
    """Return the Unix time at which each installed skill was first installed, by name."""
    return state.get_topic_state(_INSTALLED_TOPIC).read_values()


def record_installed_skills(names: list[str]) -> None:
    """Replace the set of installed skills with `names`, preserving existing install times."""
    with state.get_topic_state(_INSTALLED_TOPIC) as install_times:
        now = int(time.time())
        updated_times = {name: install_times.get(name, now) for name in names}
        install_times.clear()
        install_times.update(updated_times)


def get_idle_days(
    available_since: dict[str, int], min_days: int = DEFAULT_IDLE_DAYS
) -> dict[str, int]:
    """Return the number of idle days of each skill that has been idle for at least `min_days`.

    `available_since` maps names to Unix times. A skill is not idle before it is available.
    """
    use_counts = get_use_counts()
    now = time.time()
    idle_days = {}
    for name, available_time in available_since.items():
        idle_since = max(available_time, use_counts.get(name, UNUSED).last_used)
        day_count = int(now - idle_since) // SECONDS_PER_DAY
        if day_count >= min_days:
            idle_days[name] = day_count
    return idle_days


def get_last_check_time() -> int | None:
    """Return the Unix time of the last check for unused skills, if there was one."""
    return schedule.get_schedule_state().read_values().get("checked")


def record_check(only_if_due: bool = False) -> bool:
    """Record a check for unused skills, and return whether it was saved.

    With `only_if_due`, only one of several concurrent hooks succeeds.
    """
    state_file = schedule.get_schedule_state()
    with state_file as values:
        if only_if_due and not _is_check_due(values.get("checked")):
            return False
        values["checked"] = int(time.time())
    return state_file.is_saved


def pop_due_reminder() -> str:
    """Run the weekly check if it is due, and return the reminder text or an empty string."""
    if not _is_check_due(get_last_check_time()):
        return ""
    install_times = get_install_times()
    if not install_times or not schedule.is_enabled("reminder"):
        return ""
    if not record_check(only_if_due=True):
        return ""
    idle_names = sorted(get_idle_days(install_times))
    return _format_reminder(idle_names) if idle_names else ""


def _format_reminder(idle_names: list[str]) -> str:
    name_list = ", ".join(idle_names[:_MAX_NAMES_IN_REMINDER])
    if len(idle_names) > _MAX_NAMES_IN_REMINDER:
        name_list += f" and {len(idle_names) - _MAX_NAMES_IN_REMINDER} more"
    return (
        f"Skills unused for {DEFAULT_IDLE_DAYS} days or more: {name_list}. The user may want to "
        "run `evox skill disable NAME` or `evox skill delete NAME`."
    )


def _is_check_due(last_check_time: int | None) -> bool:
    if last_check_time is None:
        return True
    return abs(time.time() - last_check_time) >= REMINDER_INTERVAL_DAYS * SECONDS_PER_DAY
