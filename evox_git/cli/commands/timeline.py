"""`evox timeline`: show recent activity."""

import re
from argparse import ArgumentParser, Namespace

from evox_git.api.timeline import DEFAULT_EVENT_COUNT, get_timeline
from evox_git.cli import options
from evox_git.cli.event_rows import format_event_row
from evox_git.cli.reply import Reply
from evox_git.cli.tables import format_single_line, format_table
from evox_git.journal.event_log import JournalEventKind
from evox_git.reports.timeline import DECISION_KIND


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--last",
        type=int,
        default=DEFAULT_EVENT_COUNT,
        metavar="N",
        help="the number of events to list (default: %(default)s)",
    )
    parser.add_argument("--days", type=int, metavar="N", help="only events of the last N days")
    parser.add_argument(
        "--kind",
        action="append",
        default=[],
        type=options.normalize_choice,
        choices=[*(kind.value for kind in JournalEventKind), DECISION_KIND],
        metavar="KIND",
        help="only events of this kind (repeatable): %(choices)s",
    )
    parser.add_argument("--gene", default="", metavar="ID", help="only events that name this gene")
    parser.add_argument(
        "--host", type=options.normalize_choice, help="only events of this agent host"
    )
    parser.add_argument(
        "--conversation", default="", metavar="ID", help="only events of this conversation"
    )
    parser.add_argument("--markdown", action="store_true", help="print a Markdown table")


def run_command(args: Namespace) -> Reply:
    result = get_timeline(
        last=args.last,
        kinds=args.kind,
        days=args.days,
        gene=args.gene,
        host=args.host,
        conversation=args.conversation,
    )
    rows = [format_event_row(event) for event in result["events"]]
    lines = _format_markdown_table(rows) if args.markdown else format_table(rows)
    if not lines:
        lines = ["No events match. `evox info` shows which hosts have called a hook."]
    return Reply(result, "\n".join(lines))


def _format_markdown_table(rows: list[list[str]]) -> list[str]:
    header = [["Time", "Host", "Event", "About"], ["---"] * 4]
    return [f"| {' | '.join(map(_escape_markdown, row))} |" for row in header + rows]


def _escape_markdown(cell: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$@#]", r"\\\g<0>", format_single_line(cell))
