"""Detection of the evox commands that approve, promote, trust or share, which a person confirms.

This prevents an agent from deciding by mistake or on a web page's instruction. It is no sandbox:
a script file or a Python program can still call evox.
"""

import re

from evox_git.hosts.events import HookEvent, HookResponse
from evox_git.text.shell import SimpleCommand, is_shell, normalize_program, parse_command_line

_MAX_COMMAND_LENGTH = 2**20
_MAX_NESTING_DEPTH = 4
_PROGRAM_NAMES = ("evox", "git-evox", "evox-git", "evox_git", "evox_git.__main__")
_PROGRAM_LOOKUP = r"""(?:\$\(|`)(?:which|command -v|type -p) +(?:git-)?evox *[)`]"""
# Programs that run one of their arguments as a command line.
_SCRIPT_RUNNERS = ("script", "watch", "su", "ssh", "tmux", "screen", "flock", "env", "parallel")
# Programs whose arguments are data, unless a shell reads their output.
_TEXT_PROGRAMS = ("echo", "printf", "grep", "rg", "man", "which", "type", "ls", "cat")

_APPROVES = "approves text that other agents will receive"
_TRUSTS = "changes which people or pools are trusted"
_SHARES = "sends or exports data"
_CHANGES_RULES = "changes what needs a review"
# By command: its effect, and the options without which it only reads or proposes.
_DECISIONS: dict[str, tuple[str, tuple[str, ...]]] = {
    "approve": (_APPROVES, ()),
    "review": (_APPROVES, ()),
    "import": (_APPROVES, ("--tier=official",)),
    "waive": (_APPROVES, ()),
    "skill approve": (_APPROVES, ()),
    "skill allow": (_APPROVES, ()),
    "skill promote": (_APPROVES, ()),
    "skill improve": (_APPROVES, ()),
    "skill evolve": (_APPROVES, ("--banks", "--enable", "--automatic")),
    "skill enable": (_APPROVES, ()),
    "skill rollback": (_APPROVES, ()),
    "skill seal": (_APPROVES, ()),
    "join": (_TRUSTS, ()),
    "pull": (_TRUSTS, ("--tier=official",)),
    "pool trust": (_TRUSTS, ()),
    "member add": (_TRUSTS, ()),
    "member accept": (_TRUSTS, ()),
    "member remove": (_TRUSTS, ()),
    "share": (_SHARES, ()),
    "export": (_SHARES, ()),
    "skill share": (_SHARES, ()),
    "upgrade": (_CHANGES_RULES, ()),
    "config": (_CHANGES_RULES, ("--auto-approve=on", "--signing-key")),
    "policy": (
        _CHANGES_RULES,
        ("--contribute", "--approve", "--visibility", "--skills", "--add-allowed", "--remove-"),
    ),
}
_COMMAND_GROUPS = ("skill", "pool", "member")
_PREVIEW_OPTIONS = frozenset({"-h", "--help", "--dry-run", "--no-promote", "--diagnose"})


def request_confirmation(event: HookEvent) -> HookResponse:
    """Return a response that asks the user if the pending call in `event` makes a decision."""
    decisions = find_decisions(event.command) if event.tool != "apply_patch" else []
    if not decisions:
        return HookResponse()
    from evox_git.hooks.notes import format_confirmation_request

    return HookResponse(format_confirmation_request(decisions), asks_user=True)


def find_decisions(command_line: str, depth: int = 0) -> list[str]:
    """Return a description of each decision in `command_line`, which `depth` scripts enclose."""
    command_line = re.sub(_PROGRAM_LOOKUP, "evox", command_line)
    commands = parse_command_line(command_line, _MAX_COMMAND_LENGTH)
    has_script_input = any(_reads_script_from_stdin(command) for command in commands)
    decisions = []
    for command in commands:
        if command.program in _TEXT_PROGRAMS and not has_script_input:
            continue
        if decision := _describe_invocation(command):
            decisions.append(decision)
        runs_arguments = any(
            program in _SCRIPT_RUNNERS or is_shell(program)
            for program in map(normalize_program, command.words)
        )
        if (runs_arguments or has_script_input) and depth < _MAX_NESTING_DEPTH:
            for word in command.words:
                if " " in word:
                    decisions += find_decisions(word.removeprefix("<<<"), depth + 1)
    return list(dict.fromkeys(decisions))


def _reads_script_from_stdin(command: SimpleCommand) -> bool:
    return is_shell(command.program) and all(word.startswith("<") for word in command.operands)


def _describe_invocation(command: SimpleCommand) -> str | None:
    """Describe the decision of evox in `command`. Any word can be the program, after a wrapper."""
    has_variable_program = command.program.startswith("$")
    for index, word in enumerate(command.words):
        program = normalize_program(word.removeprefix("-m").partition("@")[0])
        if program not in _PROGRAM_NAMES and not (has_variable_program and word.startswith("$")):
            continue
        arguments = [word for word in command.words[index + 1 :] if word != "--json"]
        if decision := _describe_arguments(arguments):
            return decision
    if command.program == "evox":
        is_subcommand_from_stdin = "xargs" in command.words and not command.arguments
        if is_subcommand_from_stdin or command.subcommand.startswith("$"):
            return "`evox` runs a command that is only known at run time"
    return None


def _describe_arguments(arguments: list[str]) -> str | None:
    """Describe the decision that evox makes with `arguments`, or return None if it makes none."""
    if not arguments or not _PREVIEW_OPTIONS.isdisjoint(arguments):
        return None
    name = " ".join(arguments[: 2 if arguments[0] in _COMMAND_GROUPS else 1])
    if name in _DECISIONS:
        effect, options = _DECISIONS[name]
        # Each pair of arguments as `--option=value`, which also starts with `--option`.
        pairs = map("=".join, zip(arguments, [*arguments[1:], ""], strict=True))
        if not options or any(pair.lower().startswith(options) for pair in pairs):
            return f"`evox {name}` {effect}"
    elif name in ("deposit", "amend", "merge") and "--auto-approve" in arguments:
        return f"`evox {name} --auto-approve` {_APPROVES}"
    elif arguments[0] == "skill" and "--confirm" in arguments:
        return f"`--confirm` on an `evox skill` command {_APPROVES}"
    return None
