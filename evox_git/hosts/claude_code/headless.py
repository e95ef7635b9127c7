"""The command line and output format of Claude Code in print mode."""

from functools import partial

from evox_git.hosts.agent_output import AgentOutput, ToolUse
from evox_git.hosts.headless import (
    NO_ANSWER_MESSAGE,
    Launch,
    LaunchOptions,
    describe_tool_call,
    parse_event_stream,
    sum_token_counts,
)
from evox_git.hosts.transcript_steps import JsonObject, extract_text, require_string

_ALLOWED_TOOLS = "Bash,Read,Edit,Write,Glob,Grep,Skill"
_TOKEN_KEYS = (
    "input_tokens",
    "output_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
)


def build_launch(options: LaunchOptions) -> Launch:
    """Build a launch that loads the skills in `options.skills_directory`, not the user's."""
    arguments = ["-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"]
    arguments += ["--setting-sources", "project", "--permission-mode", "dontAsk"]
    if options.allow_tools:
        plugin_directory = options.skills_directory.parent
        arguments += ["--plugin-dir", str(plugin_directory), "--allowedTools", _ALLOWED_TOOLS]
    else:
        arguments += ["--tools", "", "--strict-mcp-config"]
    return Launch(arguments + options.user_arguments, {}, partial(parse_event_stream, parse_events))


def parse_events(events: list[JsonObject]) -> AgentOutput:
    """Extract the answer, tool calls and usage from `events`."""
    tool_uses = _extract_tool_uses(events)
    results = [event for event in events if event.get("type") == "result"]
    if not results:
        return AgentOutput(tool_uses=tool_uses, failure=NO_ANSWER_MESSAGE)
    result = results[-1]
    answer = require_string(result.get("result"))
    return AgentOutput(
        answer=answer,
        tool_uses=tool_uses,
        tokens=sum_token_counts(result["usage"], *_TOKEN_KEYS),
        cost=float(result["total_cost_usd"]),
        failure=(answer or NO_ANSWER_MESSAGE) if result["is_error"] else "",
    )


def _extract_tool_uses(events: list[JsonObject]) -> list[ToolUse]:
    blocks = []
    for event in events:
        if event.get("type") in ("assistant", "user"):
            content = event["message"]["content"]
            if isinstance(content, list):
                blocks += content
    actions = {
        block["id"]: describe_tool_call(block["name"], block["input"])
        for block in blocks
        if block["type"] == "tool_use"
    }
    return [
        ToolUse(
            action=actions.get(block["tool_use_id"], ""),
            output=extract_text(block.get("content")),
            failed=bool(block.get("is_error")),
        )
        for block in blocks
        if block["type"] == "tool_result"
    ]
