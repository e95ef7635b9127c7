"""Declarations of the files and settings that integrate evox with a host.

Each host's `install` module returns these, and the `installer` package applies them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evox_git.hosts.events import EventKind

HOOK_TIMEOUT_SECONDS = 10
# The variables that locate evox's data, for hosts that start MCP servers in a minimal environment.
DATA_VARIABLES = ("EVOX_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
# The commands and MCP tools with which an agent reports on a fix.
FEEDBACK_COMMANDS = ("hit", "negate")

type KeyPath = tuple[str, ...]


@dataclass(frozen=True)
class HooksSpec:
    """A handler that runs `evox hook` for each hook name in `events`."""

    events: Mapping[str, EventKind]
    # In the host's own unit.
    timeout: int = HOOK_TIMEOUT_SECONDS
    # Claude Code's format wraps handlers in matcher groups; Cursor's lists them directly.
    grouped: bool = True
    # Whether the host denies a tool call if the command fails, as it does when evox was removed.
    fails_closed: bool = False
    # The matcher of each hook name whose group has one.
    matchers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class McpServerSpec:
    """An `evox` entry in the mapping of MCP servers at `keys`, with extra `options`."""

    keys: KeyPath = ("mcpServers",)
    options: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class FlagSpec:
    """The value true at `keys`, a setting that belongs to evox."""

    keys: KeyPath


@dataclass(frozen=True)
class ListItemSpec:
    """The value `item` in the list at `keys`."""

    keys: KeyPath
    item: str = "evox"
    # Whether the hooks need the item in order to run.
    is_required: bool = True
    # False for an allowlist that applies only if it is non-empty.
    creates_list: bool = True


@dataclass(frozen=True)
class FeedbackPermissionSpec:
    """Rules in the list at `keys` that allow each of `FEEDBACK_COMMANDS` without confirmation."""

    keys: KeyPath
    # A format string for the rule that allows a shell command prefix.
    shell_rule: str
    # A format string for the rule that allows a tool of evox's MCP server.
    tool_rule: str


type EntrySpec = HooksSpec | McpServerSpec | FlagSpec | ListItemSpec | FeedbackPermissionSpec


@dataclass(frozen=True)
class SettingsFileSpec:
    """A JSON, TOML or YAML file of the host, to which evox adds `entries`."""

    path: Path
    entries: Sequence[EntrySpec]
    # Settings that the host requires even in an otherwise empty file.
    required_settings: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class ShimSpec:
    """A plugin file that evox owns: the concatenation of `templates`, relative to this package."""

    path: Path
    templates: Sequence[str]


type FileSpec = SettingsFileSpec | ShimSpec
