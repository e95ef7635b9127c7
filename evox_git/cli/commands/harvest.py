"""`evox harvest`: create drafts from unfixed and recurring errors."""

import shlex
from argparse import ArgumentParser, Namespace

from evox_git.api.harvest import DEFAULT_ERROR_COUNT, draft_gene, harvest_errors, mark_errors
from evox_git.cli.reply import Reply, format_count
from evox_git.cli.tables import format_local_time, format_single_line
from evox_git.reports.error_groups import Mark
from evox_git.reports.harvest import HarvestedError


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="transcript files or directories (default: the journal and all hosts' transcripts)",
    )
    parser.add_argument(
        "--days", type=int, metavar="N", help="read the last N days (default: 30, or all of PATH)"
    )
    parser.add_argument(
        "--last",
        type=int,
        default=DEFAULT_ERROR_COUNT,
        metavar="N",
        help="the number of errors to list (default: %(default)s)",
    )
    parser.add_argument(
        "--all", action="store_true", help="include marked, trivial and covered errors"
    )
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--draft", metavar="ID", help="write a draft gene to the current directory")
    action.add_argument(
        "--done", action="append", metavar="ID", help="hide the error until it occurs again"
    )
    action.add_argument(
        "--dismiss", action="append", metavar="ID", help="hide the error permanently"
    )
    action.add_argument("--reopen", action="append", metavar="ID", help="undo --done or --dismiss")


def run_command(args: Namespace) -> Reply:
    if args.draft is not None:
        return _run_draft(args)
    if args.done:
        return _run_mark(args, args.done, Mark.DONE)
    if args.dismiss:
        return _run_mark(args, args.dismiss, Mark.DISMISSED)
    if args.reopen:
        return _run_mark(args, args.reopen, Mark.OPEN)
    return _run_list(args)


def _run_draft(args: Namespace) -> Reply:
    result = draft_gene(args.draft, args.paths, days=args.days)
    command = shlex.join(["evox", "deposit", result["path"]])
    return Reply(result, f"Wrote {result['path']}\nReplace each <fill in: ...>, then: {command}")


def _run_mark(args: Namespace, prefixes: list[str], mark: Mark) -> Reply:
    result = mark_errors(dict.fromkeys(prefixes, mark), args.paths, days=args.days)
    return Reply(result, "\n".join(f"{error_id} is {mark}." for error_id in result["marked"]))


def _run_list(args: Namespace) -> Reply:
    result = harvest_errors(args.paths, days=args.days, last=args.last, include_all=args.all)
    sources = format_count(result["transcripts"], "transcript")
    if not args.paths:
        sources = f"the journal and {sources}"
    if not result["errors"]:
        return Reply(result, f"No error in {sources} needs a gene.")

    lines = [line for error in result["errors"] for line in _format_error(error)]
    lines.append(f"Read {sources}.")
    if result["more"]:
        lines[-1] += " Increase --last to list more errors."
    command = ["evox", "harvest", *args.paths]
    if args.days:
        command.append(f"--days={args.days}")
    lines.append(f"Next: {shlex.join(command)} --draft ID | --done ID | --dismiss ID")
    return Reply(result, "\n".join(lines))


def _format_error(error: HarvestedError) -> list[str]:
    occurrences = (
        f"{format_count(error['count'], 'time')} in "
        f"{format_count(error['conversations'], 'conversation')}"
    )
    if error["hosts"]:
        occurrences += f" ({', '.join(error['hosts'])})"
    details = {
        "seen": f"{occurrences}, last {format_local_time(error['last'])}",
        "failed": error["command"],
        "worked": error["worked"],
        "gene": error["gene"][:12] if error["gene"] else "",
    }
    return [
        f"{error['id']}  {error['status']}  {format_single_line(error['summary'])}",
        *(f"  {name:<8}{format_single_line(text, 160)}" for name, text in details.items() if text),
        "",
    ]
