"""`evox policy`: show or change a pool's policy."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from evox_git.api.members import PolicyResult, policy
from evox_git.cli import options
from evox_git.cli.reply import Reply
from evox_git.errors import UsageError

# The flag suffix and the description of each list of terms, by policy field.
_TERM_OPTIONS = {
    "domains": ("domain", "a private domain that the redaction gate blocks"),
    "code_names": ("code-name", "a private word that the redaction gate blocks"),
    "allowed": ("allowed", "text that the redaction gate allows; * matches any characters"),
}


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--contribute",
        type=options.normalize_choice,
        choices=("members", "anyone"),
        help="who may add genes",
    )
    parser.add_argument(
        "--approve",
        type=options.normalize_choice,
        choices=("member", "peer", "maintainer"),
        help="who may approve a gene; `peer` is any member except its author",
    )
    parser.add_argument(
        "--visibility",
        type=options.normalize_choice,
        choices=("public", "private"),
        help="a private pool allows internal hosts, addresses, account ids and email addresses",
    )
    for field, (suffix, description) in _TERM_OPTIONS.items():
        for operation in ("add", "remove"):
            parser.add_argument(
                f"--{operation}-{suffix}",
                dest=f"{operation}_{field}",
                action="append",
                default=[],
                metavar="TEXT",
                help=f"{operation} {description}",
            )
    parser.add_argument(
        "--skills",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a setting of skill promotion",
    )
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    result = policy(
        contribute=args.contribute,
        approve=args.approve,
        visibility=args.visibility,
        add={field: getattr(args, f"add_{field}") for field in _TERM_OPTIONS},
        remove={field: getattr(args, f"remove_{field}") for field in _TERM_OPTIONS},
        skills=dict(_parse_skill_setting(setting) for setting in args.skills),
        pool=args.pool,
    )
    return Reply(result, "\n".join(_format_result(result)))


def _parse_skill_setting(setting: str) -> tuple[str, str]:
    key, separator, value = setting.partition("=")
    if not separator:
        raise UsageError(
            f"The --skills value `{setting[:40]}` is not of the form KEY=VALUE.",
            "List the keys with `evox policy`.",
        )
    return key, value


def _format_result(result: PolicyResult) -> Iterator[str]:
    if result["commit"]:
        yield f"Changed the policy of pool {result['pool']}."
    settings = dict(result["policy"])
    skill_settings = settings.pop("skills")
    for name, value in settings.items():
        yield f"{name}: {_format_value(value)}"
    for name, value in skill_settings.items():
        yield f"skills {name}: {_format_value(value)}"


def _format_value(value: str | list[str]) -> str:
    if isinstance(value, str):
        return value
    return ", ".join(value) if value else "(none)"
