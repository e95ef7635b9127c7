"""Record the start and the end of tasks as sessions."""

from evox_git.api.recall import recall
from evox_git.errors import InputError
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.pool.locations import get_personal_pool
from evox_git.recall.results import RecallResult
from evox_git.store import sessions
from evox_git.store.sessions import ClosedSession, OpenedSession, SessionAudit, SessionOutcome
from evox_git.store.transaction import select_destination


class OpenSessionResult(OpenedSession, RecallResult):
    """The new session, and the genes that its task recalled."""


@retry_on_corruption
def open_session(
    task: str, *, pool: str | None = None, cwd: str | None = None
) -> OpenSessionResult:
    """Recall the genes for `task`, and record that it began."""
    if not task.strip():
        raise InputError("The task is empty.", "Describe the task in one line.")
    recalled = recall(query=task, pool=pool, cwd=cwd)
    gene_ids = [gene["id"] for gene in recalled["results"]]
    location = select_destination(cwd, pool, prefer_checkout=True)
    if location.prefix and not pool:  # never write to the user's branch of a code repository
        location = get_personal_pool()
    with PoolSet([location]) as pools:
        return {**sessions.open_session(pools, location, task, gene_ids), **recalled}


@retry_on_corruption
def close_session(
    conclusion: str,
    session: str | None = None,
    *,
    outcome: str = "done",
    pool: str | None = None,
    cwd: str | None = None,
) -> ClosedSession:
    """Close the session whose id starts with `session`, or the user's only open session."""
    if not conclusion.strip():
        raise InputError("The conclusion is empty.", "Describe in one line how the task ended.")
    if outcome not in SessionOutcome:
        raise InputError(
            f"The outcome is `{outcome}`.", f"Give one of {', '.join(SessionOutcome)}."
        )
    with PoolSet.open(cwd, pool) as pools:
        indexes = pools.indexes[:1] if pool else pools.indexes
        prefix = session or ""
        return sessions.close_session(pools, indexes, prefix, conclusion, SessionOutcome(outcome))


@retry_on_corruption
def audit(*, close: bool = False, pool: str | None = None, cwd: str | None = None) -> SessionAudit:
    """List the unpaired sessions. With `close`, first close the user's open ones as abandoned."""
    with PoolSet.open(cwd, pool) as pools:
        indexes = pools.indexes[:1] if pool else pools.indexes
        return sessions.audit_sessions(pools, indexes, close)
