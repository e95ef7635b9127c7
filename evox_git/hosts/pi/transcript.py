"""Pi's transcripts: a tree of `message` records. See `transcript_branches`."""

from collections.abc import Iterator

from evox_git.hosts.transcript_steps import (
    JsonObject,
    StepKind,
    TranscriptStep,
    extract_text,
    normalize_arguments,
    require_string,
)


class TranscriptReader:
    """The `RecordReader` for Pi."""

    def __init__(self) -> None:
        self.conversation = ""
        self.model = ""

    def can_parse(self, record: JsonObject) -> bool:
        return "parentId" in record or (record.get("type") == "session" and "id" in record)

    def parse_record(self, record: JsonObject) -> Iterator[TranscriptStep]:
        if record.get("type") == "session":
            self.conversation = require_string(record["id"])
        if record.get("type") != "message":
            return
        message = record["message"]
        role = message["role"]
        content = message.get("content")
        if role == "user":
            yield TranscriptStep(StepKind.PROMPT, extract_text(content))
        elif role == "toolResult":
            yield TranscriptStep(
                StepKind.RESULT,
                tool=require_string(message.get("toolName")),
                call_id=require_string(message["toolCallId"]),
                text=extract_text(content),
                failed=message.get("isError") is True,
            )
        elif role == "assistant":
            self.model = require_string(message.get("model")) or self.model
            if text := extract_text(content):
                yield TranscriptStep(StepKind.ANSWER, text)
            if isinstance(content, list):
                yield from _parse_tool_calls(content)


def _parse_tool_calls(blocks: list[JsonObject]) -> Iterator[TranscriptStep]:
    for block in blocks:
        if block["type"] == "toolCall":
            yield TranscriptStep(
                StepKind.CALL,
                arguments=normalize_arguments(block["arguments"]),
                tool=require_string(block["name"]),
                call_id=require_string(block["id"]),
            )
