"""`evox waive`: exempt a text from one gate rule."""

from argparse import ArgumentParser, Namespace

from evox_git.api.rulings import waive
from evox_git.cli import options
from evox_git.cli.reply import Reply


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "gene", metavar="ID|FILE|DIGEST", help="the gene; a rejected deposit prints its digest"
    )
    parser.add_argument("rule", metavar="RULE", help="the rule id in the finding")
    parser.add_argument(
        "--reason",
        type=options.read_text_argument,
        required=True,
        help="why the finding is a false positive",
    )
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    result = waive(args.gene, args.rule, args.reason, pool=args.pool)
    text = (
        f"Waived rule {result['rule']} for text {result['digest'][:12]} in pool {result['pool']}."
    )
    return Reply(result, text)
