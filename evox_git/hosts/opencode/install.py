"""The files that integrate evox with OpenCode."""

from pathlib import Path

from evox_git.hosts.install_spec import FileSpec, ShimSpec

NEXT_STEP = "Start a new OpenCode session."


def list_files(config_directory: Path, project: Path | None) -> list[FileSpec]:
    """Describe the plugin in `config_directory`, which also registers the MCP server."""
    return [ShimSpec(config_directory / "plugins/evox.js", ["run_hook.js", "opencode/shim.js"])]
