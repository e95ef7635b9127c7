"""Fold ledger entries into gene states. The result does not depend on the order of the entries.

Hooks import this module, so it does not import `typing` or `dataclasses`.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from enum import StrEnum

from evox_git.records.verbs import Verb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.records.base import RecordFields


class GeneState(StrEnum):
    """The review state of a gene. Only an approved gene is recalled."""

    PENDING = "pending"
    APPROVED = "approved"
    QUARANTINED = "quarantined"
    SUPERSEDED = "superseded"


class WithdrawalKind(StrEnum):
    """How a gene was withdrawn."""

    QUARANTINE = "quarantine"
    SUPERSESSION = "supersession"
    PURGE = "purge"
    REVOCATION = "revocation"  # of the key that signed or approved it


# The verbs that are decisions, and the state that each sets.
DECISION_STATES: dict[str, GeneState] = {
    Verb.APPROVE: GeneState.APPROVED,
    Verb.QUARANTINE: GeneState.QUARANTINED,
}


class SignedEntry:
    """A ledger entry, with the id (`record_id`) and the `signer` of its ledger file."""

    __slots__ = ("id", "payload", "record_id", "signer", "subject", "timestamp", "verb")

    def __init__(
        self,
        id: str,
        record_id: str,
        signer: str,
        verb: str,
        subject: str,
        timestamp: str,
        payload: RecordFields,
    ) -> None:
        self.id = id
        self.record_id = record_id
        self.signer = signer
        self.verb = verb
        self.subject = subject
        self.timestamp = timestamp
        self.payload = payload


def get_sort_key(entry: SignedEntry) -> tuple[str, str]:
    """Return the key that orders entries: by timestamp, then by id."""
    return entry.timestamp, entry.id


def find_latest_entry(entries: Iterable[SignedEntry]) -> SignedEntry | None:
    return max(entries, key=get_sort_key, default=None)


def resolve_decisions(entries: Iterable[SignedEntry]) -> dict[str, SignedEntry]:
    """Return the latest approval or quarantine in `entries`, by gene id."""
    decisions: dict[str, SignedEntry] = {}
    for entry in entries:
        if entry.verb in DECISION_STATES:
            previous = decisions.get(entry.subject)
            if previous is None or get_sort_key(entry) > get_sort_key(previous):
                decisions[entry.subject] = entry
    return decisions


def get_id_list(entry: SignedEntry, name: str) -> list[str]:
    """Return the payload field `name` of `entry`, which the format allows to be a single string."""
    value = entry.payload.get(name, [])
    return [value] if isinstance(value, str) else list(value)


def get_text_key(entry: SignedEntry) -> str:
    """Return the key of the text that `entry` quarantines; empty if it has none."""
    text_key = entry.payload.get("text")
    return text_key if entry.verb == Verb.QUARANTINE and isinstance(text_key, str) else ""


def get_successor_id(entry: SignedEntry) -> str:
    """Return the gene that replaced the subject, if `entry` is a quarantine that records that."""
    gene_id = entry.payload.get("successor")
    return gene_id if entry.verb == Verb.QUARANTINE and isinstance(gene_id, str) else ""


def collect_lifted_ids(entries: Iterable[SignedEntry]) -> set[str]:
    """Return the ids of the withdrawals that the approvals among `entries` name."""
    approvals = (entry for entry in entries if entry.verb == Verb.APPROVE)
    return {entry_id for entry in approvals for entry_id in get_id_list(entry, "lifts")}


def list_open_quarantines(entries: Iterable[SignedEntry]) -> list[SignedEntry]:
    """Return the quarantines that follow the last approval among the `entries` on one gene."""
    quarantines: list[SignedEntry] = []
    for entry in sorted(entries, key=get_sort_key):
        if entry.verb == Verb.APPROVE:
            quarantines.clear()
        elif entry.verb == Verb.QUARANTINE:
            quarantines.append(entry)
    return quarantines


def list_quarantines_in_effect(entries: Collection[SignedEntry]) -> list[SignedEntry]:
    """Return the open quarantines, and the earlier ones with a text key that no approval names."""
    open_ids = {entry.id for entry in list_open_quarantines(entries)}
    lifted_ids = collect_lifted_ids(entries)
    return [
        entry
        for entry in entries
        if entry.id in open_ids or (get_text_key(entry) and entry.id not in lifted_ids)
    ]


def map_successors(
    supersedes: Mapping[str, Iterable[str]], is_approved: Callable[[str], bool]
) -> dict[str, list[str]]:
    """Map each superseded gene id to the approved genes that supersede it, even transitively.

    `supersedes` maps a gene id to the ids in that gene's `supersedes` field.
    """
    successors: dict[str, list[str]] = {}
    for successor_id in sorted(filter(is_approved, supersedes)):
        visited_ids = set()
        stack = list(supersedes[successor_id])
        while stack:
            gene_id = stack.pop()
            if gene_id not in visited_ids:
                visited_ids.add(gene_id)
                successors.setdefault(gene_id, []).append(successor_id)
                stack.extend(supersedes.get(gene_id, ()))
    return successors


def compute_gene_state(decision: SignedEntry | None, superseded: bool) -> GeneState:
    """Return the state of a gene whose latest decision is `decision`."""
    state = DECISION_STATES[decision.verb] if decision else GeneState.PENDING
    if decision and get_successor_id(decision):
        return GeneState.SUPERSEDED
    if superseded and state != GeneState.QUARANTINED:
        return GeneState.SUPERSEDED
    return state
