"""Detection of the hosts in which evox is installed."""

import os
from enum import StrEnum
from pathlib import Path
from typing import TypedDict

from evox_git.errors import EvoxError
from evox_git.hosts.registry import AGENTS_MD, list_hosts
from evox_git.installer.changes import is_file_outdated, read_installed_commands
from evox_git.installer.command_lines import can_execute
from evox_git.installer.targets import InstallScope, InstallTarget, find_project_root


class InstallState(StrEnum):
    """The condition of evox's entries in one target."""

    INSTALLED = "wired"
    BROKEN = "broken"
    ABSENT = "absent"


class InstallStatus(TypedDict):
    """The state of one target."""

    host: str
    scope: InstallScope
    # What the user must do before the host runs the hooks.
    hint: str
    # The command that installs or repairs this target.
    mend: str
    state: InstallState
    paths: list[str]
    problem: str | None
    # Whether the installation works, but `mend` would add to it.
    is_outdated: bool


def list_installations(cwd: str | None = None) -> list[InstallStatus]:
    """Return the status of each installed or broken target, for the user and the project at `cwd`.

    A host that has a configuration directory but no installation is listed as absent.
    """
    project = find_project_root(cwd or ".")
    statuses = []
    for host in list_hosts():
        user_status = _get_status(InstallTarget(host.name, None))
        host_statuses = [user_status]
        if host.supports_project_scope and project != Path.home():
            host_statuses.append(_get_status(InstallTarget(host.name, project)))
        installed = [status for status in host_statuses if status["state"] != InstallState.ABSENT]
        if installed:
            statuses += installed
        elif os.path.isdir(host.get_config_directory()):
            statuses.append(user_status)
    instructions_status = _get_status(InstallTarget(AGENTS_MD, project))
    if instructions_status["state"] != InstallState.ABSENT:
        statuses.append(instructions_status)
    return statuses


def _get_status(target: InstallTarget) -> InstallStatus:
    problem: str | None
    try:
        commands = {str(file.path): read_installed_commands(file) for file in target.list_files()}
    except EvoxError as error:
        commands = {}
        state, problem = InstallState.BROKEN, str(error)
    else:
        state, problem = _diagnose_commands(commands)
    scope_option = " --project" if target.project else ""
    return {
        "host": target.host,
        "scope": target.scope,
        "hint": target.next_step,
        "mend": f"evox install {target.host}{scope_option} --yes",
        "state": state,
        "paths": list(commands),
        "problem": problem,
        "is_outdated": state == InstallState.INSTALLED
        and any(map(is_file_outdated, target.list_files())),
    }


def _diagnose_commands(
    commands_by_path: dict[str, list[list[str] | None]],
) -> tuple[InstallState, str | None]:
    """Return the state and first problem, given each file's `read_installed_commands` result."""
    installed_commands = [
        argv for commands in commands_by_path.values() for argv in commands if argv is not None
    ]
    if not installed_commands:
        return InstallState.ABSENT, None
    for path, commands in commands_by_path.items():
        if None in commands:
            return InstallState.BROKEN, f"{path} lacks an evox entry."
    for argv in installed_commands:
        if argv and not can_execute(argv):
            return InstallState.BROKEN, "The configured evox executable cannot be found."
    return InstallState.INSTALLED, None
