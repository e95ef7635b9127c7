"""`evox check`: run the content gates on files."""

from argparse import ArgumentParser, Namespace

from evox_git.api.check import check
from evox_git.cli import options
from evox_git.cli.reply import Reply, format_count, format_findings
from evox_git.errors import GuardError


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="files or directories to check, signed or not"
    )
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    result = check(args.files, pool=args.pool)
    findings = result["findings"]
    if not findings:
        return Reply(result, f"{format_count(result['checked'], 'file')} passed the gates.")
    error = GuardError(
        f"The check reported {format_count(len(findings), 'finding')}.",
        "Fix each finding, then run `evox check` again.",
    )
    return Reply(result, "\n".join(format_findings(findings)), error=error)
