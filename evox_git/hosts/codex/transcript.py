"""Codex's transcripts.

A command's result is in an `item_completed` event, in the call's output record, or in both.
"""

import json
from collections.abc import Iterator

from evox_git.hosts.codex.exit_codes import split_output
from evox_git.hosts.transcript_steps import (
    JsonObject,
    StepKind,
    TranscriptStep,
    extract_text,
    normalize_arguments,
    require_string,
)

_SHELL_TOOL = "exec_command"
_SCRIPT_TOOL = "exec"
# Outputs that report a failure without an exit code.
_FAILURE_PREFIXES = (
    "Script failed",
    "apply_patch verification failed",
    "failed to parse",
    "Command blocked by",
)


class TranscriptReader:
    """The `RecordReader` for Codex."""

    def __init__(self) -> None:
        self.conversation = ""
        self.model = ""
        self._calls: dict[str, TranscriptStep] = {}
        self._completed_call_ids: set[str] = set()
        self._failed_call_ids: set[str] = set()

    def can_parse(self, record: JsonObject) -> bool:
        return "payload" in record and "type" in record

    def parse_record(self, record: JsonObject) -> Iterator[TranscriptStep]:
        match record["type"]:
            case "session_meta":
                self.conversation = require_string(record["payload"].get("id"))
            case "turn_context":
                self.model = require_string(record["payload"].get("model"))
            case "event_msg":
                yield from self._parse_event(record["payload"])
            case "response_item":
                yield from self._parse_response(record["payload"])

    def _parse_event(self, payload: JsonObject) -> Iterator[TranscriptStep]:
        match payload["type"]:
            case "user_message":
                yield TranscriptStep(StepKind.PROMPT, require_string(payload["message"]))
            case "agent_message":
                yield TranscriptStep(StepKind.ANSWER, require_string(payload["message"]))
            case "item_completed":
                yield from self._parse_item(payload["item"])

    def _parse_item(self, item: JsonObject) -> Iterator[TranscriptStep]:
        if item["type"] == "UserMessage":
            yield TranscriptStep(StepKind.PROMPT, extract_text(item["content"]))
        elif item["type"] == "AgentMessage":
            yield TranscriptStep(StepKind.ANSWER, extract_text(item["content"]))
        elif item["type"] == "CommandExecution":
            yield from self._parse_command(item)
        elif item.get("status") == "failed":
            self._failed_call_ids.add(item["id"])

    def _parse_command(self, item: JsonObject) -> Iterator[TranscriptStep]:
        call_id = require_string(item["id"])
        if call_id in self._completed_call_ids:
            return
        if call_id not in self._calls:
            arguments = {"command": item["command"]}
            yield TranscriptStep(
                StepKind.CALL, tool=_SHELL_TOOL, call_id=call_id, arguments=arguments
            )
        self._completed_call_ids.add(call_id)
        output = require_string(item.get("aggregated_output"))
        failed = item.get("status") == "failed" or bool(item.get("exit_code"))
        yield TranscriptStep(StepKind.RESULT, output, call_id=call_id, failed=failed)

    def _parse_response(self, payload: JsonObject) -> Iterator[TranscriptStep]:
        if payload["type"] in ("function_call", "custom_tool_call"):
            call = TranscriptStep(
                StepKind.CALL,
                tool=require_string(payload["name"]),
                call_id=require_string(payload["call_id"]),
                arguments=_parse_arguments(payload),
            )
            self._calls[call.call_id] = call
            # A script's commands appear as separate items, so it is reported only if it fails.
            if call.tool != _SCRIPT_TOOL:
                yield call
        elif payload["type"] in ("function_call_output", "custom_tool_call_output"):
            call_id = require_string(payload["call_id"])
            yield from self._parse_output(call_id, extract_text(payload["output"]))

    def _parse_output(self, call_id: str, output: str) -> Iterator[TranscriptStep]:
        exit_code, text = split_output(output)
        is_running = exit_code is None and "Process running with session ID" in output[:200]
        if call_id in self._completed_call_ids or is_running:
            return
        failed = (
            bool(exit_code)
            or call_id in self._failed_call_ids
            or output.startswith(_FAILURE_PREFIXES)
        )
        call = self._calls.get(call_id)
        if call and call.tool == _SCRIPT_TOOL:
            if not failed:
                return
            yield call
        if exit_code is not None:
            self._completed_call_ids.add(call_id)
        yield TranscriptStep(StepKind.RESULT, text, call_id=call_id, failed=failed)


def _parse_arguments(payload: JsonObject) -> JsonObject:
    if "arguments" not in payload:
        return normalize_arguments(payload["input"])
    try:
        return normalize_arguments(json.loads(payload["arguments"]))
    except ValueError:
        return normalize_arguments(payload["arguments"])
