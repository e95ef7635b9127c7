"""Summarize hits and negations by gene."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NotRequired, TypedDict

from evox_git.pool.fold import SignedEntry
from evox_git.records.verbs import Verb


class GeneReportRow(TypedDict):
    """A row about one gene. `summary` and `state` are added to the rows that a report lists."""

    id: str
    summary: NotRequired[str]
    state: NotRequired[str]


class GeneFeedback(GeneReportRow):
    """A gene's feedback: the models and hosts of its hits, and the causes of its negations."""

    hits: int
    negations: int
    models: list[str]
    hosts: list[str]
    causes: dict[str, int]


def summarize_by_gene(entries: Iterable[SignedEntry]) -> dict[str, GeneFeedback]:
    """Summarize the `hit` and `negate` `entries` of each gene, by gene id."""
    entries_by_gene = defaultdict(list)
    for entry in entries:
        entries_by_gene[entry.subject].append(entry)
    return {
        gene_id: _summarize_entries(gene_id, gene_entries)
        for gene_id, gene_entries in entries_by_gene.items()
    }


def list_confirmed_genes(rows: Iterable[GeneFeedback]) -> list[GeneFeedback]:
    """Return the `rows` with hits from several models or several hosts, the most varied first."""
    return sorted(
        (row for row in rows if len(row["models"]) > 1 or len(row["hosts"]) > 1),
        key=lambda row: (-len(row["models"] + row["hosts"]), -row["hits"], row["id"]),
    )


def list_negated_genes(rows: Iterable[GeneFeedback]) -> list[GeneFeedback]:
    """Return the `rows` with negations, the most negated first.

    `not-relevant` concerns the match rather than the fix, so it is ignored.
    """

    def count_negations(row: GeneFeedback) -> int:
        return row["negations"] - row["causes"].get("not-relevant", 0)

    return sorted(
        filter(count_negations, rows),
        key=lambda row: (-count_negations(row), row["hits"], row["id"]),
    )


def _summarize_entries(gene_id: str, entries: list[SignedEntry]) -> GeneFeedback:
    hits = [entry for entry in entries if entry.verb == Verb.HIT]
    negations = [entry for entry in entries if entry.verb == Verb.NEGATE]
    causes = Counter(_get_label(entry, "cause") or "unstated" for entry in negations)
    return {
        "id": gene_id,
        "hits": len(hits),
        "negations": len(negations),
        "models": sorted({_get_label(entry, "model") for entry in hits} - {""}),
        "hosts": sorted({_get_label(entry, "host") for entry in hits} - {""}),
        "causes": dict(causes.most_common()),
    }


def _get_label(entry: SignedEntry, name: str) -> str:
    return str(entry.payload.get(name, "")).strip().lower()
