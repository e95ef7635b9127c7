"""Open, close and audit sessions.

The ledger receives the ids, times and outcome. The task and the conclusion stay in the journal.
"""

import os
from enum import StrEnum
from typing import TypedDict

from evox_git.errors import InputError, NotFoundError
from evox_git.index.pool_index import PoolIndex
from evox_git.index.pool_set import PoolSet
from evox_git.journal.event_log import JournalEventKind, record_event
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.pool.sessions import SESSION_VERBS, find_pairing_errors
from evox_git.records.verbs import Verb
from evox_git.store.identity import load_existing_signer
from evox_git.store.transaction import open_transaction


class SessionOutcome(StrEnum):
    DONE = "done"
    FAILED = "failed"
    ABANDONED = "abandoned"


class OpenedSession(TypedDict):
    session: str
    pool: str
    commit: str | None


class CloseCommit(TypedDict):
    closed: list[str]
    pool: str
    commit: str | None


class ClosedSession(CloseCommit):
    session: str
    outcome: SessionOutcome


class UnpairedSession(TypedDict):
    session: str
    rule: str
    message: str
    at: str
    by: str
    pool: str


class SessionAudit(TypedDict):
    session: list[str]
    unpaired: list[UnpairedSession]
    closed: list[str]


def open_session(
    pools: PoolSet, location: PoolLocation, task: str, gene_ids: list[str]
) -> OpenedSession:
    """Record in the pool at `location` that `task` began with the recalled `gene_ids`."""
    session_id = os.urandom(32).hex()
    with open_transaction(pools, location) as change:
        listed_ids = gene_ids
        if location.kind != PoolKind.PERSONAL:
            # A team's ledger must not reveal the ids of private genes.
            listed_ids = [gene_id for gene_id in gene_ids if change.state.get_record_path(gene_id)]
        change.add_entry(Verb.OPEN, session_id, {"genes": listed_ids})
        change.title = f"Open session {session_id[:12]}"
    record_event(JournalEventKind.SESSION_OPEN, session=session_id, text=task, genes=gene_ids)
    return {"session": session_id, "pool": location.name, "commit": change.commit}


def close_session(
    pools: PoolSet, indexes: list[PoolIndex], prefix: str, conclusion: str, outcome: SessionOutcome
) -> ClosedSession:
    """Close the user's open session whose id starts with `prefix`, in the first of `indexes`."""
    for index in _select_writable(indexes):
        session_ids = [s for s in _list_open_sessions(index) if s.startswith(prefix.lower())]
        if len(session_ids) > 1:
            short_ids = ", ".join(session_id[:12] for session_id in session_ids[:8])
            raise InputError(
                f"You have {len(session_ids)} open sessions: {short_ids}.",
                "Name one with --session, or close them all with `evox session audit --close`.",
            )
        if not session_ids:
            continue
        commit = _commit_close_entries(pools, index, session_ids, outcome)
        if commit["closed"]:
            (session_id,) = session_ids
            record_event(
                JournalEventKind.SESSION_CLOSE, session=session_id, text=conclusion, outcome=outcome
            )
            return {"session": session_id, "outcome": outcome, **commit}
    description = f"open session {prefix[:12]}" if prefix else "open session"
    raise NotFoundError(
        f"You have no {description} in the pools in use.", "List them with `evox session audit`."
    )


def audit_sessions(pools: PoolSet, indexes: list[PoolIndex], close: bool) -> SessionAudit:
    """List the unpaired sessions of `indexes`. With `close`, first abandon the user's open ones."""
    closed_ids: list[str] = []
    unpaired: list[UnpairedSession] = []
    for index in _select_writable(indexes):
        open_ids = _list_open_sessions(index) if close else []
        if open_ids:
            commit = _commit_close_entries(pools, index, open_ids, SessionOutcome.ABANDONED)
            closed_ids += commit["closed"]
        for error in find_pairing_errors(index.find_entries(*SESSION_VERBS)):
            unpaired.append(
                {
                    "session": error.session,
                    "rule": error.rule,
                    "message": error.message,
                    "at": error.entry.timestamp,
                    "by": pools.get_author_name(error.entry.signer),
                    "pool": index.location.name,
                }
            )
    for session_id in closed_ids:
        record_event(
            JournalEventKind.SESSION_CLOSE, session=session_id, outcome=SessionOutcome.ABANDONED
        )
    return {
        "session": [row["session"] for row in unpaired],
        "unpaired": unpaired,
        "closed": closed_ids,
    }


def _select_writable(indexes: list[PoolIndex]) -> list[PoolIndex]:
    return [index for index in indexes if index.location.has_work_tree]


def _list_open_sessions(index: PoolIndex) -> list[str]:
    """Return the ids of the sessions in `index` that the user opened and has not closed."""
    signer = load_existing_signer()
    if signer is None:
        return []
    errors = find_pairing_errors(index.find_entries(*SESSION_VERBS, signer=signer.key))
    return [error.session for error in errors if error.rule == "open-without-close"]


def _commit_close_entries(
    pools: PoolSet, index: PoolIndex, session_ids: list[str], outcome: SessionOutcome
) -> CloseCommit:
    with open_transaction(pools, index.location) as change:
        # Check again under the lock: another process may have closed a session in the meantime.
        open_ids = [
            session_id
            for session_id in session_ids
            if not any(index.find_entries(Verb.CLOSE, subject=session_id, signer=change.signer.key))
        ]
        for session_id in open_ids:
            change.add_entry(Verb.CLOSE, session_id, {"outcome": outcome})
        is_single = len(session_ids) == 1
        change.title = f"Close session {session_ids[0][:12]}" if is_single else "Close sessions"
    return {"closed": open_ids, "pool": index.location.name, "commit": change.commit}
