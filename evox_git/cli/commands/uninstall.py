"""`evox uninstall`: remove what `evox install` added to an agent host."""

from argparse import ArgumentParser, Namespace

from evox_git.api.install import uninstall
from evox_git.cli.commands import install
from evox_git.cli.reply import Reply


def configure_parser(parser: ArgumentParser) -> None:
    install.configure_parser(parser)


def run_command(args: Namespace) -> Reply:
    report = uninstall(args.host, install.get_project(args), args.file, write=args.yes)
    return Reply(report, install.format_report(report, "not installed"))
