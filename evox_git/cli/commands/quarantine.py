"""`evox quarantine`: withdraw genes from recall."""

from argparse import ArgumentParser, Namespace

from evox_git.api.decisions import quarantine
from evox_git.cli import options
from evox_git.cli.reply import Reply


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID")
    parser.add_argument(
        "--reason", type=options.read_text_argument, required=True, help="what is wrong with it"
    )
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    result = quarantine(args.ids, args.reason, pool=args.pool)
    lines = [f"Quarantined {gene['id'][:12]} in pool {gene['pool']}." for gene in result["genes"]]
    return Reply(result, "\n".join(lines))
