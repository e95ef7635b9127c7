"""The command line and output format of Pi in JSON mode."""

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

_TOKEN_KEYS = ("input", "output", "cacheRead", "cacheWrite")


def build_launch(options: LaunchOptions) -> Launch:
    """Build a launch that loads only the skills in `options.skills_directory`."""
    arguments = ["--mode", "json", "--no-session", "--no-skills"]
    if options.allow_tools:
        arguments += ["--skill", str(options.skills_directory)]
    else:
        arguments.append("--no-tools")
    return Launch(arguments + options.user_arguments, {}, partial(parse_event_stream, parse_events))


def parse_events(events: list[JsonObject]) -> AgentOutput:
    """Extract the answer, tool calls and usage from `events`."""
    messages = [event["message"] for event in events if event.get("type") == "message_end"]
    replies = [message for message in messages if message["role"] == "assistant"]
    if not replies:
        return AgentOutput(failure=NO_ANSWER_MESSAGE)
    actions = {
        block["id"]: describe_tool_call(block["name"], block["arguments"])
        for reply in replies
        for block in reply["content"]
        if block["type"] == "toolCall"
    }
    tool_uses = [
        ToolUse(
            action=actions[message["toolCallId"]],
            output=extract_text(message["content"]),
            failed=bool(message["isError"]),
        )
        for message in messages
        if message["role"] == "toolResult"
    ]
    last_reply = replies[-1]
    failure = ""
    # Pi exits with status 0 even after a model error.
    if last_reply["stopReason"] not in ("stop", "length"):
        failure = require_string(last_reply.get("errorMessage")) or NO_ANSWER_MESSAGE
    return AgentOutput(
        answer=extract_text(last_reply["content"]),
        tool_uses=tool_uses,
        tokens=sum(sum_token_counts(reply["usage"], *_TOKEN_KEYS) for reply in replies),
        cost=sum(float(reply["usage"]["cost"]["total"]) for reply in replies),
        failure=failure,
    )
