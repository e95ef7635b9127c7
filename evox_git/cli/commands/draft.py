"""`evox draft`: create a draft file from error output."""

from argparse import ArgumentParser, Namespace

from evox_git.api.drafts import draft
from evox_git.cli import options
from evox_git.cli.reply import Reply


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--error", type=options.read_text_argument, required=True, help="the error output"
    )
    parser.add_argument("--tool", help="the program that failed")
    parser.add_argument("--context", type=options.read_text_argument, help="the task that failed")
    parser.add_argument(
        "--out", metavar="FILE", help="the output file (default: a new one in this directory)"
    )


def run_command(args: Namespace) -> Reply:
    result = draft(args.error, args.out, tool=args.tool, context=args.context)
    path = result["path"]
    return Reply(result, f'Wrote {path}\nReplace each <fill in: ...>, then: evox deposit "{path}"')
