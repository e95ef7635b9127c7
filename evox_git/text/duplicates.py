"""Find the genes of a collection that describe one pitfall."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations
from typing import Any

from evox_git.text.gene_features import GeneFeatures
from evox_git.text.terms import get_weight

# Genes are compared only within small groups, so that the time is linear in their number.
_MAX_GROUP_SIZE = 8
_GROUPS_PER_GENE = 3


def normalize_fix(fix: str) -> str:
    """Return `fix` without differences in case, spacing, backticks and the final full stop."""
    return " ".join(fix.replace("`", "").lower().split()).rstrip(".")


def is_duplicate(first: GeneFeatures, second: GeneFeatures) -> bool:
    """Return whether two genes have the same problem or fix, and can apply in the same project."""
    scopes = [gene.fields.get("applies_to") for gene in (first, second)]
    if all(scopes) and scopes[0] != scopes[1]:
        return False
    has_same_fix = normalize_fix(first.fields["fix"]) == normalize_fix(second.fields["fix"])
    return has_same_fix or first.is_near_duplicate(second)


def find_duplicate_pairs(genes: Mapping[str, Mapping[str, Any]]) -> list[tuple[str, str]]:
    """Return the sorted id pairs of the duplicates in `genes`, unless one supersedes the other."""
    features = {gene_id: GeneFeatures(genes[gene_id]) for gene_id in sorted(genes)}
    return [
        (first, second)
        for first, second in sorted(_select_candidate_pairs(features))
        if first not in genes[second].get("supersedes", ())
        and second not in genes[first].get("supersedes", ())
        and is_duplicate(features[first], features[second])
    ]


def _select_candidate_pairs(genes: Mapping[str, GeneFeatures]) -> set[tuple[str, str]]:
    """Return the pairs of `genes` that share a fix, an error line, their signals or a rare term."""
    identical_groups: dict[object, list[str]] = defaultdict(list)
    ids_by_term = defaultdict(list)
    for gene_id, gene in genes.items():
        lines = [("line", *sorted(line.terms)) for line in gene.key_lines[:1]]
        for key in (normalize_fix(gene.fields["fix"]), frozenset(gene.signal_terms), *lines):
            identical_groups[key].append(gene_id)
        for term in filter(get_weight, gene.subject_terms | gene.signal_terms):
            ids_by_term[term].append(gene_id)
    pairs = {(group[0], gene_id) for group in identical_groups.values() for gene_id in group[1:]}
    rare_terms = set()
    for gene in genes.values():
        terms = gene.subject_terms | gene.signal_terms
        sizes = sorted((len(ids_by_term.get(term, ())), term) for term in terms)
        shared_terms = [term for size, term in sizes if 1 < size <= _MAX_GROUP_SIZE]
        rare_terms.update(shared_terms[:_GROUPS_PER_GENE])
    return pairs.union(*(combinations(ids_by_term[term], 2) for term in rare_terms))
