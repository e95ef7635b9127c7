"""`evox pull`: fetch and verify pools."""

from argparse import ArgumentParser, Namespace

from evox_git.api.sharing import FailedPull, UpdatedPool, pull
from evox_git.cli import options
from evox_git.cli.reply import Reply, format_count
from evox_git.cli.tables import format_single_line
from evox_git.errors import EvoxError, StorageError, TrustError
from evox_git.pool.locations import PoolTier

_MAX_LISTED_ARRIVALS = 20


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", nargs="?", metavar="URL|NAME", help="default: every registered pool"
    )
    parser.add_argument("--name", help="the local name of the pool")
    options.add_tier_option(parser)
    parser.add_argument(
        "--scene", action="append", help="use only genes of this scene (repeatable; '' for all)"
    )


def run_command(args: Namespace) -> Reply:
    result = pull(args.source, name=args.name, tier=args.tier, scenes=_split_scenes(args.scene))
    lines = []
    for pool in result["pools"]:
        status = "updated" if pool["changed"] else "up to date"
        gene_count = format_count(pool["genes"], "gene")
        lines.append(f"Pool {pool['name']} ({pool['tier']}) is {status}: {gene_count}.")
        lines += _format_arrivals(pool)
        if args.source and pool["tier"] == PoolTier.COMMUNITY:
            lines.append(
                "  Its genes are pending until you approve them with `evox review`. "
                f"If this is your team's pool, run: evox pull {pool['name']} --tier official"
            )
    if result["failed"]:
        return Reply(result, "\n".join(lines), error=_combine_failures(result["failed"]))
    return Reply(result, "\n".join(lines) or "No pool to pull. Pass the URL of a pool.")


def _format_arrivals(pool: UpdatedPool) -> list[str]:
    lines = [
        f"  {gene['change']:<11}  {gene['id'][:12]}  {format_single_line(gene['summary'])}"
        for gene in pool["arrived"]
    ]
    if len(lines) > _MAX_LISTED_ARRIVALS:
        lines[_MAX_LISTED_ARRIVALS:] = [f"  and {len(lines) - _MAX_LISTED_ARRIVALS:,} more genes"]
    return lines + [f"  {skill['change']:<11}  skill {skill['name']}" for skill in pool["skills"]]


def _split_scenes(values: list[str] | None) -> list[str] | None:
    """Split the comma-separated `values` of `--scene`. None means that the option is absent."""
    if values is None:
        return None
    return [scene.strip() for value in values for scene in value.split(",") if scene]


def _combine_failures(failures: list[FailedPull]) -> EvoxError:
    cause = f"{format_count(len(failures), 'pool')} could not be updated:"
    reasons = "".join(f"\n  {failure['name']}: {failure['reason']}" for failure in failures)
    if any(failure["code"] == TrustError.code for failure in failures):
        return TrustError(cause, reasons)
    return StorageError(cause, reasons)
