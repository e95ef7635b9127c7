"""Check for work that waits for a pool's maintainers: join requests and upgrades."""

from collections.abc import Iterator

import evox_git
from evox_git.doctor.diagnostics import Diagnostic, create_warning, format_command
from evox_git.errors import InputError
from evox_git.exchange.join_requests import list_requests
from evox_git.pool.locations import PoolLocation, is_pool
from evox_git.pool.trust import TrustChain
from evox_git.scaffold.manifest import MANIFEST_NAME, read_manifest


def check_join_requests(location: PoolLocation, trust: TrustChain) -> Iterator[Diagnostic]:
    """Fetch and report the waiting join requests of the pool at `location`."""
    for request in list_requests(location, trust, fetch=True).waiting:
        message = f"{request['name']} requests to join pool {location.name}."
        yield create_warning("join-request", message, request["accept_command"])


def check_template(location: PoolLocation) -> Iterator[Diagnostic]:
    """Report if the workflows, hooks and checker of the checkout `location` are not this evox's."""
    if not is_pool(location.root):  # a sparse checkout
        return
    try:
        manifest = read_manifest(location.root)
    except InputError as error:
        remedy = format_command("git", "-C", location.root, "log", "--", MANIFEST_NAME)
        yield create_warning("bad-manifest", f"{error.cause} Restore an earlier version.", remedy)
        return
    if manifest and manifest.is_from_newer_version:
        message = (
            f"Pool {location.name} uses evox {manifest.version}, and this is "
            f"{evox_git.__version__}."
        )
        yield create_warning("evox-outdated", message, "Install evox as the pool's README says.")
    elif not manifest or not manifest.is_current:
        message = f"The workflows, hooks and checker of pool {location.name} are out of date."
        remedy = format_command("evox", "upgrade", "--pool", location.root)
        yield create_warning("upgrade-due", message, remedy)
