"""Messages that a host generates and submits as if they were prompts. On the hook path."""

# Elements that a host prepends to the user's text.
_CONTEXT_TAGS = ("system-reminder", "system_reminder", "ide_opened_file", "ide_selection")
_NOTICE_PREFIXES = (
    # Claude Code
    "<task-notification>",
    "<teammate-message",
    "<local-command-",
    "[Request interrupted",
    "[SYSTEM NOTIFICATION",
    # Codex
    "<subagent_notification>",
    "<turn_aborted>",
    # Copilot CLI
    "<system_notification>",
    # Hermes
    "[IMPORTANT: Background process",
    "[ASYNC DELEGATION",
    # OpenClaw
    "[OpenClaw heartbeat poll]",
    "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>",
)


def is_host_notice(prompt: str) -> bool:
    """Return whether the host generated all of `prompt`."""
    text = prompt.lstrip()
    while tag := next((tag for tag in _CONTEXT_TAGS if text.startswith(f"<{tag}>")), None):
        _, end_tag, rest = text.partition(f"</{tag}>")
        text = rest.lstrip()
        if not text:
            return bool(end_tag)
    return text.startswith(_NOTICE_PREFIXES)
