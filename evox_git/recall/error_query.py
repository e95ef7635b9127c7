"""A query that matches a program's output against the errors of genes."""

from collections.abc import Iterator, Mapping, Sequence

from evox_git.index import postings
from evox_git.index.postings import GeneFilter
from evox_git.recall.alignment import MIN_MESSAGE_COVERAGE, Alignment
from evox_git.recall.error_features import ErrorFeatureExtractor, LineContext, score_signals
from evox_git.recall.query import Evidence, Query
from evox_git.recall.weights import ERROR_WEIGHTS
from evox_git.text.gene_features import GeneFeatures
from evox_git.text.line import Line
from evox_git.text.output import (
    extract_excerpt,
    extract_messages,
    has_error_keyword,
    join_wrapped_lines,
)
from evox_git.text.terms import compute_coverage, get_weight, sum_weights

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection


class ErrorQuery(Query):
    weights = ERROR_WEIGHTS
    is_exclusive = False
    min_independent_odds = 10.0

    def __init__(self, text: str) -> None:
        self._excerpt = extract_excerpt(text)
        # Last line first: when a message repeats, its last occurrence ended the run.
        messages = reversed(join_wrapped_lines(extract_messages(self._excerpt)).items())
        self._lines = [Line(message, index) for index, message in messages]
        self._has_error_keyword = any(has_error_keyword(line.text) for line in self._lines)
        self._contexts: dict[Line, LineContext] = {}

    def find_candidates(
        self, databases: Sequence[Connection], gene_filter: GeneFilter
    ) -> dict[str, GeneFeatures]:
        term_weights = {term: get_weight(term) for line in self._lines for term in line.terms}
        term_weights.update((bigram, 1.0) for line in self._lines for bigram in line.bigrams)
        return postings.find_candidates(databases, term_weights, gene_filter, min_score_ratio=0.25)

    def collect_evidence(self, genes: Mapping[str, GeneFeatures]) -> Iterator[tuple[str, Evidence]]:
        alignments = {gene_id: self._align_key_lines(gene) for gene_id, gene in genes.items()}
        # If any gene requires another name in the same message, that name is significant.
        significant_names: dict[Line, set[str]] = {}
        for gene_alignments in alignments.values():
            for alignment in gene_alignments:
                names = significant_names.setdefault(alignment.line, set())
                if alignment.coverage > 0.7:
                    names.update(alignment.substitute_terms)

        for gene_id, gene in genes.items():
            for alignment in alignments[gene_id]:
                extractor = self._create_extractor(gene, alignment.line)
                names = significant_names[alignment.line]
                yield gene_id, extractor.extract_alignment_evidence(alignment, names)
            line = self._find_signal_line(gene)
            # Signals must not override the result of comparing a line word by word.
            if line and not any(_is_same_message(line, a.line) for a in alignments[gene_id]):
                extractor = self._create_extractor(gene, line)
                yield gene_id, extractor.extract_signal_evidence(self._has_error_keyword)
                if keyword_evidence := extractor.extract_keyword_evidence():
                    yield gene_id, keyword_evidence

    def _align_key_lines(self, gene: GeneFeatures) -> list[Alignment]:
        alignments = []
        for template in gene.key_lines:
            line = self._find_most_similar_line(gene, template)
            # The unordered coverage is cheap to compute, and excludes most lines.
            coverage = compute_coverage(template.fixed_terms & line.terms, template.fixed_terms)
            if coverage >= MIN_MESSAGE_COVERAGE / 2:
                alignments.append(Alignment(gene, template, line))
        return [alignment for alignment in alignments if alignment.coverage >= MIN_MESSAGE_COVERAGE]

    def _find_most_similar_line(self, gene: GeneFeatures, template: Line) -> Line:
        key_terms = template.fixed_terms | (template.terms & gene.signal_terms)
        return max(
            self._lines,
            key=lambda line: len(line.terms & key_terms) + len(line.bigrams & template.bigrams),
        )

    def _find_signal_line(self, gene: GeneFeatures) -> Line | None:
        """Return the output line that best matches the signals of `gene`, if it matches enough."""
        signal_terms = gene.signal_terms - gene.tool_terms

        def score_line(line: Line) -> float:
            return (
                score_signals(gene, (signal for signal in gene.signals if signal.is_in(line)))
                + sum_weights(line.terms & signal_terms) / 2
                + has_error_keyword(line.text) / 2
            )

        lines = [line for line in self._lines if not signal_terms.isdisjoint(line.terms)]
        lines.sort(key=lambda line: sum_weights(line.terms & signal_terms), reverse=True)
        best_line = max(lines[:4], key=score_line, default=None)
        return best_line if best_line and score_line(best_line) >= 1 else None

    def _create_extractor(self, gene: GeneFeatures, line: Line) -> ErrorFeatureExtractor:
        if line not in self._contexts:
            self._contexts[line] = LineContext(self._excerpt, self._lines, line.index)
        return ErrorFeatureExtractor(gene, line, self._contexts[line])


def _is_same_message(first: Line, second: Line) -> bool:
    return first.fixed_terms <= second.fixed_terms or second.fixed_terms <= first.fixed_terms
