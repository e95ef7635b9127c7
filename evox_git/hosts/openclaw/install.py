"""The files that integrate evox with OpenClaw."""

import os
from pathlib import Path

from evox_git.hosts.install_spec import (
    EntrySpec,
    FileSpec,
    FlagSpec,
    ListItemSpec,
    McpServerSpec,
    SettingsFileSpec,
    ShimSpec,
)

NEXT_STEP = "Restart the gateway: openclaw gateway restart."


def list_files(config_directory: Path, project: Path | None) -> list[FileSpec]:
    """Describe the plugin in `config_directory` and the settings that enable it."""
    plugin_directory = config_directory / "extensions/evox"
    settings_path = os.environ.get("OPENCLAW_CONFIG_PATH") or config_directory / "openclaw.json"
    entries: list[EntrySpec] = [
        FlagSpec(("plugins", "entries", "evox", "enabled")),
        FlagSpec(("plugins", "entries", "evox", "hooks", "allowConversationAccess")),
        ListItemSpec(("plugins", "allow"), is_required=False, creates_list=False),
        McpServerSpec(("mcp", "servers")),
    ]
    return [
        ShimSpec(plugin_directory / "index.js", ["run_hook.js", "openclaw/shim.js"]),
        ShimSpec(plugin_directory / "openclaw.plugin.json", ["openclaw/shim-manifest.json"]),
        ShimSpec(plugin_directory / "package.json", ["openclaw/shim-package.json"]),
        SettingsFileSpec(Path(settings_path).expanduser(), entries),
    ]
