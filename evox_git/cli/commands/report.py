"""`evox report`: show whether recall helps."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from evox_git.api.report import DEFAULT_DAYS, export_counts, get_report
from evox_git.cli import options
from evox_git.cli.reply import Reply
from evox_git.cli.tables import format_single_line, format_table
from evox_git.errors import UsageError
from evox_git.reports.effect.wording import describe_sample, list_comparison_rows
from evox_git.reports.feedback import GeneFeedback, GeneReportRow
from evox_git.reports.labels import (
    ACTIVITY_LABELS,
    ATTENTION_LABELS,
    RECURRENCE_LABELS,
    format_percent,
)
from evox_git.reports.results import MemberActivity, Report, ReportScope

type Row = list[object]


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--days",
        type=int,
        default=DEFAULT_DAYS,
        metavar="N",
        help="report on the last N days (default: %(default)s)",
    )
    parser.add_argument(
        "--team", action="store_true", help="read the team's ledger instead of your journal"
    )
    output_options = parser.add_mutually_exclusive_group()
    output_options.add_argument(
        "--html", metavar="FILE", help="write a page with charts and a searchable list of genes"
    )
    output_options.add_argument(
        "--counts", metavar="FILE", help="write your holdout counts, without any text, to share"
    )
    parser.add_argument(
        "--add-counts",
        metavar="FILE",
        nargs="+",
        action="extend",
        default=[],
        help="include other people's --counts files in the effect",
    )
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    if args.counts is not None:
        if args.team or args.pool or args.add_counts:
            cause = "--counts writes your own counts, and excludes --team, --pool and --add-counts."
            raise UsageError(cause, "Run the two commands separately.")
        return Reply(export_counts(args.counts), f"Wrote {args.counts}")
    report = get_report(
        days=args.days, team=args.team, pool=args.pool, html=args.html, add_counts=args.add_counts
    )
    if args.html is not None:
        return Reply(report, f"Wrote {args.html}")
    lines = [f"{report['title']}, {report['from']} to {report['to']}"]
    lines += ["", "Effect of injected fixes (all time)"]
    if effect_rows := _build_effect_rows(report):
        lines += format_table(effect_rows, "  ")
    lines += [
        f"  {sentence}"
        for sentence in describe_sample(report["effect"], report["scope"] == ReportScope.TEAM)
    ]
    for title, rows in _iter_sections(report):
        lines += ["", title]
        lines += format_table(rows, "  ") if rows else ["  none"]
    return Reply(report, "\n".join(lines))


def _iter_sections(report: Report) -> Iterator[tuple[str, list[Row]]]:
    """Yield the title and the table rows of each section of `report`."""
    yield (
        "Needs attention",
        [
            [ATTENTION_LABELS[row["kind"]], row["count"], row["command"]]
            for row in report["attention"]
        ],
    )
    yield "Activity", [[ACTIVITY_LABELS[name], count] for name, count in report["activity"].items()]
    yield "Rates", _build_rate_rows(report)
    if report["recurrence"]:
        yield (
            "Most frequent errors",
            [[row["count"], format_single_line(row["summary"], 90)] for row in report["errors"]],
        )
        yield (
            "Errors that recurred despite a fix",
            [
                [row["id"], row["count"], format_single_line(row["summary"], 80)]
                for row in report["recurring"]
            ],
        )
    else:
        yield "Members", _build_member_rows(report["members"])
    yield (
        "Confirmed on several models or hosts (all time)",
        [_build_gene_row(g, ", ".join(g["models"] + g["hosts"])) for g in report["confirmed"]],
    )
    yield (
        "Most negated (all time)",
        [_build_gene_row(gene, _format_negations(gene)) for gene in report["negated"]],
    )


def _build_effect_rows(report: Report) -> list[Row]:
    rows: list[Row] = [
        [row.label, row.injected, row.withheld, row.difference, row.interval]
        for row in list_comparison_rows(report["effect"])
    ]
    return [["", "injected", "withheld", "difference", "95% interval"], *rows] if rows else []


def _build_rate_rows(report: Report) -> list[Row]:
    deliveries, feedback = report["backfill"], report["feedback"]
    rates = [
        (
            "Deliveries that received feedback",
            deliveries["rate"],
            deliveries["answered"],
            deliveries["delivered"],
        ),
        ("Feedback that was a hit", feedback["rate"], feedback["hits"], feedback["given"]),
    ]
    if recurrence := report["recurrence"]:
        for key, label in RECURRENCE_LABELS.items():
            group = recurrence[key]
            rates.append(
                (f"Error {label.lower()}", group["rate"], group["recurred"], group["cases"])
            )
    return [
        [label, f"{format_percent(rate):>4} ({count:,} of {total:,})"]
        for label, rate, count, total in rates
    ]


def _build_member_rows(members: list[MemberActivity]) -> list[Row]:
    if not members:
        return []
    header: Row = list(members[0])
    return [header, *(list(member.values()) for member in members)]


def _build_gene_row(gene: GeneReportRow, details: str) -> Row:
    return [gene["id"][:12], format_single_line(gene["summary"], 60), details]


def _format_negations(gene: GeneFeedback) -> str:
    causes = ", ".join(f"{count} {cause}" for cause, count in gene["causes"].items())
    return f"{gene['negations']} of {gene['negations'] + gene['hits']} ({causes})"
