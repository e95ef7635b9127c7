"""`evox license`: verify a pi-evox-lab licence token."""

from argparse import ArgumentParser, Namespace

from evox_git.api.licence import verify_licence
from evox_git.cli import options
from evox_git.cli.reply import Reply
from evox_git.errors import TrustError


def configure_parser(parser: ArgumentParser) -> None:
    subparsers = parser.add_subparsers(dest="action", required=True)
    verify_parser = subparsers.add_parser("verify", help="check a token's signature and expiry")
    verify_parser.add_argument(
        "token",
        type=options.read_text_argument,
        metavar="TOKEN",
        help="the token, or - to read it from stdin",
    )
    verify_parser.add_argument(
        "--issuer-key", required=True, metavar="FILE", help="the issuer's public key, as PEM"
    )


def run_command(args: Namespace) -> Reply:
    licence = verify_licence(args.token, args.issuer_key)
    description = f"{licence['tier']} licence for {licence['sub']}"
    if not licence["valid"]:
        cause = f"The {description} expired at {licence['exp']}."
        return Reply(licence, "", error=TrustError(cause, "Ask the issuer for a new token."))
    expiry = f"until {licence['exp']}" if licence["exp"] else "with no expiry"
    return Reply(licence, f"Valid {description}, {expiry}.")
