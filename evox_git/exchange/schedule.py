"""Schedule automatic pulls. Hooks call this on every prompt, so it imports as little as it can."""

import time

from evox_git import home
from evox_git.journal.state import get_topic_state

PULL_INTERVAL_SECONDS = 3600
# After this many consecutive failures, the longer interval applies.
BACKOFF_FAILURE_COUNT = 5
BACKOFF_INTERVAL_SECONDS = 2 * PULL_INTERVAL_SECONDS
_TOPIC = "pulls"


def start_pull_if_due() -> bool:
    """Start a background pull if `auto_pull` is on and the interval has elapsed.

    Return whether a pull was started.
    """
    settings = home.load_settings()
    if not settings.get("auto_pull") or not settings.get("pools"):
        return False
    state_file = get_topic_state(_TOPIC)
    with state_file as state:
        is_backing_off = state.get("failures", 0) >= BACKOFF_FAILURE_COUNT
        interval = BACKOFF_INTERVAL_SECONDS if is_backing_off else PULL_INTERVAL_SECONDS
        if abs(time.time() - state.get("started", 0)) < interval:
            return False
        state["started"] = time.time()
    if not state_file.is_saved:  # without the timestamp, every prompt would start a pull
        return False

    from evox_git.background import run_detached

    run_detached("evox_git", "pull")
    return True


def record_pull_outcome(is_reachable: bool) -> None:
    """Reset the count of consecutive failures if the remote `is_reachable`, else increment it."""
    with get_topic_state(_TOPIC) as state:
        state["failures"] = 0 if is_reachable else state.get("failures", 0) + 1


def read_failure_count() -> int:
    """Return the number of consecutive pulls that could not reach their remote."""
    failure_count: int = get_topic_state(_TOPIC).read_values().get("failures", 0)
    return failure_count
