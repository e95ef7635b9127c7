"""`evox export`: write the approved, shareable genes to a bundle."""

from argparse import ArgumentParser, Namespace

from evox_git.api.exports import export_genes
from evox_git.cli import options
from evox_git.cli.reply import Reply, format_count
from evox_git.errors import GuardError
from evox_git.exchange.bundles import BundleFormat


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", default="bundle.jsonl", metavar="FILE", help="default: %(default)s"
    )
    parser.add_argument(
        "--format",
        type=options.normalize_choice,
        choices=[bundle_format.value for bundle_format in BundleFormat],
        default=BundleFormat.EVOX.value,
        help="the tool that will read the bundle (default: %(default)s)",
    )
    parser.add_argument("--scene", help="export only genes of this scene or category")
    parser.add_argument("--force", action="store_true", help="overwrite the file if it exists")
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    result = export_genes(
        args.out, format=args.format, scene=args.scene, force=args.force, pool=args.pool
    )
    lines = [f"Refused {gene['id'][:12]}: {gene['reason']}" for gene in result["refused"]]
    if result["path"]:
        gene_count = format_count(len(result["exported"]), "gene")
        lines.append(f"Exported {gene_count} to {result['path']}.")
    error = None
    if result["refused"]:
        cause = f"The gates refused {format_count(len(result['refused']), 'gene')}."
        error = GuardError(cause, "Fix each with `evox amend`, then export again.")
    return Reply(result, "\n".join(lines), error=error)
