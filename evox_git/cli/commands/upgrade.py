"""`evox upgrade`: update a pool's generated files."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from textwrap import indent

from evox_git.api.upgrade import UpgradeResult, upgrade
from evox_git.cli import options
from evox_git.cli.reply import Reply
from evox_git.cli.template_options import add_template_options


def configure_parser(parser: ArgumentParser) -> None:
    add_template_options(parser)
    parser.add_argument("--dry-run", action="store_true", help="list the changes, but make none")
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    result = upgrade(
        source=args.source,
        forges=args.forge,
        workflows=args.workflow,
        dry_run=args.dry_run,
        pool=args.pool,
    )
    return Reply(result, "\n".join(_format_result(result)))


def _format_result(result: UpgradeResult) -> Iterator[str]:
    if not result["changed"] and not result["removed"]:
        yield f"Pool {result['pool']} is up to date with evox {result['version']}."
        return
    yield from (f"update {path}" for path in result["changed"])
    yield from (f"remove {path}" for path in result["removed"])
    for path, diff in result["conflicts"].items():
        yield f"\nKept your edits in {path}. Apply these changes manually if you need them:"
        yield indent(diff, "    ")
    yield f"\nThe checks install evox from {result['source'] or 'the wheel in checker/'}."
    if commit := result["commit"]:
        yield f"Review the commit with `git show {commit[:12]}`, and merge it like any change."
    else:
        yield "Nothing was written. Repeat without --dry-run to commit these changes."
