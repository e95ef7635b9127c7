"""`evox merge`: replace genes that describe one pitfall with a single gene."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from evox_git.api.merge import merge_duplicate_genes
from evox_git.cli import options
from evox_git.cli.gene_options import should_approve
from evox_git.cli.reply import Reply
from evox_git.pool.fold import GeneState


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the gene whose text and scope are kept")
    parser.add_argument("others", nargs="+", metavar="ID", help="their errors become variants")
    parser.add_argument(
        "--auto-approve",
        action=BooleanOptionalAction,
        help="approve the merged gene immediately (default: only in a terminal)",
    )
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    result = merge_duplicate_genes(
        [args.id, *args.others], approve=should_approve(args), pool=args.pool
    )
    short_id = result["id"][:12]
    merged_ids = ", ".join(gene_id[:12] for gene_id in result["supersedes"])
    lines = [f"Merged {merged_ids} as {short_id} ({result['state']}) in pool {result['pool']}."]
    if result["state"] == GeneState.PENDING:
        lines.append(f"  To replace them with it: evox approve {short_id}")
    return Reply(result, "\n".join(lines))
