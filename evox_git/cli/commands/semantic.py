"""`evox semantic`: download the embedding model and embed the genes."""

from argparse import ArgumentParser, Namespace

from evox_git.api.semantic import prepare_embeddings
from evox_git.cli import options
from evox_git.cli.reply import Reply, format_count


def configure_parser(parser: ArgumentParser) -> None:
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    result = prepare_embeddings(pool=args.pool, on_progress=_print_progress)
    gene_count = format_count(result["embedded"], "gene")
    return Reply(result, f"Task queries use the model in {result['model']}. Embedded {gene_count}.")


def _print_progress(completed: int, total: int) -> None:
    if options.is_interactive():
        options.print_status(f"Embedded {completed:,} of {total:,} genes")
