"""OpenClaw."""

from evox_git.hosts.spec import HostSpec

SPEC = HostSpec(
    name="openclaw",
    display_name="OpenClaw",
    config_directory=".openclaw",
    config_variable="OPENCLAW_STATE_DIR",
    supports_project_scope=False,
)
