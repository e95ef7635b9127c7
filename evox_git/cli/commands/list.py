"""`evox list`: list genes."""

import sys
from argparse import ArgumentParser, Namespace

from evox_git.api.genes import list_genes
from evox_git.cli import options
from evox_git.cli.reply import Reply
from evox_git.cli.terminal import STYLES_BY_STATE, Style, TerminalFormatter
from evox_git.pool.fold import GeneState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.index.gene_results import GeneRow

_MIN_SUMMARY_WIDTH = 30


def configure_parser(parser: ArgumentParser) -> None:
    states = [state.value for state in GeneState]
    parser.add_argument("--state", type=options.normalize_choice, choices=states)
    parser.add_argument("--tool")
    parser.add_argument("--scene")
    parser.add_argument(
        "--search",
        type=options.read_log_argument,
        metavar="TEXT",
        help="only genes that contain every word of TEXT",
    )
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    result = list_genes(
        state=args.state, tool=args.tool, scene=args.scene, search=args.search, pool=args.pool
    )
    genes = result["genes"]
    if not genes and any((args.state, args.tool, args.scene, args.search)):
        return Reply(result, "No genes match the filters.")
    if not genes:
        return Reply(result, "No genes. Add some with `evox deposit` or `evox starter`.")
    if options.is_read_by_person(args):
        return Reply(result, _format_table(genes), is_escaped=True)
    pool_width = max(len(gene["pool"]) for gene in genes)
    lines = []
    for gene in genes:
        summary = " ".join(gene["summary"].split())
        lines.append(
            f"{gene['id'][:12]}  {gene['state']:<11}  {gene['pool']:<{pool_width}}  {summary}"
        )
    return Reply(result, "\n".join(lines))


def _format_table(genes: list[GeneRow]) -> str:
    from evox_git.cli.tables import format_single_line  # imports `datetime`

    formatter = TerminalFormatter(sys.stdout)
    pool_width = max(len("POOL"), *(len(gene["pool"]) for gene in genes))
    header = f"{'ID':<12}  {'STATE':<11}  {'CREATED':<10}  HITS  {'POOL':<{pool_width}}  "
    summary_width = max(formatter.width - len(header), _MIN_SUMMARY_WIDTH)
    lines = [formatter.apply_style(f"{header}SUMMARY", Style.BOLD)]
    for gene in genes:
        state = formatter.apply_style(f"{gene['state']:<11}", STYLES_BY_STATE[gene["state"]])
        date = (gene["created"] or "")[:10]
        summary = format_single_line(gene["summary"], summary_width)
        details = f"{date:<10}  {gene['hits']:>4}  {gene['pool']:<{pool_width}}  {summary}"
        lines.append(f"{gene['id'][:12]}  {state}  {formatter.apply_style(details)}")
    return "\n".join(lines)
