"""`evox experiment`: measure the effect of a gene on an agent."""

import sys
from argparse import ArgumentParser, Namespace
from typing import NamedTuple

from evox_git.api.experiment import list_traps, run_experiment
from evox_git.cli import options
from evox_git.cli.reply import Reply, escape_control_characters, format_count
from evox_git.cli.tables import format_table
from evox_git.errors import GuardError, UsageError
from evox_git.trials.experiments.summary import (
    MEASURES,
    EstimateJson,
    ExperimentSummary,
    MeasureEstimates,
    list_result_groups,
)
from evox_git.trials.experiments.workflow import ExperimentResult


class _NumberFormat(NamedTuple):
    format_spec: str
    scale: int = 1
    unit: str = ""
    difference_unit: str = ""


_NUMBER_FORMATS = {
    "success": _NumberFormat(".0f", scale=100, unit="%", difference_unit=" pp"),
    "errors": _NumberFormat(".1f"),
    "tokens": _NumberFormat(",.0f"),
}


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "traps",
        nargs="*",
        metavar="TRAP",
        help="a bundled trap, a trap file or a directory (default: all bundled traps)",
    )
    parser.add_argument("--list", action="store_true", help="list the bundled traps")
    parser.add_argument(
        "--runner", metavar="COMMAND", help="pi, claude, codex (with any flags) or any command"
    )
    parser.add_argument(
        "--task", type=options.read_text_argument, help="for a directory: the task to run in it"
    )
    parser.add_argument(
        "--expect", metavar="TEXT", help="for a directory: text that the answer must contain"
    )
    parser.add_argument(
        "--confirm", metavar="COMMAND", help="for a directory: a command that must pass afterwards"
    )
    parser.add_argument("--gene", metavar="ID", help="inject this gene instead of the recalled one")
    parser.add_argument(
        "--two-round", action="store_true", help="distill the gene from a first round without one"
    )
    parser.add_argument(
        "--repeats", type=int, default=5, metavar="N", help="runs of each arm (default: 5)"
    )
    parser.add_argument(
        "--run-seconds",
        type=float,
        default=180,
        metavar="N",
        help="the timeout of one run (default: 180)",
    )
    parser.add_argument(
        "--minutes",
        type=float,
        default=120,
        metavar="N",
        help="the timeout of the whole experiment (default: 120)",
    )
    parser.add_argument(
        "--max-cost", type=float, metavar="DOLLARS", help="stop once the runner reports this cost"
    )
    parser.add_argument("--out", metavar="DIR", help="a new directory for the results and the plot")
    parser.add_argument("--dry-run", action="store_true", help="show the plan without running it")


def run_command(args: Namespace) -> Reply:
    if args.list:
        listing = list_traps()
        rows = [[trap["name"], trap["description"]] for trap in listing["traps"]]
        return Reply(listing, "\n".join(format_table(rows)))
    if args.runner is None:
        raise UsageError(
            "--runner is required, because an experiment makes paid model calls.",
            "Pass --runner pi, claude, codex or a command. Add --dry-run to see the plan first.",
        )
    result = run_experiment(
        args.traps,
        runner=args.runner,
        task=args.task,
        expect=args.expect,
        confirm=args.confirm,
        gene=args.gene,
        two_round=args.two_round,
        repeats=args.repeats,
        run_seconds=args.run_seconds,
        minutes=args.minutes,
        max_cost=args.max_cost,
        output_directory=args.out,
        dry_run=args.dry_run,
        on_progress=_print_progress,
    )
    if "stopped" not in result:  # A dry run.
        lines = _format_trap_notes(result)
        lines.append(f"This would make {format_count(result['planned_runs'], 'run')}.")
        return Reply(result, "\n".join(lines))
    error = None
    if stop_reason := result["stopped"]:
        cause = f"The experiment stopped early. {stop_reason['cause']}"
        error = GuardError(cause, stop_reason["next_step"])
    return Reply(result, _format_report(result), error=error)


def _print_progress(line: str) -> None:
    print(escape_control_characters(line), file=sys.stderr, flush=True)


def _format_report(result: ExperimentResult) -> str:
    lines = []
    if list_result_groups(result):
        lines += [*_format_estimate_table(result), ""]
    lines += _format_trap_notes(result)
    if failure_count := sum(run["failure"] is not None for run in result["runs"]):
        lines.append(
            f"{format_count(failure_count, 'run')} gave no answer. A timeout counts as a failed "
            "task; the others are excluded."
        )
    file_names = "results.json and plot.svg" if result["plot"] else "results.json"
    lines.append(f"Saved {file_names} in {result['folder']}")
    return "\n".join(lines)


def _format_trap_notes(result: ExperimentSummary) -> list[str]:
    lines = []
    for trap in result["traps"]:
        if gene := trap["gene"]:
            lines.append(f"{trap['name']}: {gene['summary']} (gene: {gene['source']})")
        lines += [f"{trap['name']}: {note}" for note in trap["notes"]]
    return lines


def _format_estimate_table(result: ExperimentResult) -> list[str]:
    rows = [["trap", "arm", "runs", *(f"{measure} [95% CI]" for measure in MEASURES)]]
    for name, group in list_result_groups(result):
        group_rows = [
            ["", arm, str(estimates["runs"]), *_format_cells(estimates, is_difference=False)]
            for arm, estimates in group["arms"].items()
        ]
        group_rows += [
            ["", contrast, "", *_format_cells(estimates, is_difference=True)]
            for contrast, estimates in group["differences"].items()
        ]
        group_rows[0][0] = name
        rows += group_rows
    return format_table(rows)


def _format_cells(estimates: MeasureEstimates, is_difference: bool) -> list[str]:
    return [
        _format_estimate(estimates[measure], _NUMBER_FORMATS[measure], is_difference)
        for measure in MEASURES
    ]


def _format_estimate(
    estimate: EstimateJson | None, number_format: _NumberFormat, is_difference: bool
) -> str:
    if estimate is None:
        return "not measured"
    sign = "+" if is_difference else ""
    unit = number_format.difference_unit if is_difference else number_format.unit

    def format_value(value: float | None) -> str:
        if value is None:
            return "?"
        return format(value * number_format.scale, f"{sign}z{number_format.format_spec}")

    interval = f"[{format_value(estimate['low'])}, {format_value(estimate['high'])}]"
    return f"{format_value(estimate['mean'])}{unit} {interval}"
