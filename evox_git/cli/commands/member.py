"""`evox member`: manage a pool's members."""

from argparse import ArgumentParser, Namespace

from evox_git.api import joining, members
from evox_git.cli import options
from evox_git.cli.reply import Reply, format_count
from evox_git.exchange.join_requests import WaitingRequest


def configure_parser(parser: ArgumentParser) -> None:
    subparsers = parser.add_subparsers(dest="action", required=True)

    add_parser = subparsers.add_parser("add", help="enrol a key, or change its role")
    add_parser.add_argument("name", metavar="NAME")
    add_parser.add_argument(
        "key",
        nargs="+",
        type=options.read_text_argument,
        metavar="KEY",
        help="the output of `evox whoami`, or a .pub file",
    )
    _add_role_option(add_parser)
    options.add_pool_option(add_parser)

    requests_parser = subparsers.add_parser("requests", help="list the waiting join requests")
    options.add_pool_option(requests_parser)

    accept_parser = subparsers.add_parser("accept", help="enrol the key of a join request")
    accept_parser.add_argument("name", metavar="NAME")
    accept_parser.add_argument("--fingerprint", help="accept only the key with this fingerprint")
    _add_role_option(accept_parser)
    accept_parser.add_argument(
        "-y", "--yes", action="store_true", help="do not ask for confirmation"
    )
    options.add_pool_option(accept_parser)

    remove_parser = subparsers.add_parser(
        "remove", help="remove a member's keys; their existing records remain valid"
    )
    remove_parser.add_argument("name", metavar="NAME")
    remove_parser.add_argument(
        "--key", type=options.read_text_argument, help="remove only this key"
    )
    remove_parser.add_argument(
        "--compromised-since",
        metavar="DATE|COMMIT",
        help="invalidate the records that the keys signed after this date or commit",
    )
    options.add_pool_option(remove_parser)

    list_parser = subparsers.add_parser("list", help="list the members' keys")
    list_parser.add_argument(
        "--allowed-signers",
        action="store_true",
        help="print an allowed_signers file for ssh-keygen",
    )
    options.add_pool_option(list_parser)


def _add_role_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--role",
        type=options.normalize_choice,
        choices=("maintainer", "contributor", "agent"),
        help="an agent adds pending genes and feedback, and makes no decisions",
    )


def run_command(args: Namespace) -> Reply:
    handlers = {
        "add": _run_add,
        "requests": _run_requests,
        "accept": _run_accept,
        "remove": _run_remove,
        "list": _run_list,
    }
    return handlers[args.action](args)


def _run_add(args: Namespace) -> Reply:
    result = members.add_member(args.name, " ".join(args.key), args.role, pool=args.pool)
    status = "is now" if result["commit"] else "is already"
    return Reply(result, f"{result['name']} {status} {_format_role(result)}.")


def _format_role(result: members.AddMemberResult) -> str:
    article = "an" if result["role"] == "agent" else "a"
    return f"{article} {result['role']} of pool {result['pool']}"


def _run_requests(args: Namespace) -> Reply:
    result = joining.list_join_requests(args.pool)
    blocks = [
        f"{_format_request(request)}\n  accept:      {request['accept_command']}"
        for request in result["requests"]
    ]
    return Reply(result, "\n".join(blocks) or "No join request is waiting.")


def _run_accept(args: Namespace) -> Reply:
    fingerprint = args.fingerprint
    if not args.yes:
        request = joining.find_join_request(args.name, fingerprint=fingerprint, pool=args.pool)
        preview = {**request, "commit": None}
        if args.json or not options.is_interactive():
            hint = "Nothing was changed. Repeat with --yes to accept."
            return Reply(preview, f"{_format_request(request)}\n{hint}")
        options.print_status(_format_request(request))
        if not options.confirm_action("Accept?"):
            return Reply(preview, "Nothing was changed.")
        fingerprint = request["fingerprint"]
    result = joining.accept_member(
        args.name, fingerprint=fingerprint, role=args.role, pool=args.pool
    )
    lines = [
        *([_format_request(result)] if args.yes else []),
        f"{result['name']} is now {_format_role(result)}.",
        f"Push or merge the commit. The branch {result['branch']} can then be deleted.",
    ]
    return Reply(result, "\n".join(lines))


def _format_request(request: WaitingRequest) -> str:
    lines = [
        f"{request['name']} requests to join pool {request['pool']}.",
        f"  fingerprint: {request['fingerprint']}",
        f"  branch:      {request['branch']}",
        f"  author:      {request['author']} (as the commit states)",
    ]
    if request["url"]:
        lines.append(f"  pushed by:   see {request['url']}")
    return "\n".join(lines)


def _run_remove(args: Namespace) -> Reply:
    result = members.remove_member(
        args.name, key=args.key, compromised_since=args.compromised_since, pool=args.pool
    )
    key_count = format_count(len(result["keys"]), "key")
    lines = [
        f"Removed {key_count} of {args.name} from pool {result['pool']}.",
        f"Records still valid: {result['standing']:,}. Invalidated: {len(result['void']):,}.",
    ]
    return Reply(result, "\n".join(lines))


def _run_list(args: Namespace) -> Reply:
    result = members.list_members(pool=args.pool)
    if args.allowed_signers:
        return Reply(result, result["allowed_signers"])
    name_width = max((len(member["name"]) for member in result["members"]), default=0)
    lines = [
        f"{member['name']:<{name_width}}  {member['role']:<11}  {member['key']}"
        for member in result["members"]
    ]
    return Reply(result, "\n".join(lines))
