"""`evox amend`: sign an edited gene again."""

from argparse import ArgumentParser, Namespace

from evox_git.api.amend import amend
from evox_git.cli import options
from evox_git.cli.gene_options import LABEL_FIELDS, TEXT_FIELDS, add_gene_options, should_approve
from evox_git.cli.reply import Reply
from evox_git.cli.scope_options import add_scope_options, get_scope_fields
from evox_git.pool.fold import GeneState

_ERROR_OPTIONS = {
    "--add-error": "another output of the same pitfall",
    "--exclude-error": "a similar output that the gene does not fix",
}


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("gene", metavar="FILE|ID", help="the gene; edits to its file are included")
    add_gene_options(parser)
    add_scope_options(parser)
    for flag, help_text in _ERROR_OPTIONS.items():
        parser.add_argument(
            flag,
            action="append",
            default=[],
            type=options.read_text_argument,
            metavar="TEXT",
            help=help_text,
        )
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    changes = {name: getattr(args, name) for name in TEXT_FIELDS | LABEL_FIELDS}
    result = amend(
        args.gene,
        changes | get_scope_fields(args),
        add_errors=args.add_error,
        exclude_errors=args.exclude_error,
        approve=should_approve(args),
        pool=args.pool,
    )
    if "supersedes" in result:
        relation = f"supersedes {result['supersedes'][:12]}"
    else:
        relation = f"replaces {result['replaces'][:12]}"
    short_id = result["id"][:12]
    lines = [f"Signed {short_id} ({result['state']}) in pool {result['pool']}; it {relation}."]
    if result["state"] == GeneState.PENDING:
        lines.append(f"  To make it recallable: evox approve {short_id}")
    return Reply(result, "\n".join(lines))
