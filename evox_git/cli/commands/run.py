"""`evox run`: run a command, and print the known fix if it fails.

`main` calls `run_and_recall` directly, so the command's own options are never parsed. Recall is
imported only after a failure, to keep a successful run fast.
"""

import os
import shlex
import sys

from evox_git.cli.capture.execution import run_with_capture
from evox_git.cli.capture.process import is_cancelled, reproduce_status
from evox_git.errors import UsageError
from evox_git.files import decode_user_text
from evox_git.hooks.command_runs import track_command_run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from typing import NoReturn


def configure_parser(parser: ArgumentParser) -> None:
    parser.usage = "evox run -- COMMAND [ARGUMENT ...]"
    parser.epilog = "The output and the exit status are the command's. evox writes to stderr only."
    parser.add_argument("command", nargs="*", metavar="COMMAND", help="a program and its arguments")


def run_command(args: Namespace) -> NoReturn:
    raise UsageError(
        "`evox run` needs a command, and takes no options before it.",
        "Put the command after `--`, as in `evox run -- make test`.",
    )


def run_and_recall(command: list[str]) -> int:
    """Run `command`, print what evox knows about its result, and return its exit status."""
    status, output = run_with_capture(command)
    if not is_cancelled(status):
        try:
            _print_advice(command, status, decode_user_text(output, errors="replace"))
        except Exception as error:  # no error of evox may replace the command's exit status
            print(f"evox: {error}", file=sys.stderr)
    return reproduce_status(status)


def _print_advice(command: list[str], status: int, output: str) -> None:
    output = output.replace("\r\n", "\n")
    genes = []
    if status and output.strip():
        from evox_git.api.recall import recall

        genes = recall(error=output)["results"]
    deposit_arguments = track_command_run(
        shlex.join(command), output, status, os.getcwd(), has_known_fix=bool(genes)
    )
    if not genes and not deposit_arguments:
        return
    from evox_git.cli.terminal import Style, TerminalFormatter

    formatter = TerminalFormatter(sys.stderr)
    if deposit_arguments:
        heading = "evox: the earlier failure is fixed. To save the fix, edit and run:"
        body = formatter.apply_style(f"  evox {shlex.join(deposit_arguments)}")
    else:
        heading = "evox: a known fix may apply."
        body = formatter.format_recalled_genes(genes)
    print(f"\n{formatter.apply_style(heading, Style.YELLOW)}\n{body}", file=sys.stderr, flush=True)
