"""Messages from evox to the agent. Their tags keep them from being parsed as errors later."""

from evox_git.hooks.failure_tracking import MAX_COMMAND_LENGTH
from evox_git.hosts.events import HookEvent
from evox_git.text.injected_text import NOTE_END_TAG, NOTE_START_TAG

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.hooks.failure_tracking import OpenFailure

# These identify the result of a blocked call, which some hosts report as a failure.
BLOCKED_MARKER = "evox blocked this call once"
CONFIRMATION_MARKER = "evox needs a person to decide"
_MAX_ERROR_LENGTH = 700
_MAX_SHORT_NOTE_BYTES = 1000


def format_short_note(text: str) -> str:
    """Return `text` as a note, truncated to leave room for genes, or "" if `text` is empty."""
    if not text:
        return ""
    truncated = text.encode(errors="replace")[:_MAX_SHORT_NOTE_BYTES]
    return _format_note(truncated.decode(errors="ignore"))


def format_block_notice() -> str:
    """Return the note that explains why a call was blocked."""
    return _format_note(
        f"{BLOCKED_MARKER}, because it matches the trigger of a known pitfall. It did not run.",
        "If the fix below applies, adjust the call. Otherwise repeat it, and it will run.",
    )


def format_confirmation_request(decisions: list[str]) -> str:
    """Return the reason to ask for a call that makes `decisions`, for the user and the agent."""
    return (
        f"{CONFIRMATION_MARKER}: {'; '.join(decisions)}. "
        "If this call is denied, the user can run the command in their own terminal."
    )


def format_deposit_offer(failure: OpenFailure, event: HookEvent) -> str:
    """Return a note with an `evox deposit` command for the fixed `failure`."""
    return _format_note(
        "That failure is now fixed. If it took several attempts, depended on the environment or",
        "had a misleading message, save the fix for review; skip an ordinary bug or typo. Improve",
        "the wording. Add --shareable if it helps the team, and `--repository .` if it applies to",
        "this project only. (Or use evox's `deposit` tool.)",
        # An agent's shell can be a terminal, where a deposit could be approved immediately.
        _format_command(event, *build_deposit_arguments(failure), "--no-auto-approve"),
    )


def build_deposit_arguments(failure: OpenFailure) -> list[str]:
    """Return the arguments of `evox` that deposit the fix of `failure`.

    If the fix consisted of commands, they run as written. Otherwise they have a TODO placeholder.
    `deposit` derives the gene's scope from the error, the fix and its working directory.
    """
    from evox_git.gates import check_document
    from evox_git.text.error_text import extract_headline

    error = failure["error"]
    if len(error) > _MAX_ERROR_LENGTH:
        error = extract_headline(error)[:_MAX_ERROR_LENGTH]
    # A model trusts hook text more than tool output, so an injected instruction is not repeated.
    if check_document(error):
        error = "TODO: the error message"
    # Placeholders have no angle brackets: a host that escapes them would hide them from the gates.
    avoid = "TODO: what not to do"
    if 0 < len(failure["command"]) <= MAX_COMMAND_LENGTH:
        avoid = f"Running `{failure['command']}` as it is, which fails with this error."
    fix = "TODO: the exact change that fixed it"
    if all(failure["changes"]):
        fix = "Run " + ", then ".join(f"`{change}`" for change in failure["changes"]) + "."
    return ["deposit", f"--error={error.strip()}", "--avoid", avoid, "--fix", fix]


def format_feedback_request(gene_ids: list[str], event: HookEvent, extends_turn: bool) -> str:
    """Return a note that requests a hit or a negation for each of `gene_ids`.

    If it `extends_turn`, it also asks the agent to repeat its final answer.
    """
    last_line = "(Or use evox's `hit` and `negate` tools.)"
    if extends_turn:
        last_line += " Then give your final answer again, in full."
    commands = [_format_command(event, "hit", gene_id) for gene_id in gene_ids]
    return _format_note(
        "evox showed you the fixes below. For each one that you tried and that worked, run its",
        "command. If one failed, replace `hit` with `negate` and add --cause with fix-wrong,",
        "other-environment, other-model or other-scene. If one had nothing to do with the problem,",
        "the cause is not-relevant. Skip any others that you did not try.",
        last_line,
        *commands,
    )


def _format_note(*lines: str) -> str:
    body = "\n".join(lines).replace("<evox-", "&lt;evox-").replace("</evox-", "&lt;/evox-")
    return f"{NOTE_START_TAG}\n{body}\n{NOTE_END_TAG}"


def _format_command(event: HookEvent, *arguments: str) -> str:
    import shlex

    argv = [event.program, *arguments, "--host", event.host]
    if event.model:
        argv += ["--model", event.model[:100]]
    return shlex.join(argv)
