"""`evox verify`: verify a pool, or a change to it."""

import os
from argparse import ArgumentParser, Namespace

from evox_git.api.verify import PoolResult, verify, verify_change, verify_job
from evox_git.cli import github_actions, options, review_summary
from evox_git.cli.reply import Reply, format_count, format_findings
from evox_git.errors import TrustError, UsageError
from evox_git.files import write_atomically
from evox_git.verification.branches import ChangeResult


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REF", help="verify the result of merging into REF")
    head_options = parser.add_mutually_exclusive_group()
    head_options.add_argument(
        "--head",
        metavar="REF",
        help="the revision to merge (default: HEAD and uncommitted records)",
    )
    head_options.add_argument(
        "--ci", action="store_true", help="take the base from the GitHub Actions or GitLab CI job"
    )
    parser.add_argument(
        "--summary", metavar="FILE", help="write a Markdown summary of the change to FILE"
    )
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    if not args.ci and args.base is None:
        if args.head or args.summary:
            raise UsageError("--head and --summary apply only to a change.", "Also pass --base.")
        return _build_pool_reply(verify(pool=args.pool))

    if args.ci:
        result = verify_job(base=args.base, pool=args.pool)
    else:
        result = verify_change(args.base, head=args.head, pool=args.pool)
    if args.summary:
        markdown = review_summary.render_markdown(result)
        write_atomically(args.summary, markdown.encode(errors="replace"))
    if args.ci and os.environ.get("GITHUB_ACTIONS"):
        github_actions.write_job_outputs(result)
        return _build_change_reply(result, github_actions.format_annotations(result))
    return _build_change_reply(result, format_findings(result["findings"]))


def _build_pool_reply(result: PoolResult) -> Reply:
    lines = format_findings(result["findings"])
    if not result["ok"]:
        error = TrustError("The pool failed verification.", "Fix each finding.")
        return Reply(result, "\n".join(lines), error=error)
    lines.append(f"Verified {format_count(result['records'], 'record')}.")
    return Reply(result, "\n".join(lines))


def _build_change_reply(result: ChangeResult, finding_lines: list[str]) -> Reply:
    if not result["ok"]:
        error = TrustError("The change failed verification.", "Fix each finding.")
        return Reply(result, "\n".join(finding_lines), error=error)
    change = result["change"]
    lines = [*finding_lines, f"The change passes. {review_summary.format_change_counts(change)}"]
    if pending_ids := change["pending"]:
        pending_count = format_count(len(pending_ids), "gene")
        lines.append(f"It leaves {pending_count} unapproved, and so excluded from recall:")
        lines.append(f"  {review_summary.format_approve_command(pending_ids)}")
    return Reply(result, "\n".join(lines))
