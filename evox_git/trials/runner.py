"""Send one prompt to an agent: a supported host or an arbitrary command."""

import os
import re
import shlex
import shutil
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path

from evox_git.errors import NotFoundError, UsageError
from evox_git.hosts import registry
from evox_git.hosts.agent_output import AgentOutput
from evox_git.hosts.headless import Launch, LaunchOptions, get_skills_directory
from evox_git.trials import custom_command
from evox_git.trials.process import MAX_OUTPUT_BYTES, ProcessLimit, ProcessResult, run_process
from evox_git.trials.workspace import create_temporary_directory, get_environment_without_git

HEADLESS_HOSTS = {
    host.headless_program: host for host in registry.list_hosts() if host.headless_program
}
"""The hosts that can be runners, by program name."""

_SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>&1"}
_MAX_STDERR_LENGTH = 500


class RunPurpose(StrEnum):
    """The value of EVOX_PURPOSE."""

    TASK = "task"
    JUDGE = "judge"
    PROPOSAL = "proposal"


class Runner:
    """An agent command line: a program in HEADLESS_HOSTS with its flags, or any other command."""

    def __init__(self, command: str) -> None:
        program, *arguments = split_command(command)
        program_path = shutil.which(os.path.expanduser(program))
        if program_path is None:
            raise NotFoundError(
                f"The runner {program} is not an executable file and is not on PATH.",
                "Install it, or give its path.",
            )
        self.command = command
        # Safe to display and store, unlike the arguments, which may contain a secret.
        self.name = os.path.basename(program)
        self._program_path = os.path.abspath(program_path)
        self._arguments = arguments
        self._build_launch: Callable[[LaunchOptions], Launch] = custom_command.build_launch
        if program in HEADLESS_HOSTS:
            self._build_launch = HEADLESS_HOSTS[program].load_module("headless").build_launch

    def run_task(
        self, prompt: str, workspace: Path, skills_directory: Path | None, timeout_seconds: float
    ) -> AgentOutput:
        """Run `prompt` in `workspace`, with tools and only the skills in `skills_directory`."""
        with create_temporary_directory() as scratch_directory:
            if skills_directory:
                shutil.copytree(skills_directory, get_skills_directory(scratch_directory))
            return self._run_prompt(
                prompt, RunPurpose.TASK, scratch_directory, workspace, timeout_seconds
            )

    def run_query(self, prompt: str, purpose: RunPurpose, timeout_seconds: float) -> AgentOutput:
        """Run `prompt` in an empty directory, without skills and, if possible, without tools."""
        with (
            create_temporary_directory() as scratch_directory,
            create_temporary_directory() as workspace,
        ):
            return self._run_prompt(prompt, purpose, scratch_directory, workspace, timeout_seconds)

    def _run_prompt(
        self,
        prompt: str,
        purpose: RunPurpose,
        scratch_directory: Path,
        workspace: Path,
        timeout_seconds: float,
    ) -> AgentOutput:
        options = LaunchOptions(
            self._arguments, scratch_directory, workspace, allow_tools=purpose == RunPurpose.TASK
        )
        options.skills_directory.mkdir(parents=True, exist_ok=True)
        launch = self._build_launch(options)
        environment = {
            **get_environment_without_git(),
            **launch.environment,
            "PWD": str(workspace),
            "EVOX_SKILLS_DIR": str(options.skills_directory),
            "EVOX_PURPOSE": purpose,
            # The user's genes must not reach either arm, and a run must not add to them.
            "EVOX_HOOKS": "off",
            "EVOX_HOME": str(scratch_directory / "evox"),
        }
        result = run_process(
            [self._program_path, *launch.arguments],
            cwd=workspace,
            env=environment,
            timeout_seconds=timeout_seconds,
            stdin=prompt,
        )
        output = launch.parse_output(result.stdout)
        output.answer = output.answer.strip()
        output.failure = _describe_failure(result, output.failure, timeout_seconds)
        output.seconds = result.seconds
        output.timed_out = result.exceeded_limit is ProcessLimit.TIME
        output.raw = result.stdout + result.stderr
        return output


def split_command(command: str) -> list[str]:
    """Split `command` by shell quoting rules. On Windows, preserve the backslashes in paths."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escape = "" if os.name == "nt" else "\\"
    try:
        argv = list(lexer)
    except ValueError as error:
        raise UsageError(
            f"Cannot parse the command {command!r}: {error}.", "Correct its quoting."
        ) from error
    if not argv:
        raise UsageError("The command is empty.", "Name a program.")
    if _SHELL_OPERATORS.intersection(argv) or re.match(r"\w+=", argv[0]):
        raise UsageError(
            f"The command {command!r} needs a shell.", "Write it as sh -c '...' or as a script."
        )
    return argv


def _describe_failure(result: ProcessResult, reported_failure: str, timeout_seconds: float) -> str:
    """Return why the run gave no usable answer, or "" if it gave one."""
    if result.exceeded_limit is ProcessLimit.TIME:
        return f"The run timed out after {timeout_seconds:.3g} seconds."
    if result.exceeded_limit is ProcessLimit.OUTPUT:
        return f"The run exceeded the output limit of {MAX_OUTPUT_BYTES:,} bytes."
    if result.exit_code != 0:
        stderr_tail = result.stderr.strip()[-_MAX_STDERR_LENGTH:]
        detail = f"{reported_failure} {stderr_tail}".strip()
        return f"The runner exited with status {result.exit_code}. {detail}".strip()
    return reported_failure
