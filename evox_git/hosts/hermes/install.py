"""The files that integrate evox with Hermes."""

import os
from pathlib import Path

from evox_git.hosts.install_spec import (
    DATA_VARIABLES,
    FileSpec,
    ListItemSpec,
    McpServerSpec,
    SettingsFileSpec,
    ShimSpec,
)

NEXT_STEP = "Start a new Hermes session."


def list_files(config_directory: Path, project: Path | None) -> list[FileSpec]:
    """Describe the plugin in `config_directory` and the settings that enable it."""
    plugin_directory = config_directory / "plugins/evox"
    environment = {name: os.environ[name] for name in DATA_VARIABLES if os.environ.get(name)}
    server = McpServerSpec(("mcp_servers",), {"env": environment} if environment else {})
    enabled_plugin = ListItemSpec(("plugins", "enabled"))
    return [
        ShimSpec(plugin_directory / "__init__.py", ["hermes/shim.py"]),
        ShimSpec(plugin_directory / "plugin.yaml", ["hermes/shim-manifest.yaml"]),
        SettingsFileSpec(config_directory / "config.yaml", [enabled_plugin, server]),
    ]
