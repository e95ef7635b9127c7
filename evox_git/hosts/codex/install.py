"""The files that integrate evox with Codex."""

from pathlib import Path

from evox_git.hosts.codex.adapter import EVENTS
from evox_git.hosts.install_spec import (
    DATA_VARIABLES,
    FileSpec,
    HooksSpec,
    McpServerSpec,
    SettingsFileSpec,
)

NEXT_STEP = "Codex silently skips hooks until you approve them: open /hooks in Codex."


def list_files(config_directory: Path, project: Path | None) -> list[FileSpec]:
    """Describe the hook and MCP settings in `config_directory`."""
    server = McpServerSpec(("mcp_servers",), {"env_vars": list(DATA_VARIABLES)})
    return [
        SettingsFileSpec(config_directory / "hooks.json", [HooksSpec(EVENTS)]),
        SettingsFileSpec(config_directory / "config.toml", [server]),
    ]
