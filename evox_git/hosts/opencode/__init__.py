"""OpenCode."""

from evox_git.hosts.spec import HostSpec

SPEC = HostSpec(
    name="opencode",
    display_name="OpenCode",
    config_directory=".config/opencode",
    config_variable="XDG_CONFIG_HOME",
    variable_subdirectory="opencode",
    project_directory=".opencode",
)
