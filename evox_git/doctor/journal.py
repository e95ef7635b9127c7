"""Check the journal for recent hook failures and for corrupt lines."""

import time
from collections import defaultdict
from collections.abc import Iterator

from evox_git.doctor.diagnostics import Diagnostic, create_warning, format_rename_command
from evox_git.journal.event_log import JournalEventKind, list_segment_paths, read_events
from evox_git.journal.reader import SECONDS_PER_DAY, format_timestamp

_RECENT_DAYS = 7
_MAX_REASON_LENGTH = 200


def check_journal() -> Iterator[Diagnostic]:
    """Report the hook failures of each host, and the corrupt segments, in the last week."""
    problems: list[str] = []
    failures_by_host = defaultdict(list)
    since = time.time() - _RECENT_DAYS * SECONDS_PER_DAY
    for event in read_events(JournalEventKind.HOOK_FAILURE, since=since, problems=problems):
        failures_by_host[event.get("host", "unknown")].append(event)

    for host, failures in sorted(failures_by_host.items()):
        latest = failures[-1]
        last_line = latest.get("text", "").strip().rpartition("\n")[2]
        message = (
            f"{len(failures):,} hook(s) of {host} failed in {_RECENT_DAYS} days, most recently "
            f"on {format_timestamp(latest['at'])[:10]}: {last_line[:_MAX_REASON_LENGTH]}"
        )
        yield create_warning("hook-failures", message, "evox timeline --kind hook-failure")

    for path in list_segment_paths():
        # Each problem starts with its location, `path:line`.
        problem_count = sum(problem.startswith(f"{path}:") for problem in problems)
        if problem_count:
            message = (
                f"{path} has {problem_count:,} unreadable part(s). Its other events are valid."
            )
            yield create_warning("journal-damaged", message, format_rename_command(path))
