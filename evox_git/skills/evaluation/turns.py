"""Grouping of transcript steps into turns, and detection of the failures in each turn."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from evox_git.errors import NotFoundError
from evox_git.hosts import transcripts
from evox_git.hosts.transcript_steps import StepKind, TranscriptStep
from evox_git.journal import event_log, failures
from evox_git.skills import usage

_REPEATED_CALL_THRESHOLD = 3
_CORRECTION = re.compile(
    r"\W*(no|nope|not|don't|do not|wrong|stop|actually|instead|wait|but|use|try|i meant|i said)\b"
    r"|.*\b(instead|not what|is wrong|that's not|should have|you forgot)\b"
    r"|不对|不是|不要|错了|应该",
    re.I,
)
_MAX_CORRECTION_LENGTH = 500
_HEADER_BYTES = 1 << 16


class FailureKind(StrEnum):
    TOOL_ERROR = "tool-error"
    CORRECTION = "correction"  # The user's next prompt corrects the agent after a tool error.
    REPEATED_CALL = "repeated-call"


class TurnFailure(NamedTuple):
    kind: FailureKind
    masked_text: str


class ToolCall(NamedTuple):
    tool: str
    arguments: str  # The shell command, or else the arguments as JSON.


@dataclass
class Turn:
    """One prompt and the agent's response. `prompt` is not masked, so that it can be replayed."""

    prompt: str
    timestamp: float = 0.0
    call_counts: Counter[ToolCall] = field(default_factory=Counter)
    failures: list[TurnFailure] = field(default_factory=list)
    skill_names: set[str] = field(default_factory=set)
    answer: str = ""

    def add_failure(self, kind: FailureKind, masked_text: str) -> None:
        self.failures.append(TurnFailure(kind, masked_text))


def group_into_turns(steps: Iterable[TranscriptStep]) -> list[Turn]:
    """Split `steps` at each prompt. Ignore the steps before the first prompt."""
    turns: list[Turn] = []
    for step in steps:
        if step.kind == StepKind.PROMPT and step.text:
            if turns and _is_correction(turns[-1], step.text):
                turns[-1].add_failure(FailureKind.CORRECTION, event_log.sanitize_text(step.text))
            turns.append(Turn(step.text, step.timestamp))
        elif turns:
            _add_step(turns[-1], step)
    return turns


def find_latest_transcript(directory: str) -> str:
    """Return the path of the newest transcript whose working directory is `directory`."""
    cwd_fields = {
        '"cwd":' + json.dumps(path, ensure_ascii=False)
        for path in (directory, os.path.realpath(directory))
    }
    for path in sorted(transcripts.find_user_transcripts(), key=os.path.getmtime, reverse=True):
        # Every host records the working directory near the start of the file.
        with open(path, "rb") as file:
            header = file.read(_HEADER_BYTES).decode(errors="replace")
        header = header.replace('"cwd": ', '"cwd":')
        if any(cwd_field in header for cwd_field in cwd_fields):
            return path
    raise NotFoundError(
        f"No Claude Code, Codex or Pi transcript was recorded in {directory}.",
        "Pass the evidence with --transcript FILE or --bank FILE.",
    )


def _is_correction(previous_turn: Turn, prompt: str) -> bool:
    if not any(failure.kind == FailureKind.TOOL_ERROR for failure in previous_turn.failures):
        return False
    return _CORRECTION.match(prompt[:_MAX_CORRECTION_LENGTH]) is not None


def _add_step(turn: Turn, step: TranscriptStep) -> None:
    if step.kind == StepKind.ANSWER:
        turn.answer = step.text
    elif step.kind == StepKind.CALL:
        _add_call(turn, step)
    elif failure := failures.extract_step_failure(step):
        turn.add_failure(
            FailureKind.TOOL_ERROR, f"{failure.command or failure.tool}\n{failure.text}"
        )


def _add_call(turn: Turn, step: TranscriptStep) -> None:
    call = ToolCall(step.tool, step.command or json.dumps(step.arguments, sort_keys=True))
    turn.call_counts[call] += 1
    if turn.call_counts[call] == _REPEATED_CALL_THRESHOLD:
        text = event_log.sanitize_text(f"{call.tool} {call.arguments}")
        turn.add_failure(FailureKind.REPEATED_CALL, text)
    for value in (step.command, *step.arguments.values()):
        if isinstance(value, str) and (name := usage.detect_loaded_skill(step.tool, value, value)):
            turn.skill_names.add(name)
