"""`evox import`: add the genes of a bundle, of another tool or of notes."""

from argparse import ArgumentParser, Namespace
from collections import Counter

from evox_git.api.imports import import_genes
from evox_git.cli import options
from evox_git.cli.reply import Reply, format_count
from evox_git.errors import GuardError
from evox_git.exchange.importer import ImportResult
from evox_git.exchange.pi_signatures import UNSIGNED
from evox_git.pool.fold import GeneState
from evox_git.pool.locations import PoolTier
from evox_git.records.verbs import Verb


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="Markdown pages, rule files, memory notes, mulch or cq records, or a directory of "
        "them; an evox bundle; a pi-evox-lab store, pool or bundle; evolver's genes or capsules",
    )
    parser.add_argument("--dry-run", action="store_true", help="list the genes, but write nothing")
    options.add_tier_option(parser)
    parser.set_defaults(tier=PoolTier.COMMUNITY.value)
    parser.add_argument(
        "--ledgers",
        metavar="DIR",
        help="pi-evox-lab's `experiments` directory, if it is not next to the store",
    )
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    result = import_genes(
        *args.paths, tier=args.tier, ledgers=args.ledgers, dry_run=args.dry_run, pool=args.pool
    )
    lines = [
        f'{section["path"]}:{section["line"]}: skipped "{section["title"]}": {section["reason"]}'
        for section in result["skipped"]
    ]
    if args.dry_run:
        new_genes = (gene for gene in result["imported"] if gene["new"])
        lines += (f"{gene['path']}:{gene['line']}: new: {gene['summary']}" for gene in new_genes)
    lines += _format_summary(result, args.dry_run)
    for refusal in result["refused"]:
        action = f"refused {refusal['source_id']}" if refusal["source_id"] else "refused"
        lines.append(f"{refusal['path']}:{refusal['line']}: {action}: {refusal['reason']}")
    error = None
    if result["refused"]:
        cause = f"Refused {format_count(len(result['refused']), 'record')}."
        error = GuardError(cause, "Fix them and import again; nothing is added twice.")
    return Reply(result, "\n".join(lines), error=error)


def _format_summary(result: ImportResult, dry_run: bool) -> list[str]:
    genes = result["imported"]
    action = "Would import" if dry_run else "Imported"
    headline = f"{action} {format_count(result['added'], 'gene')} into pool {result['pool']}"
    if existing_count := len(genes) - result["added"]:
        headline += f" ({existing_count:,} already present)"
    lines = [f"{headline}."]

    state_counts = Counter(gene["state"] for gene in genes)
    if state_counts:
        counts = [f"{count:,} {state}" for state, count in sorted(state_counts.items())]
        lines.append(f"{', '.join(counts)}.")
    if unsigned_count := sum(gene["new"] and gene["signed"] == UNSIGNED for gene in genes):
        lines.append(
            f"{unsigned_count:,} had no signature in the source; `evox show` names their origin."
        )
    hit_count = result["entries"].get(Verb.HIT, 0)
    negation_count = result["entries"].get(Verb.NEGATE, 0)
    if hit_count or negation_count:
        hits, negations = format_count(hit_count, "hit"), format_count(negation_count, "negation")
        lines.append(f"Imported {hits} and {negations}.")
    if state_counts[GeneState.PENDING] and result["tier"] == PoolTier.COMMUNITY:
        lines.append("To approve them, run `evox review`, or import again with --tier official.")
    return lines
