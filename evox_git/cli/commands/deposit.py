"""`evox deposit`: add genes from options, files or stdin."""

from argparse import ArgumentParser, Namespace

from evox_git.api.deposit import DepositOptions, deposit, deposit_drafts, deposit_files
from evox_git.cli import options
from evox_git.cli.gene_options import LABEL_FIELDS, TEXT_FIELDS, add_gene_options, should_approve
from evox_git.cli.reply import Reply, format_count, format_findings
from evox_git.cli.scope_options import add_scope_options, get_scope_fields
from evox_git.errors import GuardError, UsageError
from evox_git.pool.fold import GeneState
from evox_git.store.deposit import DepositedGene, DepositResult
from evox_git.store.drafts import parse_gene_drafts
from evox_git.store.refusals import Refusal

_MAX_LISTED_GENES = 20


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="YAML, JSON or JSON Lines")
    add_gene_options(parser)
    add_scope_options(parser)
    parser.add_argument("--shareable", action="store_true", help="allow sharing and exporting it")
    options.add_agent_options(parser)
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    fields = {name: getattr(args, name) for name in TEXT_FIELDS if getattr(args, name) is not None}
    if bool(fields) == bool(args.files):
        raise UsageError(
            "Pass either files or the text of a gene, but not both.", "See `evox deposit --help`."
        )
    labels = {name: getattr(args, name) for name in LABEL_FIELDS}
    deposit_options: DepositOptions = {
        "approve": should_approve(args),
        "shareable": args.shareable,
        "defaults": {
            **labels,
            **get_scope_fields(args),
            "provenance": options.get_agent_fields(args),
        },
        "pool": args.pool,
    }
    if fields:
        result = deposit([fields], **deposit_options)
    elif args.files == ["-"]:
        drafts = parse_gene_drafts("stdin", options.read_text_argument("-"))
        result = deposit_drafts([("stdin", draft) for draft in drafts], **deposit_options)
    else:
        result = deposit_files(args.files, **deposit_options)
    reply = build_deposit_reply(result)
    if len(result["deposited"]) == 1 and options.is_interactive():
        # A deposit at a terminal is approved without a review, so show the breadth check here.
        from evox_git.api.gene_review import get_review
        from evox_git.cli.gene_review import format_breadth

        review = get_review(result["deposited"][0]["id"], pool=args.pool)
        reply.text = "\n".join([reply.text, *format_breadth(review)])
    return reply


def build_deposit_reply(result: DepositResult) -> Reply:
    """Format `result`. The reply has an error if any gene was refused."""
    genes, refusals = result["deposited"], result["refused"]
    is_summarized = len(genes) > _MAX_LISTED_GENES
    lines = [_format_totals(genes, result["pool"])] if is_summarized else []
    for gene in genes:
        if not is_summarized:
            lines += _format_gene(gene, result["pool"])
        lines += _format_near_duplicates(gene)
    for refusal in refusals:
        lines += _format_refusal(refusal)
    error = None
    if refusals:
        rules = sorted({finding["rule"] for refusal in refusals for finding in refusal["findings"]})
        cause = f"Refused {format_count(len(refusals), 'gene')} ({', '.join(rules)})."
        error = GuardError(cause, "Fix each finding, then deposit again.")
    return Reply(result, "\n".join(lines), error=error)


def _format_totals(genes: list[DepositedGene], pool_name: str) -> str:
    new_count = sum(gene["new"] for gene in genes)
    pending_count = sum(gene["state"] == GeneState.PENDING for gene in genes)
    return (
        f"Deposited {format_count(new_count, 'gene')} in pool {pool_name} "
        f"({len(genes) - new_count:,} already present, {pending_count:,} pending)."
    )


def _format_gene(gene: DepositedGene, pool_name: str) -> list[str]:
    short_id = gene["id"][:12]
    action = "Deposited in" if gene["new"] else "Already in"
    lines = [f"{action} pool {pool_name}: {short_id} ({gene['state']}) {gene['summary']}"]
    if scope := gene.get("scope"):
        lines.append(f"  It applies to {scope}.")
    if suggestion := gene.get("suggestion"):
        lines.append(f"  This fix is known. To make this error a variant of it: {suggestion}")
    if gene["state"] == GeneState.PENDING:
        note = gene.get("note", f"To make it recallable: evox approve {short_id}")
        lines.append(f"  {note}")
    return lines


def _format_near_duplicates(gene: DepositedGene) -> list[str]:
    return [
        f"  {gene['id'][:12]} is similar to {other['id'][:12]} ({other['state']}): "
        f"{other['summary']}"
        for other in gene["near_duplicates"]
    ]


def _format_refusal(refusal: Refusal) -> list[str]:
    lines = format_findings(refusal["findings"])
    if refusal["digest"]:
        lines.append(
            "  If this is a false positive, a maintainer can run: "
            f"evox waive {refusal['digest']} RULE --reason WHY"
        )
    return lines
