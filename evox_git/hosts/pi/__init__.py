"""Pi."""

from evox_git.hosts.spec import HostSpec

SPEC = HostSpec(
    name="pi",
    display_name="Pi",
    config_directory=".pi/agent",
    config_variable="PI_CODING_AGENT_DIR",
    transcript_directory="sessions",
    headless_program="pi",
)
