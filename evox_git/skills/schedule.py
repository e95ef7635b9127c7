"""The user's skill settings, and the scheduling of reviews and automatic evolution."""

from evox_git import home
from evox_git.journal import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Unpack

    from evox_git.skills.state_types import SkillFeature, SkillSettings

REVIEW_INTERVAL_TURNS = 10
REVIEW_PROMPT = (
    "Skill review: if this conversation found a reusable method or a gap in a skill, save or "
    "patch it with skill_manage (or `evox skill patch --propose`). Otherwise, continue."
)


def get_skill_settings() -> SkillSettings:
    """Return the `skills` section of the user's settings."""
    settings: SkillSettings = home.load_settings().get("skills", {})
    return settings


def update_skill_settings(**values: Unpack[SkillSettings]) -> None:
    """Store `values` in the `skills` section of the user's settings."""
    with home.edit_settings() as settings:
        settings.setdefault("skills", {}).update(values)


def is_enabled(feature: SkillFeature) -> bool:
    """Return whether `feature` is enabled, which is the default."""
    return bool(get_skill_settings().get(feature, True))


def get_schedule_state() -> state.StateFile:
    """Return the state file with the review request, the turn count and the last run times."""
    return state.get_topic_state("skills")


def request_review() -> None:
    """Make the next prompt hook ask the agent for a skill review."""
    with get_schedule_state() as values:
        values["review"] = True


def pop_review_request() -> bool:
    """Clear a pending review request. Return True to exactly one of any concurrent callers."""
    state_file = get_schedule_state()
    if not state_file.read_values().get("review"):
        return False
    with state_file as values:
        was_requested = values.pop("review", False)
    return bool(was_requested) and state_file.is_saved


def record_finished_turn() -> None:
    """Count a turn, and start `evox skill evolve` when the configured threshold is reached."""
    settings = get_skill_settings().get("evolve")
    threshold = settings.get("threshold") if settings else None
    if not threshold:
        return
    state_file = get_schedule_state()
    with state_file as values:
        turn_count = (values.get("trajectories", 0) + 1) % threshold
        values["trajectories"] = turn_count
    if state_file.is_saved and turn_count == 0:
        # Imported here because it loads `subprocess`, which is too slow for every hook.
        from evox_git.background import run_detached

        run_detached("evox_git", "skill", "evolve", "--automatic")
