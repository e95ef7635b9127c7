"""Read the failures in transcripts, with the fixes that installed hooks would have detected."""

import json
import os
from contextlib import suppress
from typing import Any

from evox_git import __version__, home
from evox_git.files import write_atomically
from evox_git.hooks import failure_tracking
from evox_git.hosts import transcripts
from evox_git.hosts.events import EventKind, HookEvent
from evox_git.hosts.transcript_steps import StepKind, TranscriptStep
from evox_git.journal.failures import ToolFailure, extract_step_failure
from evox_git.stat_keys import get_stable_stat_key, get_stat_key

# Increment it whenever the fields of ToolFailure change.
_CACHE_FORMAT = 2


class TranscriptCache:
    """The failures that earlier runs found in each transcript.

    A month of transcripts can be gigabytes, and few of them change between runs.
    """

    def __init__(self) -> None:
        self._path = home.get_cache_path(f"transcripts-{__version__}-{_CACHE_FORMAT}.json")
        # By real path: the stat key, the failures and the problems.
        self._saved_entries: dict[str, Any] = {}
        with suppress(OSError, ValueError, TypeError), open(self._path, "rb") as file:
            self._saved_entries = dict(json.load(file))
        self._entries = {
            path: entry for path, entry in self._saved_entries.items() if os.path.exists(path)
        }

    def read_failures(self, path: str, problems: list[str]) -> list[ToolFailure]:
        """Return the failures in the transcript `path`, and add its bad lines to `problems`."""
        if not os.path.isfile(path):
            # A pipe has no stat key, and the reader reports a missing file.
            return _replay_transcript(path, problems)
        real_path = os.path.realpath(path)
        match self._entries.get(real_path):
            case [stat_key, list(rows), list(file_problems)] if stat_key == get_stat_key(real_path):
                failures = [ToolFailure(**row) for row in rows]
            case _:
                stat_key = get_stable_stat_key(real_path)
                file_problems = []
                failures = _replay_transcript(real_path, file_problems)
                rows = [vars(failure).copy() for failure in failures]
                self._entries[real_path] = [stat_key, rows, file_problems]
        problems += file_problems
        return failures

    def save_entries(self) -> None:
        """Write the cache if it changed. If it is not writable, the next run is only slower."""
        if self._entries != self._saved_entries:
            with suppress(OSError):
                home.create_home()
                write_atomically(self._path, json.dumps(self._entries).encode(), mode=0o600)


def _replay_transcript(path: str, problems: list[str]) -> list[ToolFailure]:
    failures_by_call: dict[str, ToolFailure] = {}
    open_failures: list[failure_tracking.OpenFailure] = []
    for step in transcripts.read_transcript(path, problems):
        if failure := extract_step_failure(step):
            failures_by_call[step.call_id] = failure
            open_failures = failure_tracking.add_failure(
                open_failures, _build_event(step), failure.text
            )
        elif open_failures and step.kind == StepKind.RESULT and not step.failed:
            for resolved in failure_tracking.resolve_failures(open_failures, _build_event(step)):
                if not resolved["changes"]:
                    continue
                fix_command = " && ".join(filter(None, resolved["changes"]))
                failures_by_call[resolved["call"]].mark_resolved(fix_command)
    return list(failures_by_call.values())


def _build_event(step: TranscriptStep) -> HookEvent:
    return HookEvent(
        EventKind.RESULT, tool=step.tool, call_id=step.call_id, arguments={"command": step.command}
    )
