"""The command line and output format of `codex exec`."""

import os
from functools import partial
from pathlib import Path

from evox_git.hosts.agent_output import AgentOutput, ToolUse
from evox_git.hosts.headless import (
    NO_ANSWER_MESSAGE,
    Launch,
    LaunchOptions,
    describe_tool_call,
    parse_event_stream,
    sum_token_counts,
)
from evox_git.hosts.transcript_steps import JsonObject, require_string


def build_launch(options: LaunchOptions) -> Launch:
    """Build a launch that loads the skills in `options.skills_directory`, not the user's."""
    arguments = ["exec", "--json", "--ephemeral", "--skip-git-repo-check"]
    arguments += ["--disable", "omit_skill_descriptions"]
    if not any(argument.startswith(("-s", "--sandbox")) for argument in options.user_arguments):
        arguments += ["--sandbox", "workspace-write" if options.allow_tools else "read-only"]
    # Codex has no flag for a skills directory, so it gets a different home directory.
    # CODEX_HOME preserves its login and settings.
    environment = {
        "HOME": str(options.scratch_directory),
        "USERPROFILE": str(options.scratch_directory),
        "CODEX_HOME": os.environ.get("CODEX_HOME") or str(Path.home() / ".codex"),
    }
    parse_output = partial(parse_event_stream, parse_events)
    return Launch(arguments + options.user_arguments, environment, parse_output)


def parse_events(events: list[JsonObject]) -> AgentOutput:
    """Extract the answer, tool calls and usage from `events`."""
    items = [event["item"] for event in events if event.get("type") == "item.completed"]
    # Tool calls are the items that have a status. Items of type `error` are only warnings.
    tool_uses = [_parse_tool_use(item) for item in items if "status" in item]
    turn_ends = [
        event for event in events if event.get("type") in ("turn.completed", "turn.failed")
    ]
    if not turn_ends:
        return AgentOutput(tool_uses=tool_uses, failure=NO_ANSWER_MESSAGE)
    turn_end = turn_ends[-1]
    if turn_end["type"] == "turn.failed":
        failure = require_string(turn_end["error"]["message"]) or NO_ANSWER_MESSAGE
        return AgentOutput(tool_uses=tool_uses, failure=failure)
    answers = [require_string(item["text"]) for item in items if item["type"] == "agent_message"]
    return AgentOutput(
        answer=answers[-1] if answers else "",
        tool_uses=tool_uses,
        tokens=sum_token_counts(turn_end["usage"], "input_tokens", "output_tokens"),
    )


def _parse_tool_use(item: JsonObject) -> ToolUse:
    arguments = {key: value for key, value in item.items() if key != "id"}
    return ToolUse(
        action=describe_tool_call(item["type"], arguments),
        output=require_string(item.get("aggregated_output")),
        failed=item["status"] == "failed",
    )
