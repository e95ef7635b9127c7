"""`evox hit`: record that the fix of a gene helped."""

from argparse import ArgumentParser, Namespace

from evox_git.api.decisions import hit
from evox_git.cli import options
from evox_git.cli.reply import Reply


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")
    parser.add_argument("--note", type=options.read_text_argument, help="the outcome, in one line")
    options.add_agent_options(parser)
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    result = hit(args.id, note=args.note, pool=args.pool, **options.get_agent_fields(args))
    return Reply(result, f"Recorded a hit on {result['id'][:12]} in pool {result['pool']}.")
