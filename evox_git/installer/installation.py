"""Installation of evox into a host's configuration, and its removal."""

import os
import shutil
import sys
from pathlib import Path
from typing import TypedDict

from evox_git.errors import EvoxError, GuardError, StorageError, UsageError
from evox_git.hosts.launcher import get_link_directory
from evox_git.hosts.registry import AGENTS_MD, INSTALL_TARGETS, list_hosts
from evox_git.installer import command_lines
from evox_git.installer.changes import (
    ChangeAction,
    ChangeDescription,
    FileChange,
    plan_install,
    plan_uninstall,
)
from evox_git.installer.managed_files import InstructionFile, ManagedFile
from evox_git.installer.receipts import is_link_in_use
from evox_git.installer.targets import InstallScope, InstallTarget, find_project_root


class ChangeReport(TypedDict):
    """The changes that an install or uninstall planned, and whether it wrote them."""

    host: str
    scope: InstallScope
    written: bool
    changes: list[ChangeDescription]


class InstallReport(ChangeReport):
    """A `ChangeReport` with what the user must do before the host runs the hooks."""

    next_step: str


class InstallFailure(TypedDict):
    """A host whose files could not be changed."""

    host: str
    error: str


class DetectedHostsReport(TypedDict):
    """The result of installing evox in each host on this machine."""

    installed: list[InstallReport]
    failed: list[InstallFailure]


def install_detected_hosts(write: bool) -> DetectedHostsReport:
    """Run `install_host` in the user scope for each host with a program or a config directory."""
    report = DetectedHostsReport(installed=[], failed=[])
    for host in list_hosts():
        if not os.path.isdir(host.get_config_directory()) and not shutil.which(host.program):
            continue
        try:
            report["installed"].append(install_host(host.name, None, None, write))
        except EvoxError as error:
            report["failed"].append({"host": host.name, "error": str(error)})
    return report


def install_host(host: str, project: str | None, file: str | None, write: bool) -> InstallReport:
    """Plan adding evox to `host`, and apply the plan if `write`. See `api.install.install`."""
    target, files = _resolve_target(host, project, file)
    uses_link = bool(target.project) and host != AGENTS_MD and sys.platform != "win32"
    changes = [plan_install(managed_file, uses_link) for managed_file in files]
    if write:
        _apply_changes(target, changes)
    report = _build_report(target, changes, write)
    if uses_link and (link_change := update_launcher_link(write)):
        report["changes"].append(link_change)
    return {**report, "next_step": target.next_step}


def uninstall_host(host: str, project: str | None, file: str | None, write: bool) -> ChangeReport:
    """Plan removing evox from `host`, and apply the plan if `write`."""
    target, files = _resolve_target(host, project, file)
    # In reverse order, so that a directory is empty when the file that created it is removed.
    changes = [plan_uninstall(managed_file) for managed_file in reversed(files)]
    if write:
        _apply_changes(target, changes)
        link = _get_link_path()
        if target.project and link.is_symlink() and not is_link_in_use():
            link.unlink()
    return _build_report(target, changes, write)


def _resolve_target(
    host: str, project: str | None, file: str | None
) -> tuple[InstallTarget, list[ManagedFile]]:
    """Validate the arguments, and return their target and its files."""
    if host not in INSTALL_TARGETS:
        raise UsageError(f"Unknown host {host!r}.", f"Use one of {', '.join(INSTALL_TARGETS)}.")
    if file and host != AGENTS_MD:
        raise UsageError(f"--file {file} applies only to {AGENTS_MD}.", f"Omit it for {host}.")
    target = InstallTarget(host, None if project is None else find_project_root(project))
    if file:
        return target, [InstructionFile(Path(file).expanduser())]
    files = target.list_files()
    if target.project:
        for managed_file in files:
            _require_inside_project(managed_file.path, target.project)
    return target, files


def _require_inside_project(path: Path, project: Path) -> None:
    """Prevent a symlink in a cloned repository from redirecting a write to another file."""
    real_path = Path(os.path.realpath(path))
    if not real_path.is_relative_to(project.resolve()):
        raise GuardError(
            f"{path} is a symlink to {real_path}, outside the project.",
            f"Replace the symlink, or install for the user (for {AGENTS_MD}, pass --file).",
        )


def _apply_changes(target: InstallTarget, changes: list[FileChange]) -> None:
    # Hosts later store API keys in the user-scope files.
    new_file_mode = 0o666 if target.project else 0o600
    for change in changes:
        try:
            change.apply(new_file_mode)
        except OSError as error:
            raise StorageError(
                f"Cannot write {error.filename or change.path}: {error.strerror}.",
                "Fix the cause, then repeat the command.",
            ) from error


def _build_report(target: InstallTarget, changes: list[FileChange], written: bool) -> ChangeReport:
    descriptions = [change.describe() for change in changes if change.modifies_file]
    return {"host": target.host, "scope": target.scope, "written": written, "changes": descriptions}


def update_launcher_link(write: bool) -> ChangeDescription | None:
    """Describe pointing the launcher link to this evox, and do it if `write`; None if it does."""
    link = _get_link_path()
    executable = command_lines.find_executable()
    if link.is_symlink() and link.readlink() == executable:
        return None
    if write:
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(executable)
    return {"path": str(link), "action": ChangeAction.LINK, "diff": f"-> {executable}"}


def _get_link_path() -> Path:
    return Path(get_link_directory(), "evox")
