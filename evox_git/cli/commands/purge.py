"""`evox purge`: remove a record permanently."""

from argparse import ArgumentParser, Namespace

from evox_git.api.rulings import purge
from evox_git.cli import options
from evox_git.cli.reply import Reply


def configure_parser(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Purge text that must be deleted, such as a secret. "
        "To withdraw an incorrect fix, use `evox quarantine`."
    )
    parser.add_argument("record", metavar="ID|FILE")
    parser.add_argument(
        "--reason",
        type=options.read_text_argument,
        default="",
        help="the reason to store in the ruling",
    )
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    result = purge(args.record, args.reason, pool=args.pool)
    text = f"Purged {result['id'][:12]} from pool {result['pool']}.\n{result['notice']}"
    return Reply(result, text)
