"""Subcommands that create, change, enable and disable skills."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from evox_git.cli import options
from evox_git.cli.commands.skill.formatting import list_install_hints
from evox_git.cli.commands.skill.subcommands import Subcommands
from evox_git.cli.reply import Reply, escape_control_characters, format_count, format_findings
from evox_git.errors import GuardError
from evox_git.files import decode_user_text, read_file

if TYPE_CHECKING:
    from evox_git.pool.findings import Finding
    from evox_git.skills.editing.addition import CollectionResult
    from evox_git.skills.editing.options import EditOptions
    from evox_git.skills.editing.results import SkillChangeResult

_MAX_CONTENT_BYTES = 1 << 20


def add_subcommands(commands: Subcommands) -> None:
    parser = commands.add_command("create", _run_create, "Create a skill.", "NAME")
    _add_shareable_option(parser)
    _add_content_options(parser)
    _add_edit_options(parser)

    parser = commands.add_command("add", _run_add, "Import skills.")
    parser.add_argument(
        "sources", nargs="+", metavar="PATH|URL", help="a skill, a directory of skills or a git URL"
    )
    parser.add_argument("--replace", action="store_true", help="update skills that exist")
    parser.add_argument("--dry-run", action="store_true", help="report changes without writing")
    parser.add_argument(
        "--conform", action="store_true", help="write strict YAML, with unknown fields in metadata"
    )
    _add_shareable_option(parser)
    _add_edit_options(parser)

    parser = commands.add_command(
        "edit", _run_edit, "Replace a skill's description or content.", "NAME"
    )
    _add_content_options(parser)
    _add_edit_options(parser)

    parser = commands.add_command(
        "patch", _run_patch, "Replace text that occurs exactly once.", "NAME"
    )
    parser.add_argument("--find", type=options.read_text_argument, required=True, metavar="TEXT")
    parser.add_argument("--replace", type=options.read_text_argument, default="", metavar="TEXT")
    parser.add_argument("--file", default="SKILL.md", help="the file to patch (default: SKILL.md)")
    _add_edit_options(parser)

    parser = commands.add_command(
        "seal", _run_seal, "Sign a skill's current files in the pool.", "NAME"
    )
    _add_edit_options(parser)

    parser = commands.add_command("disable", _run_disable, "Disable a skill.", "NAME")
    _add_edit_options(parser)

    parser = commands.add_command("enable", _run_enable, "Enable a disabled skill.", "NAME")
    _add_edit_options(parser, can_propose=False)

    parser = commands.add_command("delete", _run_delete, "Remove a skill and its lessons.", "NAME")
    _add_edit_options(parser, can_propose=False)

    parser = commands.add_command(
        "share", _run_share, "Copy a personal skill or candidate to a checkout.", "NAME|ID"
    )
    parser.set_defaults(propose=False, reason="")
    _add_confirm_option(parser)

    commands.add_command(
        "approve",
        _run_approve,
        "Allow a community pool's skill to be installed.",
        "NAME",
        has_pool_option=False,
    )


def _add_shareable_option(parser: ArgumentParser) -> None:
    parser.add_argument("--shareable", action="store_true", help="store it for your team's pool")


def _add_content_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--description",
        type=options.read_text_argument,
        help="what the skill does and when to use it",
    )
    group = parser.add_mutually_exclusive_group()
    group.add_argument(
        "--content", type=options.read_text_argument, metavar="TEXT", help="the Markdown content"
    )
    group.add_argument("--content-file", metavar="FILE", help="read the content from FILE")


def _add_edit_options(parser: ArgumentParser, can_propose: bool = True) -> None:
    if can_propose:
        parser.add_argument("--propose", action="store_true", help="only stage a candidate")
        _add_confirm_option(parser)
    else:
        parser.set_defaults(propose=False, confirm=False)
    parser.add_argument(
        "--reason", type=options.read_text_argument, default="", help="a note for reviewers"
    )


def _add_confirm_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--confirm", action="store_true", help="confirm that the held lines are harmless"
    )


def _read_content(args: Namespace) -> str | None:
    if args.content_file:
        return decode_user_text(read_file(args.content_file, _MAX_CONTENT_BYTES), args.content_file)
    content: str | None = args.content
    return content


def _get_edit_options(args: Namespace) -> EditOptions:
    from evox_git.hosts.agent_shell import is_agent_shell
    from evox_git.skills.editing.options import EditOptions

    def confirm_findings(findings: Sequence[Finding]) -> bool:
        can_prompt = options.is_interactive() and not is_agent_shell()
        if not (args.confirm or can_prompt):
            return False
        for line in format_findings(finding.to_json() for finding in findings):
            options.print_status(escape_control_characters(line))
        return args.confirm or options.confirm_action("Are these lines harmless?")

    return EditOptions(propose_only=args.propose, reason=args.reason, confirm=confirm_findings)


def _run_create(args: Namespace) -> Reply:
    from evox_git.api.skills.editing import create_skill

    result = create_skill(
        args.subject,
        args.description,
        _read_content(args),
        shareable=args.shareable,
        options=_get_edit_options(args),
        pool=args.pool,
    )
    return _build_reply(result)


def _run_add(args: Namespace) -> Reply:
    from evox_git.api.skills.editing import add_skills

    result = add_skills(
        args.sources,
        replace=args.replace,
        conform=args.conform,
        shareable=args.shareable,
        dry_run=args.dry_run,
        options=_get_edit_options(args),
        pool=args.pool,
    )
    reply = _build_collection_reply(result) if "held" in result else _build_reply(result)
    if args.dry_run:
        reply.text += "\nThis was a dry run: nothing was written."
    return reply


def _run_edit(args: Namespace) -> Reply:
    from evox_git.api.skills.editing import edit_skill

    result = edit_skill(
        args.subject,
        args.description,
        _read_content(args),
        options=_get_edit_options(args),
        pool=args.pool,
    )
    return _build_reply(result)


def _run_patch(args: Namespace) -> Reply:
    from evox_git.api.skills.editing import patch_skill

    result = patch_skill(
        args.subject,
        args.find,
        args.replace,
        file=args.file,
        options=_get_edit_options(args),
        pool=args.pool,
    )
    return _build_reply(result)


def _run_seal(args: Namespace) -> Reply:
    from evox_git.api.skills.editing import seal_skill

    return _build_reply(seal_skill(args.subject, options=_get_edit_options(args), pool=args.pool))


def _run_disable(args: Namespace) -> Reply:
    from evox_git.api.skills.editing import disable_skill

    result = disable_skill(args.subject, options=_get_edit_options(args), pool=args.pool)
    return _build_reply(result)


def _run_enable(args: Namespace) -> Reply:
    from evox_git.api.skills.editing import enable_skill

    return _build_reply(enable_skill(args.subject, options=_get_edit_options(args), pool=args.pool))


def _run_delete(args: Namespace) -> Reply:
    from evox_git.api.skills.editing import delete_skill

    return _build_reply(delete_skill(args.subject, options=_get_edit_options(args), pool=args.pool))


def _run_share(args: Namespace) -> Reply:
    from evox_git.api.skills.editing import share_subject

    return _build_reply(
        share_subject(args.subject, options=_get_edit_options(args), pool=args.pool)
    )


def _run_approve(args: Namespace) -> Reply:
    from evox_git.api.skills.editing import approve_skill

    return _build_reply(approve_skill(args.subject))


def _build_collection_reply(result: CollectionResult) -> Reply:
    from evox_git.skills.editing.results import ChangeKind

    skills, unconfirmed, refused = result["skills"], result["held"], result["refused"]
    changed_skills = [skill for skill in skills if skill["change"] != ChangeKind.NONE]
    lines = [line for skill in changed_skills for line in _describe_change(skill)]
    lines += [f"Held {skill['path']}: {skill['reason']}" for skill in unconfirmed]
    lines += [f"Refused {skill['path']}: {skill['reason']}" for skill in refused]
    lines.append(
        f"{format_count(len(changed_skills), 'skill')} added or updated, "
        f"{len(skills) - len(changed_skills)} unchanged, "
        f"{len(unconfirmed)} held, {len(refused)} refused."
    )
    lines += dict.fromkeys(hint for skill in changed_skills for hint in _list_next_steps(skill))
    result["warnings"] = [
        f"{skill['name']}: {warning}" for skill in skills for warning in skill.get("warnings", [])
    ]
    error = None
    if unconfirmed or refused:
        error = GuardError(
            f"{format_count(len(unconfirmed) + len(refused), 'skill')} could not be added.",
            "Correct or confirm each, then repeat the command.",
        )
    return Reply(result, "\n".join(lines), error=error)


def _build_reply(result: SkillChangeResult) -> Reply:
    return Reply(result, "\n".join([*_describe_change(result), *_list_next_steps(result)]))


def _describe_change(result: SkillChangeResult) -> list[str]:
    from evox_git.skills.editing.results import ChangeKind

    change = result["change"]
    subject = f"{result['name']} in pool {result['pool']}"
    if change == ChangeKind.NONE:
        return [f"{subject} is unchanged."]
    if change == ChangeKind.PROPOSED:
        lines = [f"Proposed candidate {result['candidate'][:12]} for {subject}."]
        lines.append(result["next_step"])
    else:
        action = "Signed" if change == ChangeKind.SEALED else change.capitalize()
        lines = [f"{action} {subject}."]
    if result.get("disabled"):
        lines.append(
            f"It is disabled, as in its source, until `evox skill enable {result['name']}`."
        )
    if result.get("previous_revision") and result["revision"]:
        revisions = f"{result['previous_revision'][:12]}..{result['revision'][:12]}"
        lines.append(f"Source: {result['source']} {revisions}")
    if result.get("diff"):
        lines.append(result["diff"])
    return lines


def _list_next_steps(result: SkillChangeResult) -> list[str]:
    from evox_git.skills.editing.results import ChangeKind

    lines = []
    is_in_effect = result["change"] in (ChangeKind.SEALED, ChangeKind.ENABLED, ChangeKind.APPROVED)
    if is_in_effect and "installed" in result and not result.get("disabled"):
        lines += list_install_hints(result)
    if result.get("marked"):
        lines.append("Send it to your team with `evox share`.")
    for lesson_id in result.get("waiting", []):
        lines.append(f"Lesson {lesson_id[:12]} requires `evox skill promote {lesson_id[:12]}`.")
    return lines
