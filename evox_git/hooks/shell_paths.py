"""The files that a shell command line reads or writes, as far as its words show."""

import os

from evox_git.text.shell import SimpleCommand

_READING_PROGRAMS = ("awk", "cat", "grep", "head", "jq", "less", "nl", "rg", "sed", "tail")
_MODIFYING_PROGRAMS = ("mv", "rm", "tee", "touch", "truncate")
# Their first operand is a pattern or a script.
_SCRIPTED_PROGRAMS = ("awk", "grep", "jq", "perl", "rg", "sed")


def list_accessed_paths(commands: list[SimpleCommand], cwd: str) -> tuple[list[str], list[str]]:
    """Return the paths that `commands` read, and those that they write, when started in `cwd`."""
    read_paths: list[str] = []
    written_paths: list[str] = []
    for command in commands:
        operands = command.operands[command.program in _SCRIPTED_PROGRAMS :]
        targets = list(command.output_paths)
        if command.program == "cd":
            cwd = _resolve_path(command.subcommand or "~", cwd)
        elif command.program in _MODIFYING_PROGRAMS or command.edits_in_place:
            targets += operands
        elif command.program == "cp":
            targets += operands[-1:]
        elif command.program in _READING_PROGRAMS:
            read_paths += (_resolve_path(operand, cwd) for operand in operands)
        written_paths += (_resolve_path(target, cwd) for target in targets)
    return read_paths, written_paths


def _resolve_path(path: str, cwd: str) -> str:
    return os.path.normpath(os.path.join(cwd, os.path.expanduser(path)))
