"""Claude Code's transcripts: `user` and `assistant` records, which the other types duplicate."""

from collections.abc import Iterator

from evox_git.hosts.transcript_steps import (
    JsonObject,
    StepKind,
    TranscriptStep,
    extract_text,
    normalize_arguments,
    require_string,
)

# Prefixes and flags of `user` records that the host generates.
_GENERATED_PREFIXES = (
    "[Request interrupted",
    "<local-command-",
    "<system-reminder>",
    "<task-notification>",
)
_GENERATED_FLAGS = ("isMeta", "isCompactSummary", "isSidechain")


class TranscriptReader:
    """The `RecordReader` for Claude Code."""

    def __init__(self) -> None:
        self.conversation = ""
        self.model = ""

    def can_parse(self, record: JsonObject) -> bool:
        return "sessionId" in record or "leafUuid" in record or "messageId" in record

    def parse_record(self, record: JsonObject) -> Iterator[TranscriptStep]:
        if record.get("type") not in ("user", "assistant"):
            return
        self.conversation = require_string(record.get("sessionId")) or self.conversation
        message = record["message"]
        content = message["content"]
        text = extract_text(content)
        if record["type"] == "assistant":
            self.model = require_string(message.get("model")) or self.model
            if text:
                yield TranscriptStep(StepKind.ANSWER, text)
        elif text and not _is_generated(record, text):
            yield TranscriptStep(StepKind.PROMPT, text)
        if isinstance(content, list):
            yield from _parse_tool_blocks(content)


def _is_generated(record: JsonObject, text: str) -> bool:
    has_flag = any(record.get(flag) for flag in _GENERATED_FLAGS)
    return has_flag or text.startswith(_GENERATED_PREFIXES)


def _parse_tool_blocks(blocks: list[JsonObject]) -> Iterator[TranscriptStep]:
    for block in blocks:
        if block["type"] == "tool_use":
            yield TranscriptStep(
                StepKind.CALL,
                arguments=normalize_arguments(block["input"]),
                tool=require_string(block["name"]),
                call_id=require_string(block["id"]),
            )
        elif block["type"] == "tool_result":
            yield TranscriptStep(
                StepKind.RESULT,
                call_id=require_string(block["tool_use_id"]),
                text=extract_text(block.get("content")),
                failed=block.get("is_error") is True,
            )
