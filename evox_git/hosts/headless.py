"""Types and helpers for running a host non-interactively.

A host that can run this way has a `headless` module with a `build_launch` function.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from evox_git.hosts.agent_output import AgentOutput
from evox_git.hosts.transcript_steps import JsonObject, extract_command, normalize_arguments

NO_ANSWER_MESSAGE = "The host exited without an answer."


class LaunchOptions(NamedTuple):
    """The inputs from which a launch is built."""

    user_arguments: list[str]
    """The arguments that the user gave after the program name."""
    scratch_directory: Path
    working_directory: Path
    allow_tools: bool

    @property
    def skills_directory(self) -> Path:
        """The directory of the only skills that the agent may see."""
        return get_skills_directory(self.scratch_directory)


class Launch(NamedTuple):
    """The arguments and extra environment variables of one run, and the parser of its stdout."""

    arguments: list[str]
    environment: dict[str, str]
    parse_output: Callable[[str], AgentOutput]


def get_skills_directory(scratch_directory: Path) -> Path:
    """Return the directory in `scratch_directory` from which every host can load skills.

    Codex reads `.agents` in its home directory, and Claude Code accepts `.agents` as a plugin.
    """
    return scratch_directory / ".agents" / "skills"


def parse_event_stream(
    parse_events: Callable[[list[JsonObject]], AgentOutput], stdout: str
) -> AgentOutput:
    """Parse the JSON Lines in `stdout` with `parse_events`. Report an unknown format as failure."""
    try:
        return parse_events(list(_iter_events(stdout)))
    except AttributeError, LookupError, TypeError, ValueError, OverflowError:
        return AgentOutput(failure="The host's output has an unsupported format.")


def describe_tool_call(tool: object, arguments: object) -> str:
    """Return the shell command in `arguments`, or else `tool` followed by `arguments` as JSON."""
    if command := extract_command(normalize_arguments(arguments)):
        return command
    return f"{tool} {json.dumps(arguments, ensure_ascii=False)}"


def sum_token_counts(usage: JsonObject, *keys: str) -> int:
    """Add up the values of `keys` in `usage`. A missing value counts as 0."""
    return sum(int(usage.get(key) or 0) for key in keys)


def _iter_events(stdout: str) -> Iterator[JsonObject]:
    """Yield the JSON objects in `stdout`. Skip other lines, which extensions may print."""
    for line in stdout.split("\n"):
        with suppress(ValueError, RecursionError):
            if line.startswith("{"):
                yield json.loads(line)
