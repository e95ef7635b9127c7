"""The host-independent form of a transcript, and helpers for the hosts' transcript readers."""

import shlex
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

type JsonObject = dict[str, Any]

_SHELL_COMMAND_FLAGS = ("-c", "-lc", "-command", "/c")


class StepKind(StrEnum):
    """The role of a step in a conversation."""

    PROMPT = "prompt"
    CALL = "call"
    RESULT = "result"
    ANSWER = "answer"


class TranscriptStep(NamedTuple):
    """One step of a conversation, unmasked. A result has the tool and arguments of its call."""

    kind: StepKind
    text: str = ""
    tool: str = ""
    call_id: str = ""
    arguments: Mapping[str, Any] = {}
    failed: bool = False
    timestamp: float = 0.0
    host: str = ""
    conversation: str = ""
    model: str = ""

    @property
    def command(self) -> str:
        """The shell command of a call or result, or "" for other tools."""
        return extract_command(self.arguments)


class RecordReader(Protocol):
    """A stateful parser of one transcript's records. Each host's `TranscriptReader` is one."""

    # The conversation id and model name in the records parsed so far, or "".
    conversation: str
    model: str

    def can_parse(self, record: JsonObject) -> bool:
        """Return whether `record` is in this host's format."""

    def parse_record(self, record: JsonObject) -> Iterator[TranscriptStep]:
        """Yield the steps in `record`. Raise a built-in exception if it is malformed."""


def extract_command(arguments: Mapping[str, Any]) -> str:
    """Return the shell command in a tool call's `arguments`, or "" if there is none."""
    command = arguments.get("command", arguments.get("cmd"))
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    words = [str(word) for word in command]
    is_shell_invocation = len(words) > 2 and words[-2].lower() in _SHELL_COMMAND_FLAGS
    return words[-1] if is_shell_invocation else shlex.join(words)


def extract_text(content: object) -> str:
    """Return the text of a message's `content`, which is a string or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(require_string(block["text"]) for block in content if "text" in block)
    return require_string(content)


def require_string(value: object) -> str:
    """Return `value`, or "" for None. Raise TypeError if it is not a string."""
    if value is not None and not isinstance(value, str):
        raise TypeError(f"expected a string, got {type(value).__name__}")
    return value or ""


def normalize_arguments(value: object) -> JsonObject:
    """Return a call's arguments `value` as an object. A model can send any JSON value."""
    return value if isinstance(value, dict) else {"input": value}
