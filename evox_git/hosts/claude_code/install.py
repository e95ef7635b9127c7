"""The files that integrate evox with Claude Code."""

import os
from pathlib import Path

from evox_git.hosts.claude_code.adapter import EVENTS
from evox_git.hosts.install_spec import (
    FeedbackPermissionSpec,
    FileSpec,
    HooksSpec,
    McpServerSpec,
    SettingsFileSpec,
)

NEXT_STEP = "Start a new Claude Code session, and allow the evox MCP server if it asks."


def list_files(config_directory: Path, project: Path | None) -> list[FileSpec]:
    """Describe the hook settings in `config_directory`, and the MCP settings beside it."""
    if project:
        mcp_path = project / ".mcp.json"
    elif os.environ.get("CLAUDE_CONFIG_DIR"):
        mcp_path = config_directory / ".claude.json"
    else:
        mcp_path = Path.home() / ".claude.json"
    permission = FeedbackPermissionSpec(("permissions", "allow"), "Bash({} *)", "mcp__evox__{}")
    return [
        SettingsFileSpec(config_directory / "settings.json", [HooksSpec(EVENTS), permission]),
        SettingsFileSpec(mcp_path, [McpServerSpec()]),
    ]
