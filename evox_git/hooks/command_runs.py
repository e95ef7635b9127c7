"""Tracking of the commands that a person runs with `evox run`, from a failure to its fix."""

import time

from evox_git.hosts.events import EventKind, HookEvent
from evox_git.journal.state import StateFile, get_conversation_state

_HOST_NAME = "terminal"
_FAILURE_EXPIRY_SECONDS = 12 * 3600


def has_open_failure(cwd: str) -> bool:
    """Return whether a command recently failed in `cwd` and has not succeeded since."""
    values = _get_state(cwd).read_values()
    age = time.time() - values.get("at", 0)
    return bool(values.get("failures")) and age < _FAILURE_EXPIRY_SECONDS


def track_command_run(
    command: str, output: str, exit_code: int, cwd: str, has_known_fix: bool = False
) -> list[str] | None:
    """Record that `command` ended in `cwd`. `has_known_fix` is whether a gene matched `output`.

    If it fixed an earlier failure, return the arguments of an `evox deposit` command for the fix,
    starting with "deposit". Their fix is a placeholder unless `command` itself was changed.
    """
    has_failures = has_open_failure(cwd)
    if exit_code == 0 and not has_failures:
        return None
    from evox_git.hooks import failure_tracking, notes, tool_results
    from evox_git.hooks.change_relevance import is_outage
    from evox_git.hooks.result_triggers import record_error, record_fix

    event = HookEvent(
        EventKind.RESULT,
        host=_HOST_NAME,
        cwd=cwd,
        text=output,
        tool="evox run",
        arguments={"command": command},
        failed=exit_code != 0,
    )
    with _get_state(cwd) as values:
        failures = values["failures"] if has_failures and "failures" in values else []
        if event.failed:
            if error := tool_results.extract_error(event):
                failures = failure_tracking.add_failure(failures, event, error)
                failures[-1]["notable"] &= not has_known_fix
                record_error(event, failures[-1])
                values.update(failures=failures, at=time.time())
            return None
        deposit_arguments = None
        for failure in failure_tracking.resolve_failures(failures, event):
            # A person runs most commands without `evox run`, so the fix may be unobserved.
            if not failure["changes"] and not is_outage(failure["error"]):
                failure["changes"].append("")
            if failure["changes"]:
                record_fix(event, failure)
                if failure_tracking.is_worth_depositing(failure):
                    deposit_arguments = notes.build_deposit_arguments(failure)
        return deposit_arguments


def _get_state(cwd: str) -> StateFile:
    return get_conversation_state(_HOST_NAME, cwd)
