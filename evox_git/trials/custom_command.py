"""The launch of a runner that is an arbitrary command, not a supported host."""

import os
from functools import partial
from pathlib import Path

from pydantic import Field

from evox_git.errors import InputError
from evox_git.hosts.agent_output import AgentOutput, ToolUse
from evox_git.hosts.headless import Launch, LaunchOptions
from evox_git.records.base import StrictModel
from evox_git.trials.documents import read_document


class CommandReport(StrictModel):
    """The JSON that a command may write to the file that EVOX_REPORT names."""

    errors: list[str] | None = None
    tokens: int | None = Field(None, ge=0, le=10**12)
    cost: float | None = Field(None, ge=0, allow_inf_nan=False)


def build_launch(options: LaunchOptions) -> Launch:
    """Build a launch that passes on `options.user_arguments` and sets EVOX_REPORT."""
    arguments = list(options.user_arguments)
    # `python -u agent.py` must find its script although the run starts in another directory.
    script = next((argument for argument in arguments if not argument.startswith("-")), "")
    if os.path.isfile(script) and not os.path.isfile(options.working_directory / script):
        arguments[arguments.index(script)] = os.path.abspath(script)
    report_path = options.scratch_directory / "report.json"
    return Launch(arguments, {"EVOX_REPORT": str(report_path)}, partial(_parse_output, report_path))


def _parse_output(report_path: Path, stdout: str) -> AgentOutput:
    if not report_path.exists():
        return AgentOutput(stdout)
    try:
        report = read_document(report_path, CommandReport)
    except InputError as error:
        return AgentOutput(stdout, failure=f"The EVOX_REPORT file is invalid. {error.cause}")
    tool_uses = None
    if report.errors is not None:
        tool_uses = [ToolUse(action="", output=text, failed=True) for text in report.errors]
    return AgentOutput(stdout, tool_uses, report.tokens, report.cost)
