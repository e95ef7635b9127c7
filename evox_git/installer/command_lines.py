"""The command lines with which a host's files run evox.

User-scope files contain the executable's full path, which works with any PATH. Project-scope files
are committed, so their commands are portable: they search a fixed per-user directory, where
`evox install` creates a symlink, and then PATH.
"""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path, PureWindowsPath

from evox_git.errors import NotFoundError
from evox_git.hosts.launcher import PATH_ASSIGNMENT, get_link_directory

_PORTABLE_PREFIX = ["sh", "-c", f'{PATH_ASSIGNMENT} exec evox "$@"', "evox"]
# Valid in both a POSIX shell and PowerShell.
_IGNORE_FAILURE_SUFFIX = "; exit 0"


def build_argv(*arguments: str, portable: bool) -> list[str]:
    """Return the argv that runs evox with `arguments`. If `portable`, it has no local path."""
    if not portable:
        return [find_executable().as_posix(), *arguments]
    if sys.platform == "win32":
        return ["evox", *arguments]
    return [*_PORTABLE_PREFIX, *arguments]


def build_hook_command(host: str, *, portable: bool, ignores_failure: bool = False) -> str:
    """Return the shell command for the hook of `host`. If `portable`, it has no local path."""
    argv = build_argv("hook", host, portable=portable)
    suffix = _IGNORE_FAILURE_SUFFIX if ignores_failure else ""
    if sys.platform == "win32":
        return subprocess.list2cmdline(argv) + suffix
    return _build_portable_hook_command(host) if portable else shlex.join(argv) + suffix


def find_executable() -> Path:
    """Return this installation's `evox`. Symlinks are kept: a package manager may retarget them."""
    script_directory = os.path.dirname(os.path.abspath(sys.argv[0]))
    directories = [script_directory, sysconfig.get_path("scripts"), *os.get_exec_path()]
    link_directory = get_link_directory()
    search_path = os.pathsep.join(path for path in directories if path != link_directory)
    if executable := shutil.which("evox", path=search_path):
        return Path(executable).absolute()
    raise NotFoundError(
        f"There is no evox executable in {script_directory} or on PATH.",
        "Install evox-git with pip or uv.",
    )


def parse_hook_command(command: object, host: str) -> list[str] | None:
    """Return the argv of the shell `command` if it only runs the hook of `host`, else None."""
    if not isinstance(command, str):
        return None
    if command == _build_portable_hook_command(host):
        return [*_PORTABLE_PREFIX, "hook", host]
    argv = split_command_line(command.removesuffix(_IGNORE_FAILURE_SUFFIX))
    return argv if is_evox_command(argv, "hook", host) else None


def split_command_line(command_line: str) -> list[str]:
    """Return the words of `command_line`, or [] if its quotes are unbalanced."""
    try:
        return shlex.split(command_line)
    except ValueError:
        return []


def is_evox_command(argv: list[str], *arguments: str) -> bool:
    """Return whether `argv` runs evox with exactly `arguments`."""
    if not argv:
        return False
    if argv == [*_PORTABLE_PREFIX, *arguments]:
        return True
    # PureWindowsPath accepts both separators, and `stem` removes ".exe".
    return PureWindowsPath(str(argv[0])).stem == "evox" and argv[1:] == list(arguments)


def can_execute(argv: list[str]) -> bool:
    """Return whether the evox executable that `argv` runs exists."""
    if argv[: len(_PORTABLE_PREFIX)] == _PORTABLE_PREFIX:
        return bool(shutil.which("evox", path=get_link_directory()) or shutil.which("evox"))
    return bool(shutil.which(argv[0]))


def _build_portable_hook_command(host: str) -> str:
    # With `|| true`, the hook does not fail for a team member who has not installed evox.
    return f"{PATH_ASSIGNMENT} evox hook {host} || true"
