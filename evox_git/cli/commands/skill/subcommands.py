"""Registration of subcommands."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from evox_git.cli import options
from evox_git.cli.reply import Reply

type Handler = Callable[[Namespace], Reply]


class Subcommands:
    """The subcommands of `parser`. If none is given, the command prints its help."""

    def __init__(self, parser: ArgumentParser) -> None:
        self._subparsers = parser.add_subparsers(metavar="COMMAND")
        parser.set_defaults(handler=lambda _: _show_help(parser))

    def add_group(self, name: str, description: str) -> Subcommands:
        """Add the subcommand `name`, which has subcommands of its own."""
        return Subcommands(self._add_parser(name, description))

    def add_command(
        self,
        name: str,
        handler: Handler,
        description: str,
        subject: str | None = None,
        *,
        is_subject_optional: bool = False,
        has_pool_option: bool = True,
    ) -> ArgumentParser:
        """Add the subcommand `name`. `subject` is the metavar of its positional argument."""
        parser = self._add_parser(name, description)
        parser.set_defaults(handler=handler)
        if subject:
            nargs = "?" if is_subject_optional else None
            parser.add_argument("subject", metavar=subject, nargs=nargs)
        if has_pool_option:
            options.add_pool_option(parser)
        return parser

    def _add_parser(self, name: str, description: str) -> ArgumentParser:
        parser: ArgumentParser = self._subparsers.add_parser(
            name, help=description, description=description
        )
        return parser


def _show_help(parser: ArgumentParser) -> Reply:
    help_text = parser.format_help()
    return Reply({"help": help_text}, help_text.rstrip())
