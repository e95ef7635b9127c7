"""The local refs that mirror the user's share branches. `share` writes them; `amend` reads them."""

from evox_git.git.repository import Repository

SENT_REF_PREFIX = "refs/evox/sent/"


def list_sent_refs(repository: Repository) -> list[str]:
    """Return the refs of the share branches in `repository`, as of the last `share`."""
    return repository.run("for-each-ref", "--format=%(refname)", SENT_REF_PREFIX).split()
