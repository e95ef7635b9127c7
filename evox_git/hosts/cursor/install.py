"""The files that integrate evox with Cursor."""

from pathlib import Path

from evox_git.hosts.cursor.adapter import EVENTS
from evox_git.hosts.install_spec import FileSpec, HooksSpec, McpServerSpec, SettingsFileSpec

NEXT_STEP = "Restart Cursor."


def list_files(config_directory: Path, project: Path | None) -> list[FileSpec]:
    """Describe the hook and MCP settings in `config_directory`."""
    hooks = HooksSpec(EVENTS, grouped=False)
    return [
        SettingsFileSpec(
            config_directory / "hooks.json", [hooks], required_settings={"version": 1}
        ),
        SettingsFileSpec(config_directory / "mcp.json", [McpServerSpec()]),
    ]
