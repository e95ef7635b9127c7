"""The JSON results of recall and lint. The hook path imports this module only for type checking."""

from typing import NotRequired, TypedDict


class RecalledGene(TypedDict):
    id: str
    summary: str
    avoid: str
    fix: str
    score: float
    matched: list[str]
    author: str
    pool: str
    path: str
    proof: str | None
    needs_review: bool
    # For a gene with `applies_to`: where it applies, as text.
    scope: NotRequired[str]
    # For a stale gene: the files in `references` that the checkout lacks.
    stale: NotRequired[list[str]]
    # With `explain`: each feature's contribution to the log-odds, and the feedback factors.
    evidence: NotRequired[dict[str, float]]
    standing: NotRequired[dict[str, float]]
    # Only in hooks: the hashes of the commands and paths that triggered the gene.
    targets: NotRequired[list[str]]


class TriggeredGene(RecalledGene):
    """A gene whose trigger is `matched`. If it `blocks`, the tool call must not run yet."""

    blocks: bool


class SuppressedGene(TypedDict):
    id: str
    summary: str
    score: float
    reason: str
    evidence: dict[str, float]


class RecallResult(TypedDict):
    results: list[RecalledGene]
    held_back: NotRequired[list[SuppressedGene]]
    warnings: list[str]
