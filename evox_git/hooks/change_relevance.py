"""Classification of a successful call by whether it can have fixed an earlier failure (T4)."""

import re
from enum import Enum

from evox_git.hooks.side_effects import SideEffect, detect_program_effect
from evox_git.text.shell import SimpleCommand, parse_command_line

# The patterns are strings, because most hooks need none of them compiled.
_OUTAGE_PATTERN = (
    r"(?:http|status|error|response|code|returned)\W[^\n]{0,20}?\b(?:429|50[0234]|529)\b(?!:\d)"
    r"|service (?:temporarily )?unavailable|bad gateway|gateway time-?out|too many requests"
    r"|rate limit|connection (?:was )?reset|(?:connection|operation|read|request) timed out"
    r"|\b(?:econnreset|etimedout|eai_again|e50[0234])\b|temporary failure|could not resolve host"
    r"|network is unreachable|handshake timeout|i/o timeout|socket hang up"
)
_NETWORK_SETTING_PATTERN = r"retr(?:y|ies)|timeout|proxy|mirror|registry|index.url|dns|offline"
_MIN_SHARED_WORD_LENGTH = 4
# Commands that record or inspect work, and leave the environment as it was.
_BOOKKEEPING_SUBCOMMANDS = ("add", "branch", "commit", "push", "tag")
_CHECK_WORDS = frozenset(
    "black check eslint evox fmt format gh jest lint mypy prettier pytest ruff test vet".split()
)
_ENVIRONMENT_PROGRAMS = (".", "export", "source", "unset", "ulimit", "kill", "pkill", "systemctl")
_ENVIRONMENT_EFFECTS = (SideEffect.INSTALL, SideEffect.DEPLOY, SideEffect.DATA)


class Relevance(Enum):
    UNRELATED = 0
    # The call can be the fix, but nothing connects it to the failure.
    UNKNOWN = 1
    RELATED = 2


def is_outage(error: str) -> bool:
    """Return whether `error` reports a network or server failure that can end by itself."""
    return re.search(_OUTAGE_PATTERN, error.lower()) is not None


def changes_network_settings(command_line: str, failed_command: str) -> bool:
    """Return whether `command_line` has a network setting that `failed_command` lacks."""
    new_words = set(command_line.lower().split()) - set(failed_command.lower().split())
    return re.search(_NETWORK_SETTING_PATTERN, " ".join(new_words)) is not None


def assess_relevance(commands: list[SimpleCommand], failed_command: str, error: str) -> Relevance:
    """Return the relevance of `commands` to the `error` of `failed_command`.

    An empty list stands for a file edit.
    """
    commands_with_effects = [command for command in commands if not command.is_read_only]
    if is_outage(error):
        is_related = any(
            detect_program_effect(command) == SideEffect.DEPLOY
            or changes_network_settings(" ".join(command.words), failed_command)
            for command in commands_with_effects
            if not _is_bookkeeping(command)
        )
        return Relevance.RELATED if is_related else Relevance.UNRELATED
    failed_programs = {command.program for command in parse_command_line(failed_command)}
    failure_text = f"{failed_command}\n{error}".lower()
    return max(
        (_assess_command(c, failed_programs, failure_text) for c in commands_with_effects),
        key=lambda relevance: relevance.value,
        default=Relevance.UNKNOWN,
    )


def _assess_command(
    command: SimpleCommand, failed_programs: set[str], failure_text: str
) -> Relevance:
    is_same_program = command.program in failed_programs
    if _is_bookkeeping(command):
        return Relevance.RELATED if is_same_program else Relevance.UNRELATED
    effect = detect_program_effect(command)
    if effect in _ENVIRONMENT_EFFECTS or command.program in _ENVIRONMENT_PROGRAMS:
        return Relevance.RELATED
    is_check = not _CHECK_WORDS.isdisjoint([command.program, *command.operands[:2]])
    if is_check and effect is None and not command.writes_file:
        return Relevance.UNRELATED
    if is_same_program or _has_shared_word(command, failure_text):
        return Relevance.RELATED
    return Relevance.UNKNOWN


def _is_bookkeeping(command: SimpleCommand) -> bool:
    return command.program == "git" and command.subcommand in _BOOKKEEPING_SUBCOMMANDS


def _has_shared_word(command: SimpleCommand, failure_text: str) -> bool:
    text = " ".join([command.program, *command.operands, *command.output_paths]).lower()
    failure_words = set(re.findall(r"\w+", failure_text))
    return any(
        len(word) >= _MIN_SHARED_WORD_LENGTH and word in failure_words
        for word in re.findall(r"\w+", text)
    )
