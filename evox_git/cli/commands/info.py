"""`evox info`: summarize the installation."""

from argparse import ArgumentParser, Namespace

from evox_git.api.info import get_installation_info
from evox_git.api.pools import PoolInfo
from evox_git.cli.reply import Reply, format_count
from evox_git.cli.tables import format_local_time, format_table
from evox_git.doctor.hosts import INSTALLED_ELSEWHERE, HostActivity
from evox_git.hosts.registry import AGENTS_MD
from evox_git.installer.status import InstallState

_STATE_TEMPLATES = {
    InstallState.INSTALLED: "installed for the {scope}",
    InstallState.BROKEN: "broken for the {scope}",
    InstallState.ABSENT: "not installed",
    INSTALLED_ELSEWHERE: "not installed here",
}


def configure_parser(parser: ArgumentParser) -> None:
    parser.epilog = "To check the installation for problems, run `evox doctor`."


def run_command(args: Namespace) -> Reply:
    result = get_installation_info()
    gene_counts = [f"{count:,} {state}" for state, count in result["genes"].items() if count]
    overview_rows = [
        ["Version", result["version"]],
        ["Home", result["home"]],
        ["Key", result["key"] or "none"],
        ["Genes", ", ".join(gene_counts) or "none; `evox starter` adds some"],
        ["Journal", f"{result['journal']['bytes'] / 1024:,.0f} KiB"],
    ]
    pool_rows = [_build_pool_row(pool) for pool in result["pools"]]
    host_rows = [_build_host_row(host) for host in result["hosts"]]
    lines = [
        *format_table(overview_rows),
        "\nPools",
        *format_table(pool_rows, indent="  "),
        "\nHosts",
        *format_table(host_rows or [["none; see `evox install`"]], indent="  "),
    ]
    return Reply(result, "\n".join(lines))


def _build_pool_row(pool: PoolInfo) -> list[str]:
    usage = "read by hooks" if pool["trusted"] else "not read by hooks"
    details = pool["fault"] or pool["url"] or pool["path"]
    return [pool["name"], format_count(pool["genes"], "gene"), usage, details]


def _build_host_row(activity: HostActivity) -> list[str]:
    state = _STATE_TEMPLATES[activity["state"]].format(scope=activity["scope"])
    if activity["last_fired"]:
        last_call = f"last hook call {format_local_time(activity['last_fired'])}"
    elif activity["host"] == AGENTS_MD:
        last_call = "has no hooks"
    else:
        last_call = "no hook call yet"
    return [activity["host"], state, last_call]
