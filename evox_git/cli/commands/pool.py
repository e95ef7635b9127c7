"""`evox pool`: list, trust or remove pools."""

import re
from argparse import ArgumentParser, Namespace

from evox_git.api import pools
from evox_git.cli import options
from evox_git.cli.reply import Reply, format_count
from evox_git.errors import UsageError

_POOL_ID = re.compile(r"[0-9a-fA-F]{12,64}")


def configure_parser(parser: ArgumentParser) -> None:
    subparsers = parser.add_subparsers(dest="action", required=True)
    subparsers.add_parser("list", help="list the pools that you use")

    trust_parser = subparsers.add_parser(
        "trust", help="let hooks inject from a checkout's default branch"
    )
    trust_parser.add_argument(
        "pool",
        nargs="?",
        metavar="POOL_ID|PATH|NAME",
        help="the id that the pool in the current directory must have, or another checkout",
    )
    trust_parser.add_argument("--name", help="the name to register the pool under")
    options.add_tier_option(trust_parser)

    remove_parser = subparsers.add_parser("remove", help="stop using a pool")
    remove_parser.add_argument("name", metavar="NAME")


def run_command(args: Namespace) -> Reply:
    handlers = {"list": _run_list, "trust": _run_trust, "remove": _run_remove}
    return handlers[args.action](args)


def _run_list(args: Namespace) -> Reply:
    result = pools.list_pools()
    return Reply(result, "\n".join(_format_pool(pool) for pool in result["pools"]))


def _format_pool(pool: pools.PoolInfo) -> str:
    tier = pool["tier"] if pool["trusted"] else "not trusted by hooks"
    status = pool["fault"] or format_count(pool["genes"], "gene")
    line = f"{pool['name']}: {pool['kind']}, {tier}, {status}  {pool['url'] or pool['path']}"
    return f"{line}  id {pool['id']}" if pool["id"] and pool["kind"] != "personal" else line


def _run_trust(args: Namespace) -> Reply:
    if args.pool == "":  # an unset variable in a script must not skip the comparison
        raise UsageError("The POOL_ID argument is empty.", "Give the id from `evox pool list`.")
    if args.pool and _POOL_ID.fullmatch(args.pool):
        result = pools.trust(pool_id=args.pool.lower(), name=args.name, tier=args.tier)
    else:
        result = pools.trust(args.pool, name=args.name, tier=args.tier)
    text = f"Hooks now use the default branch of pool {result['name']} ({result['tier']})."
    return Reply(result, text)


def _run_remove(args: Namespace) -> Reply:
    result = pools.remove(args.name)
    text = f"Pool {args.name} is no longer used."
    if not result["deleted"]:
        text += f" Its checkout remains in {result['path']}."
    return Reply(result, text)
