"""`evox approve`: make genes recallable."""

from argparse import ArgumentParser, Namespace

from evox_git.api.decisions import approve
from evox_git.api.gene_review import get_review
from evox_git.api.genes import show
from evox_git.cli import options
from evox_git.cli.gene_review import format_review
from evox_git.cli.reply import Reply
from evox_git.errors import EvoxError
from evox_git.pool.fold import GeneState
from evox_git.pool.locations import PERSONAL, list_registered_pools
from evox_git.records.gene_fields import GeneFields


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID")
    parser.add_argument("--skip-evidence", action="store_true", help="approve without evidence")
    parser.add_argument("--note", type=options.read_text_argument, help="stored with the approval")
    parser.add_argument("--share", action="store_true", help="then run `evox share ID...`")
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    result = approve(
        args.ids,
        skip_evidence=args.skip_evidence,
        confirm=_confirm_approval if options.is_interactive() else None,
        note=args.note,
        pool=_select_approval_pool(args),
    )
    lines = []
    for gene in result["genes"]:
        short_id = gene["id"][:12]
        lines.append(f"Approved {short_id} in pool {gene['pool']} (evidence: {gene['evidence']}).")
        if gene["state"] != GeneState.APPROVED:
            lines.append(f"  It is still {gene['state']} for you; see `evox show {short_id}`.")
        elif not args.share and gene["pool"] == PERSONAL and _is_private(gene["id"]):
            lines.append(f"  It is private. To send it to your team: evox share {short_id}")
    data: dict[str, object] = {**result}
    if len(result["genes"]) == 1:  # a review reads the journal, which is too slow for a batch
        data["review"] = review = get_review(result["id"], pool=_select_approval_pool(args))
        lines += [f"  {line}" for line in format_review(review)]
    reply = Reply(data, "\n".join(lines))
    if not args.share:
        return reply
    return _share_approved_genes([gene["id"] for gene in result["genes"]], args.pool, reply)


def _select_approval_pool(args: Namespace) -> str | None:
    """Return `--pool`, unless it names the destination of `--share`."""
    return None if args.share else args.pool


def _is_private(gene_id: str) -> bool:
    if not list_registered_pools():
        return False
    gene = show(gene_id)
    return gene["pool"] == PERSONAL and not gene["shareable"]


def _share_approved_genes(gene_ids: list[str], pool: str | None, approval: Reply) -> Reply:
    # Imported here to keep the network modules out of the start-up of a plain approval.
    from evox_git.api.sharing import share
    from evox_git.cli.commands.share import build_reply

    try:
        reply = build_reply(share(gene_ids, pool=pool))
    except EvoxError as error:
        return Reply(approval.data, approval.text, error=error)
    data = {**approval.data, "share": reply.data, "warnings": reply.data["warnings"]}
    return Reply(data, f"{approval.text}\n{reply.text}", error=reply.error)


def _confirm_approval(gene: GeneFields) -> bool:
    question = "The journal on this machine contains no evidence for it. Approve anyway?"
    return options.confirm_action(f"{gene['summary']}\nFIX: {gene['fix']}\n{question}")
