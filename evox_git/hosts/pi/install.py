"""The files that integrate evox with Pi."""

from pathlib import Path

from evox_git.hosts.install_spec import FileSpec, McpServerSpec, SettingsFileSpec, ShimSpec

NEXT_STEP = "Start a new Pi session. Headless runs load a project's extension only with --approve."


def list_files(config_directory: Path, project: Path | None) -> list[FileSpec]:
    """Describe the extension and the MCP settings in `config_directory`."""
    server = McpServerSpec(options={"exposure": "direct"})
    return [
        ShimSpec(config_directory / "extensions/evox.ts", ["run_hook.js", "pi/shim.js"]),
        SettingsFileSpec(config_directory / "mcp.json", [server]),
    ]
