"""`evox install`: add evox's hooks and MCP server to an agent host."""

from argparse import ArgumentParser, Namespace

from evox_git.api.install import install
from evox_git.cli import options
from evox_git.cli.reply import Reply, format_count
from evox_git.hosts.registry import AGENTS_MD, INSTALL_TARGETS
from evox_git.installer.installation import ChangeReport


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "host",
        metavar="HOST",
        type=options.normalize_choice,
        choices=INSTALL_TARGETS,
        help=", ".join(INSTALL_TARGETS),
    )
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--user", action="store_true", help="for all your projects (the default)")
    scope.add_argument(
        "--project",
        nargs="?",
        const=".",
        metavar="DIR",
        help="for one repository, in files that can be committed (the default for agents-md)",
    )
    scope.add_argument("--file", help="for agents-md: an instruction file other than AGENTS.md")
    parser.add_argument(
        "-y", "--yes", action="store_true", help="write the changes instead of only printing them"
    )


def run_command(args: Namespace) -> Reply:
    report = install(args.host, get_project(args), args.file, write=args.yes)
    return Reply(report, format_report(report, "already installed", report["next_step"]))


def get_project(args: Namespace) -> str | None:
    """Return the project directory that `args` select, or None for the user scope."""
    if args.project:
        return str(args.project)
    if args.host == AGENTS_MD and not args.user:
        return "."
    return None


def format_report(report: ChangeReport, unchanged_state: str, next_step: str = "") -> str:
    """Format the diffs in `report`, or `unchanged_state` if it has none, and then `next_step`."""
    changes = report["changes"]
    if not changes:
        return (
            f"Nothing to change: evox is {unchanged_state} for {report['host']} "
            f"in the {report['scope']} scope."
        )
    lines = [f"{change['action']} {change['path']}\n{change['diff']}\n" for change in changes]
    if report["written"]:
        lines.append(f"Changed {format_count(len(changes), 'file')}. {next_step}".rstrip())
    else:
        lines.append("Nothing was written. Repeat with --yes to make these changes.")
    return "\n".join(lines)
