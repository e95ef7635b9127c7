"""Claude Code."""

from evox_git.hosts.spec import HostSpec

SPEC = HostSpec(
    name="claude-code",
    display_name="Claude Code",
    program="claude",
    config_directory=".claude",
    config_variable="CLAUDE_CONFIG_DIR",
    reads_shared_skills=False,
    transcript_directory="projects",
    headless_program="claude",
)
