"""`evox share`: send genes, skills and ledger entries to a pool as a pull request."""

import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping

from evox_git.api.sharing import share
from evox_git.cli import options
from evox_git.cli.commands.show import format_field
from evox_git.cli.reply import Reply, format_count
from evox_git.cli.tables import format_single_line
from evox_git.errors import GuardError
from evox_git.exchange.share import ShareResult
from evox_git.exchange.share_target import format_share_command
from evox_git.records.ledger import FULL_ID_PATTERN

_MAX_WITHHELD_GENES = 10
_UNPRINTED_FIELDS = ("kind", "format", "summary", "signature")
_DETAIL_INDENT = " " * 4


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "ids",
        nargs="*",
        metavar="ID|SKILL",
        help="send only these genes, skills or candidates, even if they are private",
    )
    parser.add_argument("--sessions", action="store_true", help="also send your closed sessions")
    parser.add_argument("--push-to", metavar="REMOTE|URL", help="a fork to push the branch to")
    parser.add_argument("--dry-run", action="store_true", help="show all that would be sent")
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    result = share(
        args.ids, sessions=args.sessions, push_to=args.push_to, dry_run=args.dry_run, pool=args.pool
    )
    return build_reply(result)


def build_reply(result: ShareResult) -> Reply:
    """Describe `result`. The reply has an error if an item was refused."""
    lines = _format_sent_items(result)
    lines += [f"Not merged yet: {sent['url'] or sent['branch']}" for sent in result["waiting"]]
    lines += [f"Refused {_shorten_id(item['id'])}: {item['reason']}" for item in result["refused"]]
    lines += _format_withheld_genes(result)
    error = None
    if result["refused"]:
        count = format_count(len(result["refused"]), "item")
        error = GuardError(
            f"{count} cannot be sent to pool {result['pool']}.",
            "Fix each with `evox amend` or `evox skill edit`, then share again.",
        )
    return Reply(result, "\n".join(lines), error=error)


def _shorten_id(id_or_name: str) -> str:
    return id_or_name[:12] if FULL_ID_PATTERN.fullmatch(id_or_name) else id_or_name


def _format_sent_items(result: ShareResult) -> list[str]:
    items = []
    for gene in result["genes"]:
        items.append(f"  {gene['id'][:12]}  {format_single_line(gene['summary'])}")
        fields = gene.get("fields", {})
        items += _format_details(
            {name: fields[name] for name in fields if name not in _UNPRINTED_FIELDS}
        )
    for skill in result["skills"]:
        items.append(f"  {skill['kind']} {skill['name']}: {format_single_line(skill['summary'])}")
    if "ledger" in result:
        items += _format_preview(result)
    else:
        items += [f"  {count} x {verb}" for verb, count in result["entries"].items()]
    if not items:
        if result["withheld"] or result["refused"]:
            return [f"Nothing was sent to pool {result['pool']}."]
        return [f"Nothing new for pool {result['pool']}."]
    items.append(f"  commit author: {result['author']}")
    if not result["branch"]:
        return [f"Would send to pool {result['pool']}.", *items]
    if result["opened"]:
        next_step = f"Opened {result['url']}"
    elif result["url"]:
        next_step = f"Open its pull request: {result['url']}"
    else:
        next_step = "Ask a maintainer to merge that branch."
    return [f"Pushed branch {result['branch']} for pool {result['pool']}:", *items, next_step]


def _format_preview(result: ShareResult) -> list[str]:
    lines = []
    for path, text in result["files"].items():
        lines.append(f"  {'delete' if text is None else 'file'} {path}")
        if text:
            lines.append(textwrap.indent(text.rstrip("\n"), _DETAIL_INDENT))
    for entry in result["ledger"]:
        lines.append(f"  {entry['verb']} {_shorten_id(entry['subject'])} at {entry['at']}")
        lines += _format_details(entry.get("payload", {}))
    return lines


def _format_details(fields: Mapping[str, object]) -> list[str]:
    return [textwrap.indent(format_field(*field), _DETAIL_INDENT) for field in fields.items()]


def _format_withheld_genes(result: ShareResult) -> list[str]:
    genes = result["withheld"]
    if not genes:
        return []
    lines = ["These approved genes are private or have no destination. To send one:"]
    for gene in genes[:_MAX_WITHHELD_GENES]:
        lines.append(f"  {format_single_line(gene['summary'])}")
        lines.append(f"    {format_share_command(result['pool'], gene['id'])}")
    if len(genes) > _MAX_WITHHELD_GENES:
        lines.append(f"  and {len(genes) - _MAX_WITHHELD_GENES:,} older ones; see `evox list`")
    return lines
