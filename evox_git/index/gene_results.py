"""The result types of `show` and `list`.

Those commands import this module for type checking only, because `typing` slows their start-up.
"""

from typing import TypedDict

from evox_git.records.base import RecordFields
from evox_git.records.gene_fields import GeneFields

# The payload of a ledger entry, plus its `verb`, timestamp (`at`), signer (`by`) and pool (`in`).
type HistoryEntry = RecordFields


class GeneDetails(GeneFields):
    """A gene's fields, with its state, location and ledger history."""

    id: str
    state: str
    pool: str
    path: str
    author: str
    shareable: bool
    hits: int
    negations: int
    superseded_by: list[str]
    withdrawals: list[str]
    history: list[HistoryEntry]


class ShowResult(GeneDetails):
    """`needs_review` is true if enough keys have negated the gene."""

    needs_review: bool


class GeneRow(TypedDict):
    """One gene in a listing."""

    id: str
    state: str
    summary: str
    tool: str | None
    created: str | None
    hits: int
    pool: str
    path: str


class ListGenesResult(TypedDict):
    genes: list[GeneRow]
    warnings: list[str]
