"""`evox session`: open, close or audit a recorded task."""

from argparse import ArgumentParser, Namespace

from evox_git.api import sessions
from evox_git.cli import options
from evox_git.cli.reply import Reply
from evox_git.recall.rendering import render_results
from evox_git.store.sessions import SessionOutcome


def configure_parser(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)

    open_parser = actions.add_parser("open", help="recall genes for a task and record its start")
    open_parser.add_argument("task", type=options.read_text_argument, metavar="TASK")

    close_parser = actions.add_parser("close", help="record how a task ended")
    close_parser.add_argument("conclusion", type=options.read_text_argument, metavar="CONCLUSION")
    close_parser.add_argument(
        "--session", metavar="ID", help="the session to close, if several are open"
    )
    close_parser.add_argument(
        "--outcome",
        type=options.normalize_choice,
        choices=[outcome.value for outcome in SessionOutcome],
        default="done",
    )

    audit_parser = actions.add_parser("audit", help="list the sessions that are not paired")
    audit_parser.add_argument(
        "--close", action="store_true", help="close your open sessions as abandoned"
    )

    for action_parser in (open_parser, close_parser, audit_parser):
        options.add_pool_option(action_parser)


def run_command(args: Namespace) -> Reply:
    if args.action == "open":
        return _run_open(args)
    if args.action == "close":
        return _run_close(args)
    return _run_audit(args)


def _run_open(args: Namespace) -> Reply:
    result = sessions.open_session(args.task, pool=args.pool)
    lines = [
        f"Opened session {result['session'][:12]} in pool {result['pool']}.",
        render_results(result["results"]) if result["results"] else "No known fix fits.",
    ]
    return Reply(result, "\n".join(lines))


def _run_close(args: Namespace) -> Reply:
    result = sessions.close_session(
        args.conclusion, args.session, outcome=args.outcome, pool=args.pool
    )
    return Reply(result, f"Closed session {result['session'][:12]} in pool {result['pool']}.")


def _run_audit(args: Namespace) -> Reply:
    result = sessions.audit(close=args.close, pool=args.pool)
    lines = [f"Closed session {session_id[:12]} as abandoned." for session_id in result["closed"]]
    for row in result["unpaired"]:
        lines.append(f"{row['pool']}, {row['by']}, {row['at']}: {row['message']}")
    return Reply(result, "\n".join(lines) if lines else "Every session is paired.")
