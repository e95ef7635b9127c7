"""`evox skill`: manage and improve skills.

Every subcommand's parser is built on each run, so the handlers import the API when they are called.
This keeps `evox skill list` and `evox skill sync` from loading the verifier.
"""

from argparse import ArgumentParser, Namespace

from evox_git.cli.commands.skill import candidates, catalog, editing, evaluation
from evox_git.cli.commands.skill.subcommands import Subcommands
from evox_git.cli.reply import Reply


def configure_parser(parser: ArgumentParser) -> None:
    commands = Subcommands(parser)
    for module in (editing, catalog, evaluation, candidates):
        module.add_subcommands(commands)


def run_command(args: Namespace) -> Reply:
    reply: Reply = args.handler(args)
    return reply
