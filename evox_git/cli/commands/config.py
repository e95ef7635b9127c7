"""`evox config`: show or change the user's settings."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from evox_git.api.user import config
from evox_git.cli import options
from evox_git.cli.reply import Reply
from evox_git.hooks.holdout import MAX_PERCENT

_SWITCH_VALUES = {"on": True, "off": False}


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--auto-approve",
        type=options.normalize_choice,
        choices=_SWITCH_VALUES,
        help="approve the genes that you deposit from a terminal",
    )
    parser.add_argument(
        "--auto-pull",
        type=options.normalize_choice,
        choices=_SWITCH_VALUES,
        help="let hooks update trusted pools in the background, at most hourly",
    )
    parser.add_argument(
        "--holdout",
        type=parse_percent,
        metavar="PERCENT",
        help="withhold matching fixes in this share of conversations, to measure their effect",
    )
    parser.add_argument(
        "--signing-key",
        metavar="KEY",
        help="an ssh-ed25519 key file, a public key in your SSH agent, or `own` for evox's key",
    )


def parse_percent(text: str) -> int:
    """Parse an integer with an optional percent sign, or `off`."""
    digits = text.strip().lower().removesuffix("%").replace("off", "0")
    if not digits.removeprefix("-").isdecimal():
        raise ArgumentTypeError(f"{text[:40]!r} is not an integer from 0 to {MAX_PERCENT}")
    return int(digits)


def run_command(args: Namespace) -> Reply:
    settings = config(
        auto_approve=_SWITCH_VALUES.get(args.auto_approve),
        auto_pull=_SWITCH_VALUES.get(args.auto_pull),
        signing_key=args.signing_key,
        holdout=args.holdout,
    )
    lines = [
        f"auto-approve: {'on' if settings['auto_approve'] else 'off'}",
        f"auto-pull: {'on' if settings['auto_pull'] else 'off'}",
        f"signing-key: {settings['signing_key'] or 'own'}",
        f"holdout: {settings['holdout']}%",
    ]
    return Reply(settings, "\n".join(lines))
