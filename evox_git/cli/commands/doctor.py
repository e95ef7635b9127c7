"""`evox doctor`: diagnose the installation."""

from argparse import ArgumentParser, Namespace

from evox_git.api.doctor import doctor
from evox_git.cli.reply import Reply, format_count
from evox_git.doctor.checks import DiagnosticJson
from evox_git.pool.findings import FindingLevel

_COLUMN_WIDTH = 9


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="also exit with 1 for a warning")


def run_command(args: Namespace) -> Reply:
    result = doctor()
    lines = []
    for check_name, status in result["checks"].items():
        diagnostics = [item for item in result["faults"] if item["check"] == check_name]
        if diagnostics:
            lines += [_format_diagnostic(diagnostic) for diagnostic in diagnostics]
        else:
            lines.append(status.ljust(_COLUMN_WIDTH) + check_name)
    levels = [diagnostic["level"] for diagnostic in result["faults"]]
    counts = [format_count(levels.count(level), level) for level in FindingLevel]
    lines.append(f"\n{', '.join(counts)}.")
    has_failed = bool(result["faults"]) if args.strict else not result["ok"]
    return Reply(result, "\n".join(lines), exit_code=1 if has_failed else 0)


def _format_diagnostic(diagnostic: DiagnosticJson) -> str:
    prefix = diagnostic["level"].ljust(_COLUMN_WIDTH) + diagnostic["check"].ljust(_COLUMN_WIDTH)
    text = f"{diagnostic['message']}\nfix: {diagnostic['mend']}"
    return prefix + text.replace("\n", "\n" + " " * len(prefix))
