"""GitHub Copilot CLI, and Copilot's cloud agent."""

from evox_git.hosts.spec import HostSpec

SPEC = HostSpec(
    name="copilot",
    display_name="GitHub Copilot",
    config_directory=".copilot",
    config_variable="COPILOT_HOME",
    project_directory=".github",
)
