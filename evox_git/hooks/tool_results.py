"""Classification of a finished tool call as an error, a success or a call to evox itself."""

import re

from evox_git.hooks import notes
from evox_git.hooks.conversation import SHORT_ID_LENGTH, ConversationState
from evox_git.hosts.events import HookEvent
from evox_git.text import shell
from evox_git.text.injected_text import strip_injected_text

# Only the start and end of a longer text are read, which is where programs report failures.
MAX_TEXT_LENGTH = 2**20
_MIN_ID_PREFIX_LENGTH = 4
_MAX_RECALLED_IDS = 10
# A gene id in the text or JSON output of `evox recall`. A fix can contain other hashes.
_RECALLED_ID_PATTERN = r'(?:\[|"id": ?")([0-9a-f]{12})(?:\]|[0-9a-f]{52}")'


def clean_text(text: str) -> str:
    """Return `text` truncated and without injected genes, whose quoted errors are not new ones."""
    text = strip_injected_text(text)
    if len(text) > MAX_TEXT_LENGTH:
        half_length = MAX_TEXT_LENGTH // 2
        text = f"{text[:half_length]}\n{text[-half_length:]}"
    return text.strip()


def extract_error(event: HookEvent) -> str | None:
    """Return the error of the call in `event`, "" if it failed without one, or None on success."""
    if event.failed:
        was_blocked = notes.BLOCKED_MARKER in event.text or notes.CONFIRMATION_MARKER in event.text
        if was_blocked or shell.is_negative_result(event.simple_commands, event.text):
            return ""
        return clean_text(event.text)
    if not event.is_status_unknown or not event.text.strip() or event.tool == "apply_patch":
        return None
    # The output of `cat` or `grep` can resemble an error.
    if shell.are_read_only(event.simple_commands):
        return None
    from evox_git.text.error_text import is_error_output

    output = clean_text(event.text)
    return output if is_error_output(output) else None


def track_evox_calls(conversation: ConversationState, event: HookEvent) -> bool:
    """Apply the agent's evox calls in `event` to `conversation`. Return whether it did no more."""
    commands = event.simple_commands if "evox" in event.command else []
    calls = [
        (command.subcommand, command.operands[1:])
        for command in commands
        if command.program == "evox" and command.operands
    ]
    if "evox" in event.tool:  # An MCP tool, such as mcp__evox__hit.
        calls.append((event.tool.rpartition("_")[2], [event.get_string_argument("id")]))
    for subcommand, operands in calls:
        if subcommand in ("hit", "negate") and not event.failed:
            id_prefixes = tuple(
                operand[:SHORT_ID_LENGTH]
                for operand in operands
                if len(operand) >= _MIN_ID_PREFIX_LENGTH
            )
            conversation.mark_answered(id_prefixes)
        elif subcommand == "recall":
            gene_ids = re.findall(_RECALLED_ID_PATTERN, event.text[:MAX_TEXT_LENGTH])
            conversation.mark_shown(list(dict.fromkeys(gene_ids))[:_MAX_RECALLED_IDS])
        elif subcommand == "deposit" and not event.failed:
            conversation.mark_failures_deposited()
    other_commands = [command for command in commands if command.program != "evox"]
    return bool(calls) and shell.are_read_only(other_commands)
