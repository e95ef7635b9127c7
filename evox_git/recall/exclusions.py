"""Decide whether a query is one of a gene's look-alike errors, instead of its own error.

Both resemble the gene, so only the terms in which they differ are evidence.
"""

from collections.abc import Iterable
from functools import lru_cache

from evox_git.text.gene_features import GeneFeatures
from evox_git.text.line import Line
from evox_git.text.output import extract_excerpt, extract_messages, has_error_keyword

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.records.gene_fields import GeneFields

# The fraction of a look-alike's distinguishing terms that a query must contain.
_MIN_COVERAGE = 0.6


def is_excluded(fields: GeneFields, excluded_errors: list[str], query_text: str) -> bool:
    """Return whether `query_text` is closer to one of `excluded_errors` than to the gene's own."""
    query_terms = _collect_terms(_parse_lines(query_text))
    own_errors = _list_own_errors(fields)
    for excluded in excluded_errors:
        if query_terms == _collect_terms(_parse_lines(excluded)):
            return True
        if all(_is_closer(fields, query_terms, excluded, own) for own in own_errors):
            return True
    return False


def is_own_error(fields: GeneFields, text: str) -> bool:
    """Return whether `text` has exactly the terms of the gene's `error` or of a variant."""
    terms = _collect_terms(_parse_lines(text))
    return any(terms == _collect_terms(_parse_lines(own)) for own in _list_own_errors(fields))


def _list_own_errors(fields: GeneFields) -> list[str]:
    return [fields.get("error", ""), *fields.get("error_variants", ())]


def _is_closer(fields: GeneFields, query_terms: set[str], excluded: str, own: str) -> bool:
    excluded_terms = _find_distinguishing_terms(fields, excluded, own)
    own_terms = _find_distinguishing_terms(fields, own, excluded)
    own_coverage = _compute_fraction(own_terms, query_terms)
    if not excluded_terms:  # The look-alike is a part of the gene's own error.
        is_contained = _collect_terms(_parse_lines(excluded)) <= query_terms
        return is_contained and bool(own_terms) and own_coverage == 0
    coverage = _compute_fraction(excluded_terms, query_terms)
    return coverage >= _MIN_COVERAGE and coverage > own_coverage


def _find_distinguishing_terms(fields: GeneFields, error: str, other_error: str) -> set[str]:
    """Return the terms of `error` that `other_error` lacks, from its failing lines if possible."""
    other_terms = _collect_terms(_parse_lines(other_error))
    lines = _parse_lines(error)
    failing_lines = [line for line in lines if has_error_keyword(line.text)]
    key_lines = GeneFeatures({**fields, "error": error}).key_lines
    for candidate_lines in (key_lines, failing_lines, lines):
        if terms := _collect_terms(candidate_lines) - other_terms:
            # A number is usually incidental, unless it is the only difference.
            return {term for term in terms if not term.isdigit()} or terms
    return set()


def _compute_fraction(terms: set[str], query_terms: set[str]) -> float:
    return len(terms & query_terms) / len(terms) if terms else 0


@lru_cache(maxsize=64)
def _parse_lines(text: str) -> list[Line]:
    return list(map(Line, extract_messages(extract_excerpt(text)).values()))


def _collect_terms(lines: Iterable[Line]) -> set[str]:
    return {term for line in lines for term in line.terms}
