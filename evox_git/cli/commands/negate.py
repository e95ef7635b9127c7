"""`evox negate`: record that the fix of a gene did not help."""

from argparse import ArgumentParser, Namespace

from evox_git.api.decisions import negate
from evox_git.cli import options
from evox_git.cli.commands import hit
from evox_git.cli.reply import Reply
from evox_git.store.decisions import NegationCause


def configure_parser(parser: ArgumentParser) -> None:
    hit.configure_parser(parser)
    parser.add_argument(
        "--cause",
        "--because",
        type=options.normalize_choice,
        choices=[cause.value for cause in NegationCause],
        help="why the fix did not help",
    )
    parser.add_argument(
        "--error",
        type=options.read_text_argument,
        help="with not-relevant: the output (default: the last one that recalled the gene)",
    )


def run_command(args: Namespace) -> Reply:
    agent_fields = options.get_agent_fields(args)
    result = negate(
        args.id, args.cause, error=args.error, note=args.note, pool=args.pool, **agent_fields
    )
    lines = [f"Recorded a negation of {result['id'][:12]} in pool {result['pool']}."]
    if suggestion := result.get("suggestion"):
        lines.append("  It is no longer recalled for that error on this machine.")
        lines.append(f"  To exclude the error for everyone: {suggestion}")
    return Reply(result, "\n".join(lines))
