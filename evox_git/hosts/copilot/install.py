"""The files that integrate evox with Copilot."""

from pathlib import Path

from evox_git.hosts.copilot.adapter import EVENTS
from evox_git.hosts.install_spec import FileSpec, HooksSpec, McpServerSpec, SettingsFileSpec

NEXT_STEP = "Start a new Copilot CLI session in a directory that it trusts."


def list_files(config_directory: Path, project: Path | None) -> list[FileSpec]:
    """Describe the hook and MCP settings in `config_directory`."""
    hooks = HooksSpec(EVENTS, grouped=False, fails_closed=True)
    server = McpServerSpec(options={"tools": ["*"]})
    return [
        SettingsFileSpec(
            config_directory / "hooks/evox.json", [hooks], required_settings={"version": 1}
        ),
        SettingsFileSpec(
            config_directory / ("mcp.json" if project else "mcp-config.json"), [server]
        ),
    ]
