"""`evox join`: use a team's pool and request membership."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial

from evox_git.api.joining import JoinResult, join
from evox_git.cli import options
from evox_git.cli.reply import Reply
from evox_git.errors import StorageError


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", nargs="?", metavar="URL", help="default: the clone in the current directory"
    )
    membership = parser.add_mutually_exclusive_group()
    membership.add_argument("--name", help="your member name (default: git's user.name)")
    membership.add_argument(
        "--no-request", action="store_true", help="use the pool without requesting membership"
    )
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask for confirmation")


def run_command(args: Namespace) -> Reply:
    run_join = partial(join, args.source, name=args.name, request=not args.no_request)
    result = run_join(write=args.yes)
    if not args.yes:
        plan = "\n".join(_format_plan(result))
        if args.json or not options.is_interactive():
            return Reply(result, f"{plan}\n\nNothing was changed. Repeat with --yes to join.")
        options.print_status(plan)
        if not options.confirm_action("\nJoin?"):
            return Reply(result, "Nothing was changed.")
        result = run_join(write=True, pool_id=result["pool"])

    error = None
    if result["push_error"]:
        error = StorageError(
            f"The join request could not be pushed: {result['push_error']}",
            "Repeat the command once you can push a branch, or have a maintainer run "
            "`evox member add NAME KEY` with the key from `evox whoami`.",
        )
    return Reply(result, "\n".join(_format_outcome(result)), error=error)


def _format_pool(result: JoinResult) -> Iterator[str]:
    yield f"Pool {result['name']} at {result['source']}"
    yield f"  id:          {result['pool']}"
    yield f"  maintainers: {', '.join(result['maintainers'])}"


def _format_plan(result: JoinResult) -> Iterator[str]:
    yield from _format_pool(result)
    yield "\nJoining will:"
    yield "  - let hooks inject the fixes that the pool approves (the official tier)"
    yield "  - pull your pools in the background, at most hourly"
    if result["branch"]:
        yield f"  - push a request to enrol {result['member']} on the branch {result['branch']}"
    changed_hosts = [report for report in result["hosts"]["installed"] if report["changes"]]
    for report in changed_hosts:
        yield f"  - install evox in {report['host']}, as shown below"
    for report in changed_hosts:
        for change in report["changes"]:
            yield f"\n{change['action']} {change['path']}\n{change['diff']}"
    yield from _format_host_problems(result)


def _format_outcome(result: JoinResult) -> Iterator[str]:
    yield from _format_pool(result)
    yield "\nHooks now inject its approved fixes, and pull it in the background."
    for report in result["hosts"]["installed"]:
        if report["changes"]:
            paths = ", ".join(change["path"] for change in report["changes"])
            yield f"Installed evox in {report['host']} ({paths}). {report['next_step']}".rstrip()
    yield from _format_host_problems(result)
    if result["role"]:
        yield f"You are already the member {result['member']}."
    elif result["branch"]:
        accept_command = shlex.join(["evox", "member", "accept", result["member"] or ""])
        yield f"Pushed your request on {result['branch']}, with the key {result['fingerprint']}."
        yield f"You can share fixes after a maintainer has run: {accept_command}"


def _format_host_problems(result: JoinResult) -> Iterator[str]:
    hosts = result["hosts"]
    for failure in hosts["failed"]:
        yield f"Cannot install evox in {failure['host']}: {failure['error']}"
    if not hosts["installed"] and not hosts["failed"]:
        yield "No agent host was found. `evox install --help` lists the supported ones."
