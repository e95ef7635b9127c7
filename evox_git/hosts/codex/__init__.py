"""Codex."""

from evox_git.hosts.spec import HostSpec

SPEC = HostSpec(
    name="codex",
    display_name="Codex",
    config_directory=".codex",
    config_variable="CODEX_HOME",
    transcript_directory="sessions",
    headless_program="codex",
)
