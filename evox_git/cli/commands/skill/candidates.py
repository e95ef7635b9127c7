"""Subcommands that list, decide on and verify candidates."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from evox_git.cli import options
from evox_git.cli.commands.skill.formatting import (
    format_candidates,
    format_rows,
    list_install_hints,
)
from evox_git.cli.commands.skill.subcommands import Subcommands
from evox_git.cli.reply import Reply, format_count, format_findings
from evox_git.errors import TrustError

if TYPE_CHECKING:
    from evox_git.skills.catalog.verification import PoolFinding
    from evox_git.skills.editing.results import DecisionResult


def add_subcommands(commands: Subcommands) -> None:
    parser = commands.add_command(
        "candidates", _run_candidates, "List open candidates.", "NAME", is_subject_optional=True
    )
    parser.add_argument("--all", action="store_true", help="include closed candidates")

    commands.add_command(
        "allow", _run_allow, "Permit trials of a candidate that needs review.", "ID"
    )
    commands.add_command("promote", _run_promote, "Apply a candidate to its skill.", "ID")

    parser = commands.add_command("reject", _run_reject, "Reject a candidate.", "ID")
    parser.add_argument("--reason", type=options.read_text_argument)

    parser = commands.add_command(
        "rollback", _run_rollback, "Undo a promotion, or a skill's latest change.", "ID|NAME"
    )
    parser.add_argument("--reason", type=options.read_text_argument)

    parser = commands.add_command("retire", _run_retire, "Withdraw a lesson permanently.", "ID")
    parser.add_argument(
        "--reason",
        type=options.normalize_choice,
        required=True,
        help="stale, superseded, ineffective, wrong or unreferenced",
    )
    parser.add_argument("--detail", type=options.read_text_argument, default="", metavar="TEXT")

    commands.add_command(
        "verify",
        _run_verify,
        "Check seals, verdicts and lessons.",
        "NAME",
        is_subject_optional=True,
    )
    commands.add_command(
        "metrics", _run_metrics, "Show trial statistics.", "NAME", is_subject_optional=True
    )


def _run_candidates(args: Namespace) -> Reply:
    from evox_git.api.skills.listing import list_candidates

    result = list_candidates(args.subject, include_closed=args.all, pool=args.pool)
    return Reply(result, format_candidates(result["candidates"], "No candidates."))


def _run_allow(args: Namespace) -> Reply:
    from evox_git.api.skills.candidates import allow_candidate

    return _build_reply(allow_candidate(args.subject, pool=args.pool))


def _run_promote(args: Namespace) -> Reply:
    from evox_git.api.skills.candidates import promote_candidate

    result = promote_candidate(args.subject, pool=args.pool)
    adds_text = result["state"] == "promoted" and result["kind"] != "disabling"
    return _build_reply(result, list_install_hints(result) if adds_text else ())


def _run_reject(args: Namespace) -> Reply:
    from evox_git.api.skills.candidates import reject_candidate

    return _build_reply(reject_candidate(args.subject, args.reason, pool=args.pool))


def _run_rollback(args: Namespace) -> Reply:
    from evox_git.api.skills.candidates import roll_back_candidate

    return _build_reply(roll_back_candidate(args.subject, args.reason, pool=args.pool))


def _run_retire(args: Namespace) -> Reply:
    from evox_git.api.skills.candidates import retire_lesson

    return _build_reply(retire_lesson(args.subject, args.reason, args.detail, pool=args.pool))


def _build_reply(result: DecisionResult, hints: Sequence[str] = ()) -> Reply:
    summary = (
        f"The {result['kind']} {result['candidate'][:12]} of {result['name']} is now "
        f"{result['state']} in pool {result['pool']}."
    )
    return Reply(result, "\n".join([summary, *hints]))


def _run_verify(args: Namespace) -> Reply:
    from evox_git.api.skills.reports import verify_skills

    result = verify_skills(args.subject, pool=args.pool)
    findings: list[PoolFinding] = [
        {**finding, "path": f"{finding['pool']}:{finding['path']}"}
        for finding in result["findings"]
    ]
    lines = format_findings(findings)
    if not result["ok"]:
        error = TrustError("Skill verification failed.", "Each finding describes its fix.")
        return Reply(result, "\n".join(lines), error=error)
    skill_count = format_count(result["skills"], "skill")
    lesson_count = format_count(result["lessons"], "lesson")
    lines.append(f"Verified {skill_count} and {lesson_count}.")
    return Reply(result, "\n".join(lines))


def _run_metrics(args: Namespace) -> Reply:
    from evox_git.api.skills.reports import get_metrics

    result = get_metrics(args.subject, pool=args.pool)
    verdicts = _format_counts(result["verdicts"])
    recurrence_rate = _format_rate(result["recurrence_rate"])
    rows = [
        ["Candidates", _format_counts(result["candidates"])],
        ["Trials", f"{verdicts}, {result['unfinished_trials']} unfinished"],
        ["Acceptance", _format_rate(result["acceptance_rate"])],
        ["Recurrence", f"{recurrence_rate} ({result['recurred']} of {result['lessons']})"],
        ["Regressions", str(result["regressions"])],
        ["Failed runs", f"{_format_counts(result['failed_runs'])} (of {result['runs']})"],
        ["Unreadable records", str(result["unreadable"])],
    ]
    return Reply(result, format_rows(rows))


def _format_counts(counts: Mapping[str, object]) -> str:
    return ", ".join(f"{count} {label}" for label, count in counts.items()) or "none"


def _format_rate(rate: float | None) -> str:
    return "no data" if rate is None else f"{rate:.0%}"
