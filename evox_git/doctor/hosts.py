"""Check that evox is installed in the agent hosts, and that they call its hooks."""

import os
import time
from collections.abc import Iterator, Sequence
from typing import TypedDict

from evox_git.doctor.diagnostics import Diagnostic, create_error, create_warning
from evox_git.hosts.registry import AGENTS_MD
from evox_git.installer.status import InstallState, InstallStatus
from evox_git.journal.reader import SECONDS_PER_DAY, format_timestamp
from evox_git.journal.state import read_last_hook_calls

# The state of a host that has called a hook, but has no installation for this user or project.
INSTALLED_ELSEWHERE = "elsewhere"
_MAX_IDLE_DAYS = 30


class HostActivity(TypedDict):
    """A host's installation state, and the timestamp of its last hook call."""

    host: str
    scope: str | None
    state: str
    last_fired: str | None


def list_host_activity(installations: Sequence[InstallStatus]) -> list[HostActivity]:
    """Return a row for each of `installations`, and for each other host that has called a hook."""
    timestamps = _read_last_call_timestamps()
    rows = [
        HostActivity(
            host=status["host"],
            scope=status["scope"],
            state=status["state"],
            last_fired=timestamps.get(status["host"]),
        )
        for status in installations
    ]
    for host in sorted(timestamps.keys() - {status["host"] for status in installations}):
        rows.append(
            HostActivity(
                host=host, scope=None, state=INSTALLED_ELSEWHERE, last_fired=timestamps[host]
            )
        )
    return rows


def check_hosts(installations: Sequence[InstallStatus]) -> Iterator[Diagnostic]:
    """Check that hooks are enabled, and that each of `installations` is complete and in use."""
    if os.environ.get("EVOX_HOOKS") == "off":
        yield create_warning("hooks-off", "EVOX_HOOKS=off disables every hook.", "unset EVOX_HOOKS")
    timestamps = _read_last_call_timestamps()
    if not installations and not timestamps:
        message = "evox is not installed in any agent host, so nothing is recalled automatically."
        yield create_warning("no-host", message, "evox install HOST --yes")
    for status in installations:
        yield from _check_installation(status, timestamps.get(status["host"]))


def _check_installation(status: InstallStatus, last_call: str | None) -> Iterator[Diagnostic]:
    host = status["host"]
    if status["state"] == InstallState.BROKEN:
        yield create_error("host-broken", f"{host}: {status['problem']}", status["mend"])
    elif status["state"] == InstallState.ABSENT:
        message = f"{host} is on this machine, but evox is not installed in it."
        yield create_warning("host-not-wired", message, status["mend"])
    elif status["is_outdated"]:
        message = f"{host} has the hooks of an earlier evox version."
        yield create_warning("host-outdated", message, status["mend"])
    elif host != AGENTS_MD:  # AGENTS.md has no hooks
        cutoff = format_timestamp(time.time() - _MAX_IDLE_DAYS * SECONDS_PER_DAY)
        if last_call is None:
            message = f"evox is installed in {host}, which has never called a hook."
            yield create_warning("host-silent", message, status["hint"])
        elif last_call < cutoff:
            message = f"evox is installed in {host}, which last called a hook on {last_call[:10]}."
            yield create_warning("host-silent", message, status["hint"])


def _read_last_call_timestamps() -> dict[str, str]:
    return {host: format_timestamp(call["at"]) for host, call in read_last_hook_calls().items()}
