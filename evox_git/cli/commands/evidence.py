"""`evox evidence`: show the local journal's evidence for a gene."""

from argparse import ArgumentParser, Namespace

from evox_git.api.evidence import get_evidence
from evox_git.cli import options
from evox_git.cli.event_rows import format_event_row
from evox_git.cli.reply import Reply
from evox_git.cli.tables import format_single_line, format_table


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the gene's id, or a prefix of it")
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    result = get_evidence(args.id, pool=args.pool)
    counts = [f"{count:,} {weight}" for weight, count in result["counts"].items() if count]
    details = ", ".join(counts) if counts else "no related journal events"
    rows = [[event["weight"], *format_event_row(event)] for event in result["events"]]
    lines = [
        f"{result['id'][:12]}  {format_single_line(result['summary'])} ({result['state']})",
        f"Evidence: {result['level']} ({details})",
        *format_table(rows, "  "),
    ]
    return Reply(result, "\n".join(lines))
