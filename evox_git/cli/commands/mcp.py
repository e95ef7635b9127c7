"""`evox mcp`: run the MCP server."""

from argparse import ArgumentParser, Namespace

from evox_git.cli.reply import Reply


def configure_parser(parser: ArgumentParser) -> None:
    parser.epilog = "The server uses stdin and stdout. `evox install` registers it with a host."


def run_command(args: Namespace) -> Reply:
    # The SDK takes a second to import, which would slow down --help.
    from evox_git.cli.mcp_server import build_server

    build_server().run()
    return Reply({}, "")
