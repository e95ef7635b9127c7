"""The problems that the checks report, and the shell commands that fix them."""

import os
import shlex
import subprocess
from typing import NamedTuple

from evox_git.pool.findings import FindingLevel


class Diagnostic(NamedTuple):
    """A problem and its `remedy`, which is a shell command where one exists."""

    level: FindingLevel
    rule: str
    message: str
    remedy: str


def create_error(rule: str, message: str, remedy: str) -> Diagnostic:
    """Return a diagnostic for a problem that prevents evox from working."""
    return Diagnostic(FindingLevel.ERROR, rule, message, remedy)


def create_warning(rule: str, message: str, remedy: str) -> Diagnostic:
    """Return a diagnostic for a problem that makes evox less effective."""
    return Diagnostic(FindingLevel.WARNING, rule, message, remedy)


def format_command(*arguments: str) -> str:
    """Quote and join `arguments` for the platform's shell."""
    return subprocess.list2cmdline(arguments) if os.name == "nt" else shlex.join(arguments)


def format_rename_command(path: str) -> str:
    """Return the command that renames `path` with the suffix `.broken`."""
    return format_command("move" if os.name == "nt" else "mv", path, f"{path}.broken")
