"""`evox whoami`: show the user's public key."""

from argparse import ArgumentParser, Namespace

from evox_git.api.user import get_user_identity
from evox_git.cli.reply import Reply


def configure_parser(parser: ArgumentParser) -> None:
    parser.epilog = "Send the key to a maintainer, who enrols it with `evox member add`."


def run_command(args: Namespace) -> Reply:
    identity = get_user_identity()
    text = identity["key"]
    if identity["member"]:
        # This is the comment field of the key line, so `$(evox whoami)` is still a valid key.
        text += f" {identity['member']} ({identity['role']})"
    return Reply(identity, text)
