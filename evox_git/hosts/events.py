"""Host-independent hook events and responses. This module is on the hook path."""

from enum import StrEnum

from evox_git.hosts.tool_paths import is_write_tool, list_tool_paths
from evox_git.text.shell import SimpleCommand, parse_command_line


class EventKind(StrEnum):
    """The point in a conversation at which a host calls a hook."""

    START = "start"
    PROMPT = "prompt"
    # A tool is about to run.
    ACTION = "action"
    # A tool has finished.
    RESULT = "result"
    # The host replaces the context with a summary, so the agent loses all injected text.
    COMPACT = "compact"
    # The agent is about to finish its turn, and a hook can still extend the turn.
    STOP = "stop"
    # The turn has finished, and the agent receives no more text.
    END = "end"


class HookEvent:
    """One event in an agent's conversation.

    Attributes:
        kind: The point in the conversation.
        host: The name of the calling host.
        conversation: The conversation id. If it is empty, `cwd` identifies the conversation.
        cwd: The agent's working directory.
        model: The model's name, if the host reports it.
        text: The prompt, or the tool's output.
        tool: The tool's name.
        call_id: The id of the tool call.
        arguments: The tool's arguments.
        failed: Whether the tool failed, or None if the host does not report it.
        accepts_text: Whether the host can pass text to the model now without blocking a call.
        may_ignore_block: Whether the host may silently ignore a blocking response.
        is_headless: Whether a program may consume the final answer. At `STOP`, it is false only
            if the host is known to be interactive.
        can_notify_user: Whether the host displays a response's `user_message` now.
        program: The program name or path with which the agent invokes evox.
    """

    __slots__ = (
        "_simple_commands",
        "accepts_text",
        "arguments",
        "call_id",
        "can_notify_user",
        "conversation",
        "cwd",
        "failed",
        "host",
        "is_headless",
        "kind",
        "may_ignore_block",
        "model",
        "program",
        "text",
        "tool",
    )

    def __init__(
        self,
        kind: EventKind,
        *,
        host: str = "",
        conversation: str = "",
        cwd: str = "",
        model: str = "",
        text: str = "",
        tool: str = "",
        call_id: str = "",
        arguments: dict[str, object] | None = None,
        failed: bool | None = None,
        accepts_text: bool = True,
    ) -> None:
        self.kind = kind
        self.host = host
        self.conversation = conversation
        self.cwd = cwd
        self.model = model
        self.text = text
        self.tool = tool
        self.call_id = call_id
        self.arguments = arguments or {}
        self.failed = failed
        self.accepts_text = accepts_text
        self.may_ignore_block = False
        self.is_headless = False
        self.can_notify_user = False
        self.program = "evox"
        self._simple_commands: list[SimpleCommand] | None = None

    def get_string_argument(self, *names: str) -> str:
        """Return the first of the tool arguments `names` that is a string, or ""."""
        for name in names:
            value = self.arguments.get(name)
            if isinstance(value, str):
                return value
        return ""

    @property
    def command(self) -> str:
        """The tool's shell command line, or "" for other tools."""
        return self.get_string_argument("command", "cmd")

    @property
    def simple_commands(self) -> list[SimpleCommand]:
        """The simple commands in `command`, parsed on first use."""
        if self._simple_commands is None:
            self._simple_commands = parse_command_line(self.command)
        return self._simple_commands

    @property
    def path(self) -> str:
        """The first of `paths`, or ""."""
        return next(iter(self.paths), "")

    @property
    def paths(self) -> list[str]:
        """The paths that a file tool reads or writes, each absolute or relative to `cwd`."""
        return list_tool_paths(self.tool, self.arguments)

    @property
    def is_write(self) -> bool:
        """Whether the tool creates, changes or deletes `paths`."""
        return is_write_tool(self.tool, self.arguments)

    @property
    def is_status_unknown(self) -> bool:
        """Whether the status is unreported, or may be masked as in `make | tail`."""
        command = self.command.strip()
        return self.failed is None or any(separator in command for separator in "|;\n")

    @property
    def is_background(self) -> bool:
        """Whether the tool starts its command in the background."""
        flags = ("run_in_background", "is_background", "background")
        return any(self.arguments.get(flag) for flag in flags)


class HookResponse:
    """The response to one event.

    Attributes:
        text: The text for the model, which is the reason if `blocks` is true.
        blocks: Whether the host must block the pending call or stop.
        asks_user: Whether the user can allow the blocked call. It implies `blocks`, so a host that
            cannot ask denies the call. The user and the model can both receive `text`.
        user_message: A short message for the user only. See `HookEvent.can_notify_user`.
    """

    __slots__ = ("asks_user", "blocks", "text", "user_message")

    def __init__(
        self,
        *paragraphs: str,
        blocks: bool = False,
        asks_user: bool = False,
        user_message: str = "",
    ) -> None:
        self.text = "\n\n".join(filter(None, paragraphs))
        self.blocks = (blocks or asks_user) and bool(self.text)
        self.asks_user = asks_user and self.blocks
        self.user_message = user_message
