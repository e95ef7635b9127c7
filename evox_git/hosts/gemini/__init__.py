"""Gemini CLI."""

from evox_git.hosts.spec import HostSpec

SPEC = HostSpec(
    name="gemini",
    display_name="Gemini CLI",
    config_directory=".gemini",
    config_variable="GEMINI_CLI_HOME",
    variable_subdirectory=".gemini",
)
