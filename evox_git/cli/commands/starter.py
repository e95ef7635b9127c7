"""`evox starter`: deposit the bundled genes for common errors."""

from argparse import ArgumentParser, Namespace

from evox_git.api.starter import deposit_starter_genes
from evox_git.cli import options
from evox_git.cli.commands.deposit import build_deposit_reply
from evox_git.cli.reply import Reply


def configure_parser(parser: ArgumentParser) -> None:
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    return build_deposit_reply(deposit_starter_genes(pool=args.pool))
