"""The files that integrate evox with Gemini CLI."""

from pathlib import Path

from evox_git.hosts.gemini.adapter import EVENTS
from evox_git.hosts.install_spec import (
    DATA_VARIABLES,
    HOOK_TIMEOUT_SECONDS,
    EntrySpec,
    FileSpec,
    HooksSpec,
    ListItemSpec,
    McpServerSpec,
    SettingsFileSpec,
)

NEXT_STEP = "Start a new Gemini CLI session in a directory that it trusts."
# In GitHub Actions, Gemini CLI passes only these variables to hooks, MCP servers and commands.
_ALLOWED_VARIABLES_KEYS = ("security", "environmentVariableRedaction", "allowed")


def list_files(config_directory: Path, project: Path | None) -> list[FileSpec]:
    """Describe the hook and MCP settings in `config_directory`."""
    timeout_milliseconds = HOOK_TIMEOUT_SECONDS * 1000
    hooks = HooksSpec(EVENTS, timeout=timeout_milliseconds, matchers={"PreCompress": "manual"})
    variables = [
        ListItemSpec(_ALLOWED_VARIABLES_KEYS, name, is_required=False)
        for name in (*DATA_VARIABLES, "EVOX_HOOKS")
    ]
    entries: list[EntrySpec] = [hooks, McpServerSpec(), *variables]
    return [SettingsFileSpec(config_directory / "settings.json", entries)]
