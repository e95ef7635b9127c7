"""`evox init`: create a pool."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from textwrap import indent

from evox_git.api.init import InitResult, init
from evox_git.cli import options
from evox_git.cli.reply import Reply
from evox_git.cli.template_options import add_template_options


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "directory", nargs="?", default=".", metavar="DIR", help="a new directory, or a repository"
    )
    parser.add_argument("--name", help="your member name as the first maintainer")
    parser.add_argument(
        "--approve",
        type=options.normalize_choice,
        choices=("member", "peer", "maintainer"),
        default="member",
        help="who may approve a gene; `peer` is any member except its author (default: member)",
    )
    parser.add_argument(
        "--contribute",
        type=options.normalize_choice,
        choices=("members", "anyone"),
        default="members",
        help="who may add genes (default: members)",
    )
    parser.add_argument(
        "--private",
        action="store_true",
        help="allow internal hosts, addresses, account ids and email addresses in the pool",
    )
    parser.add_argument(
        "--owner", action="append", default=[], metavar="@HANDLE", help="a code owner; repeatable"
    )
    add_template_options(parser)
    parser.add_argument(
        "--root",
        action="store_true",
        help="create the pool at the top level of a repository that has files, not in .evox/",
    )


def run_command(args: Namespace) -> Reply:
    result = init(
        args.directory,
        name=args.name,
        approve=args.approve,
        contribute=args.contribute,
        owners=args.owner,
        source=args.source,
        root=args.root,
        private=args.private,
        forges=args.forge,
        workflows=args.workflow,
    )
    return Reply(result, "\n".join(_format_result(result)))


def _format_result(result: InitResult) -> Iterator[str]:
    yield f"Created pool {result['pool'][:12]} in {result['path']}."
    yield f"Its maintainer is {result['founder']}."
    yield f"Its checks install evox from {result['source'] or 'the wheel committed in checker/'}."
    forges = " and ".join(result["forges"])
    yield f"Its CI files are for {forges}. The --forge option of `evox upgrade` changes that."
    for path in result["uncommitted"]:
        yield f"Extended {path} but did not commit it, because it has uncommitted edits."
    for path, text in result["left_alone"].items():
        if path.endswith(".md"):
            yield f"Left the existing {path} unchanged."
        else:
            yield f"Left the existing {path} unchanged. Merge this into it manually:"
            yield indent(text, "    ")
    yield "\nNext steps:"
    yield "  - Add a second maintainer key. If the only one is lost, no member can be changed:"
    yield "      evox member add NAME KEY --role maintainer"
    if not result["owners"]:
        yield "  - List the maintainers in CODEOWNERS."
    # An existing pre-commit configuration does not install the commit-msg hook by default.
    yield "  - Run `pre-commit install -t pre-commit -t commit-msg`."
    yield "  - Push, and protect the default branch as described in the pool's README."
    yield "  - Have each colleague run `evox join` with the repository's URL."
    yield "\nThe README also has the steps that remove the pool."
