"""Compare one line of a gene's error with one line of an output."""

from itertools import pairwise

from evox_git.text.gene_features import GeneFeatures
from evox_git.text.line import CLASS_STEMS, Line, select_error_classes
from evox_git.text.terms import compute_coverage, sum_weights

# The coverage from which a line is an occurrence of the gene's message.
MIN_MESSAGE_COVERAGE = 0.55


class Alignment:
    """The differences between `template`, a key line of `gene`, and the output line `line`."""

    def __init__(self, gene: GeneFeatures, template: Line, line: Line) -> None:
        self.template = template
        self.line = line
        substitutions = _find_substitutions(template, line)
        # Many programs print an exception's message without its class.
        omitted_classes = select_error_classes(template.terms) - line.terms - substitutions.keys()
        fixed_terms = template.fixed_terms - omitted_classes
        names = template.terms - template.fixed_terms
        required_terms = gene.get_required_terms(template) - omitted_classes

        self.coverage = _compute_ordered_coverage(fixed_terms, template, line)
        self.shared_terms = (fixed_terms | required_terms) & line.terms
        self.shared_names = names & line.terms
        self.missing_terms = required_terms - line.terms

        # A substitute is acceptable if the author also mentions it.
        substitutable_terms = {
            term
            for term, substitutes in substitutions.items()
            if sum_weights(substitutes & gene.author_terms) >= 0.5
        }
        # The required terms that the output contradicts, and what it has in their place.
        self.contradicted_terms = (self.missing_terms - substitutable_terms) & (
            names | substitutions.keys()
        )
        self.replaced_terms = self.contradicted_terms & substitutions.keys()
        self.substitute_terms = {
            substitute
            for term in self.contradicted_terms
            for substitute in substitutions.get(term, ())
        }

        accepts_any_name = required_terms.isdisjoint(names)
        self.has_other_name = accepts_any_name and any(
            not term.isdigit() for term in names & substitutions.keys()
        )
        self.has_other_name_type = accepts_any_name and _has_name_type_mismatch(template, line)


def _compute_ordered_coverage(terms: set[str], template: Line, line: Line) -> float:
    """Average the coverage of `terms` by `line` in any order and in the order of `template`."""
    present_terms = terms & line.terms
    ordered_terms = present_terms
    if template.bigrams:
        ordered_terms = present_terms.intersection(
            " ".join(template.bigrams & line.bigrams).split()
        )
    return (compute_coverage(present_terms, terms) + compute_coverage(ordered_terms, terms)) / 2


def _has_name_type_mismatch(template: Line, line: Line) -> bool:
    template_types = set(map(_classify_name, template.quoted_names))
    line_types = set(map(_classify_name, line.quoted_names))
    return bool(template_types and line_types) and template_types.isdisjoint(line_types)


def _classify_name(name: str) -> str:
    """Distinguish command lines, numbers, paths and single words such as package names."""
    if " " in name:
        return "phrase"
    if name[:1].isdigit():
        return "numeric path" if "/" in name else "number"
    return "path" if "/" in name or "." in name else "word"


def _find_substitutions(template: Line, line: Line) -> dict[str, set[str]]:
    """Map each term of `template` that `line` lacks to the terms beside the same neighbour."""
    substitutions: dict[str, set[str]] = {}
    for direction in (1, -1):
        new_pairs = [
            pair
            for pair in pairwise(line.term_sequence[::direction])
            if pair[1] not in template.terms
        ]
        for neighbour, term in pairwise(template.term_sequence[::direction]):
            if term in line.terms:
                continue
            substitutes = {second for first, second in new_pairs if first == neighbour}
            # A number where a fixed word was shows that the word is omitted, not replaced.
            if term in template.fixed_terms:
                substitutes = {word for word in substitutes if not word.isdigit()}
            if substitutes:
                substitutions.setdefault(term, set()).update(substitutes)
    if new_classes := select_error_classes(line.terms).difference(template.terms, CLASS_STEMS):
        for term in select_error_classes(template.terms).difference(line.terms, CLASS_STEMS):
            substitutions[term] = new_classes
    for symbol in template.symbols - line.symbols:
        substitutions[symbol] = line.symbols - template.symbols
    return substitutions
