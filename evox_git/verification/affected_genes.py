"""The genes of the base that a change affects: duplicates, and those whose files it removes."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import batched
from typing import TypedDict

from evox_git.pool.fold import GeneState
from evox_git.pool.sources import read_record_bytes
from evox_git.pool.validation import ValidationResult, validate_record
from evox_git.text.duplicates import find_duplicate_pairs
from evox_git.verification.change_review import ChangeReview
from evox_git.verification.full_pool import compute_gene_states

# A larger change is a migration, which `evox lint` checks.
_MAX_ADDED_GENES = 50
# The genes that are read to find duplicates.
_MAX_CANDIDATES = 100
_MAX_PATHS_PER_COMMAND = 100


class StaleGene(TypedDict):
    """A gene whose fix names `paths`, which the change moves or deletes."""

    id: str
    summary: str
    paths: list[str]


def find_duplicates(review: ChangeReview) -> dict[str, list[ValidationResult]]:
    """Return the genes of the base and of the change that each added gene duplicates, by its id."""
    added_genes = {gene.id: gene for gene in review.genes}
    if not 0 < len(added_genes) <= _MAX_ADDED_GENES:
        return {}
    search_strings = {text for gene in review.genes for text in _list_search_strings(gene)}
    candidates = _search_genes(review, search_strings, _MAX_CANDIDATES)
    genes = {gene.id: gene for gene in candidates} | added_genes
    pairs = find_duplicate_pairs({gene_id: gene.gene or {} for gene_id, gene in genes.items()})
    pairs = [pair for pair in pairs if not added_genes.keys().isdisjoint(pair)]
    withdrawn_ids = _find_withdrawn_ids(review, genes, {item for pair in pairs for item in pair})
    duplicates: dict[str, list[ValidationResult]] = {}
    for first, second in pairs:
        if withdrawn_ids.isdisjoint((first, second)):
            duplicates.setdefault(first, []).append(genes[second])
            duplicates.setdefault(second, []).append(genes[first])
    return duplicates


def find_stale_genes(review: ChangeReview, base: str) -> list[StaleGene]:
    """Return the current genes that reference a file which the change to `base` removes."""
    tree = review.head_tree
    if not tree.prefix or not review.base_trust.links:  # Only an embedded pool is next to code.
        return []
    arguments = ("diff", "--name-only", "-z", "--no-renames", "--diff-filter=D")
    output = tree.repository.try_query(*arguments, base, tree.revision, "--") or ""
    removed_paths = set(filter(None, output.split("\0")))
    candidates = _search_genes(review, removed_paths)
    genes = {gene.id: gene for gene in candidates}
    stale_genes: list[StaleGene] = [
        {"id": gene.id, "summary": gene.gene["summary"], "paths": sorted(paths)}
        for gene in genes.values()
        if gene.gene and (paths := removed_paths.intersection(gene.gene.get("references", ())))
    ]
    withdrawn_ids = _find_withdrawn_ids(review, genes, [gene["id"] for gene in stale_genes])
    return [gene for gene in stale_genes if gene["id"] not in withdrawn_ids]


def _search_genes(
    review: ChangeReview, strings: Collection[str], max_count: int | None = None
) -> Iterator[ValidationResult]:
    """Yield up to `max_count` genes of the merge whose files contain the rarest of `strings`."""
    if not strings:
        return
    tree = review.head_tree
    options = ("-o", "-z", "-F", "--text", "--no-color", "--no-line-number", "--no-column")
    arguments = ("grep", *options, "--full-name", "-f", "-", tree.revision, "--")
    stdin = "\n".join(strings).encode(errors="surrogateescape")
    result = tree.repository.run_unchecked(*arguments, f"{tree.prefix}genes", stdin=stdin)
    lines = dict.fromkeys(result.stdout.decode(errors="surrogateescape").split("\n")[:-1])
    matches = [line.partition("\0")[::2] for line in lines]
    file_counts = Counter(text for _, text in matches)
    matches.sort(key=lambda match: file_counts[match[1]])
    name_prefix = f"{tree.revision}:{tree.prefix}"
    paths = list(dict.fromkeys(name.removeprefix(name_prefix) for name, _ in matches))
    for batch in batched(paths[:max_count], _MAX_PATHS_PER_COMMAND, strict=False):
        for file in tree.list_files(*batch):
            data = read_record_bytes(tree, file)
            record = validate_record(review.head_trust, file.path, data)
            if record.gene:
                yield record


def _list_search_strings(record: ValidationResult) -> list[str]:
    """Return the longest signals of a gene and the start of its fix, which a duplicate shares."""
    fields = record.gene or {}
    signals = sorted(fields.get("signals", ()), key=len)[-2:]
    # YAML can escape a quote or wrap a line, so search for a short run of plain characters.
    runs = (re.findall(r"[\w ./=-]{4,40}", text) for text in (*signals, fields["fix"]))
    return [max(texts, key=len).strip() for texts in runs if texts]


def _find_withdrawn_ids(
    review: ChangeReview, genes: dict[str, ValidationResult], gene_ids: Iterable[str]
) -> set[str]:
    """Return those of `gene_ids` that are quarantined or superseded after the merge."""
    gene_ids = set(gene_ids)
    if not gene_ids:
        return set()
    successors = list(_search_genes(review, gene_ids))
    genes = genes | {gene.id: gene for gene in successors}
    subjects = gene_ids | {gene.id for gene in successors}
    entries = review.base_lookup.find_entries(subjects) + review.entries
    states, _ = compute_gene_states(genes, entries)
    withdrawn_states = (GeneState.QUARANTINED, GeneState.SUPERSEDED)
    return {gene_id for gene_id in gene_ids if states[gene_id] in withdrawn_states}
