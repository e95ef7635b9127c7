"""Detection of a shell that an agent controls, where a terminal does not imply a person."""

import os

# Hosts set these for the commands that they run. Variables that a user exports are excluded.
AGENT_VARIABLES = (
    "AI_AGENT",
    "CLAUDECODE",
    "CODEX_SANDBOX",
    "CODEX_THREAD_ID",
    "COPILOT_AGENT_SESSION_ID",
    "COPILOT_CLI",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "HERMES_SESSION_ID",
    "OPENCLAW_SHELL",
    "OPENCODE",
    "PI_CODING_AGENT",
)


def is_agent_shell() -> bool:
    """Return whether an agent host started this process."""
    return any(os.environ.get(name) for name in AGENT_VARIABLES)
