"""`evox pre-commit`: check the staged changes or the commit message."""

import os
from argparse import ArgumentParser, Namespace

from evox_git.api.pre_commit import check_message, check_staged
from evox_git.cli.reply import Reply, format_findings
from evox_git.errors import GuardError, UsageError
from evox_git.verification.pre_commit import CHECKS


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "check",
        nargs="?",
        default="all",
        choices=(*CHECKS, "all", "message"),
        help="the check to run (default: all); `message` checks the commit message in FILE",
    )
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="also check the work tree content of these files"
    )


def run_command(args: Namespace) -> Reply:
    # Pydantic's plugin discovery reads the metadata of every installed package, which is slow.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    if args.check == "message":
        if len(args.files) != 1:
            raise UsageError(
                f"The `message` check takes one FILE, but got {len(args.files)}.",
                "Pass the path that git gives to the commit-msg hook.",
            )
        result = check_message(args.files[0])
    else:
        result = check_staged(CHECKS if args.check == "all" else [args.check], args.files)

    text = "\n".join(format_findings(result["findings"]))
    if result["ok"]:
        return Reply(result, text)
    error = GuardError(
        "The commit failed its checks.", "Fix each finding and stage the files again."
    )
    return Reply(result, text, error=error)
