"""Subcommands that list, show and install skills, and report their usage."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from evox_git.cli import options
from evox_git.cli.commands.skill.candidate_details import format_candidate_details
from evox_git.cli.commands.skill.formatting import format_candidates, format_rows
from evox_git.cli.commands.skill.subcommands import Subcommands
from evox_git.cli.reply import Reply, format_count
from evox_git.cli.tables import format_single_line

if TYPE_CHECKING:
    from evox_git.skills.catalog.details import SkillDetails
    from evox_git.skills.catalog.usage_reports import InactivityReport

_MAX_TEXT_WIDTH = 70


def add_subcommands(commands: Subcommands) -> None:
    parser = commands.add_command("list", _run_list, "List skills.")
    parser.add_argument("--all", action="store_true", help="include disabled skills")

    commands.add_command(
        "show", _run_show, "Show a skill as it is installed, or a candidate.", "NAME|ID"
    )

    parser = commands.add_command(
        "sync", _run_sync, "Install trusted pools' skills for your agents.", has_pool_option=False
    )
    parser.add_argument(
        "--host",
        action="append",
        type=options.normalize_choice,
        help="install for this host (default: all)",
    )
    parser.add_argument(
        "--project", nargs="?", const=".", metavar="DIR", help="install in a project directory"
    )
    parser.add_argument("--to", action="append", metavar="DIR", help="install in any directory")
    parser.add_argument("--dry-run", action="store_true", help="report changes without writing")

    commands.add_command("stats", _run_stats, "Show how often each skill is used.")

    parser = commands.add_command("inactive", _run_inactive, "List unused skills.")
    parser.add_argument("--days", type=int, default=30, help="minimum idle days (default: 30)")

    parser = commands.add_command(
        "reminder",
        _run_reminder,
        "Configure the weekly reminder of unused skills.",
        has_pool_option=False,
    )
    _add_action_argument(parser, "check")

    parser = commands.add_command(
        "review",
        _run_review,
        "Configure the skill review after every tenth turn.",
        has_pool_option=False,
    )
    _add_action_argument(parser, "now")

    parser = commands.add_command(
        "suspicions",
        _run_suspicions,
        "List indications that a skill was insufficient.",
        has_pool_option=False,
    )
    parser.add_argument("--all", action="store_true", help="include confirmed suspicions")


def _add_action_argument(parser: ArgumentParser, extra_action: str) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        default="status",
        type=options.normalize_choice,
        choices=("on", "off", "status", extra_action),
    )


def _run_list(args: Namespace) -> Reply:
    from evox_git.api.skills.listing import list_skills

    result = list_skills(include_disabled=args.all, pool=args.pool)
    rows = [
        [
            skill["name"],
            skill["state"],
            skill["pool"],
            format_count(skill["lessons"], "lesson"),
            format_single_line(skill["description"], _MAX_TEXT_WIDTH),
        ]
        for skill in result["skills"]
    ]
    text = format_rows(rows, "No skills. Add one with `evox skill create` or `evox skill add`.")
    if result["hidden"]:
        text += f"\n{result['hidden']} disabled; --all lists them."
    return Reply(result, text)


def _run_show(args: Namespace) -> Reply:
    from evox_git.api.skills.reports import get_details

    result = get_details(args.subject, pool=args.pool)
    sections = format_candidate_details(result) if "kind" in result else _format_skill(result)
    return Reply(result, "\n\n".join(section for section in sections if section))


def _format_skill(skill: SkillDetails) -> list[str]:
    header = (
        f"{skill['name']}: {skill['state']} in pool {skill['pool']}\n"
        f"Files: {', '.join(skill['files'])}"
    )
    if skill.get("source"):
        header += f"\nSource: {skill['source']} {skill['revision'][:12]}".rstrip()
    lessons = [f"Lesson {lesson['id'][:12]}:\n{lesson['text']}" for lesson in skill["lessons"]]
    return [header, skill["content"].rstrip(), *lessons, format_candidates(skill["candidates"])]


def _run_sync(args: Namespace) -> Reply:
    from evox_git.api.skills.sync import sync_skills

    result = sync_skills(
        hosts=args.host or (), project=args.project, directories=args.to or (), dry_run=args.dry_run
    )
    changes = {
        "installed": result["installed"],
        "updated": result["updated"],
        "removed": result["removed"],
    }
    lines = [f"{label} {skill['path']}" for label, skills in changes.items() for skill in skills]
    counts = [f"{len(skills):,} {label}" for label, skills in changes.items()]
    summary = f"{', '.join(counts)}, {len(result['unchanged']):,} unchanged."
    if args.dry_run:
        summary += " Nothing was written."
    return Reply(result, "\n".join([*lines, summary]))


def _run_stats(args: Namespace) -> Reply:
    from evox_git.api.skills.listing import get_usage_report

    result = get_usage_report(pool=args.pool)
    rows = [
        [
            skill["name"],
            skill["state"],
            format_count(skill["uses"], "use"),
            skill["last_used"] or "never",
        ]
        for skill in result["skills"]
    ]
    return Reply(result, format_rows(rows, "No skills."))


def _run_inactive(args: Namespace) -> Reply:
    from evox_git.api.skills.listing import list_inactive_skills

    return _build_inactivity_reply(list_inactive_skills(args.days, pool=args.pool))


def _build_inactivity_reply(result: InactivityReport) -> Reply:
    rows = [
        [skill["name"], skill["pool"], f"unused for {skill['idle_days']} days"]
        for skill in result["skills"]
    ]
    empty_text = f"No enabled skill has been unused for {result['days']} days."
    return Reply(result, format_rows(rows, empty_text))


def _run_reminder(args: Namespace) -> Reply:
    from evox_git.api.skills.listing import check_reminder, configure_reminder

    if args.action == "check":
        return _build_inactivity_reply(check_reminder())
    result = configure_reminder(args.action)
    status = "on" if result["enabled"] else "off"
    last_check = result["last_check"] or "never"
    return Reply(result, f"The weekly reminder is {status}. Last check: {last_check}.")


def _run_review(args: Namespace) -> Reply:
    from evox_git.api.skills.listing import configure_review, request_review

    if args.action == "now":
        result = request_review()
        return Reply(result, result["prompt"])
    result = configure_review(args.action)
    status = "on" if result["enabled"] else "off"
    return Reply(result, f"The review after every {result['every']} turns is {status}.")


def _run_suspicions(args: Namespace) -> Reply:
    from evox_git.api.skills.listing import list_suspicions

    result = list_suspicions(include_confirmed=args.all)
    rows = [
        [
            suspicion["id"],
            suspicion["at"],
            suspicion["kind"],
            suspicion["skill"] or "-",
            format_single_line(suspicion["text"], _MAX_TEXT_WIDTH),
        ]
        for suspicion in result["suspicions"]
    ]
    return Reply(result, format_rows(rows, "No suspicions."))
