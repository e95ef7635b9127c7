"""Arguments and terminal prompts that several commands share."""

import os
import sys
from argparse import ArgumentParser, Namespace

from evox_git.cli.reply import escape_control_characters
from evox_git.errors import InputError
from evox_git.files import decode_user_text

MAX_STDIN_BYTES = 16 << 20
_AGENT_FIELDS = {"model": "the model", "host": "the agent host", "kv": "the KV-cache scheme"}


def read_text_argument(value: str, errors: str = "strict") -> str:
    """Return `value`, or stdin if it is `-`. Raise InputError for bytes that cannot be decoded."""
    if value != "-":
        return decode_user_text(os.fsencode(value), "A command-line argument", errors)
    data = sys.stdin.buffer.read(MAX_STDIN_BYTES + 1)
    if len(data) > MAX_STDIN_BYTES:
        raise InputError(
            f"The input on stdin is over {MAX_STDIN_BYTES:,} bytes.", "Send only the failing part."
        )
    return decode_user_text(data, "The input on stdin", errors)


def read_log_argument(value: str) -> str:
    """Read a text argument that is searched but not stored, replacing bytes that are invalid."""
    return read_text_argument(value, errors="replace")


def normalize_choice(value: str) -> str:
    """Convert `value` to the spelling of a choice: `Fix wrong` becomes `fix-wrong`."""
    return "-".join(value.lower().replace("_", " ").split())


def add_pool_option(parser: ArgumentParser) -> None:
    """Add `--pool` to `parser`."""
    parser.add_argument("--pool", metavar="NAME|PATH", help="the pool to use, such as `personal`")


def add_tier_option(parser: ArgumentParser) -> None:
    """Add `--tier` to `parser`."""
    parser.add_argument(
        "--tier",
        type=normalize_choice,
        choices=("official", "community"),
        help="accept the source's approvals (official), or require your own (community)",
    )


def add_agent_options(parser: ArgumentParser) -> None:
    """Add `--model`, `--host` and `--kv` to `parser`."""
    for name, description in _AGENT_FIELDS.items():
        variable = f"EVOX_{name.upper()}"
        parser.add_argument(
            f"--{name}",
            default=os.environ.get(variable),
            help=f"{description} in use (default: ${variable})",
        )


def get_agent_fields(args: Namespace) -> dict[str, str]:
    """Return the options of `add_agent_options` that have a value in `args`."""
    return {name: getattr(args, name) for name in _AGENT_FIELDS if getattr(args, name)}


def is_interactive() -> bool:
    """Return whether both stdin and stdout are terminals."""
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def is_read_by_person(args: Namespace) -> bool:
    """Return whether the command's result goes, as text, to a terminal that is not an agent's."""
    if args.json or not sys.stdout.isatty():
        return False
    from evox_git.hosts.agent_shell import is_agent_shell

    return not is_agent_shell()


def print_status(message: str, end: str = "\n") -> None:
    """Print `message` on stderr, so that stdout contains only the command's result."""
    print(escape_control_characters(message), end=end, file=sys.stderr, flush=True)


def prompt_user(question: str) -> str | None:
    """Print `question` and return the answer, or None at the end of input."""
    print_status(question, end=" ")
    answer = sys.stdin.readline()
    return answer.strip() if answer else None


def confirm_action(question: str) -> bool:
    """Print `question` and return whether the answer is yes."""
    answer = prompt_user(f"{question} [y/N]")
    return answer is not None and answer.lower() in ("y", "yes")
