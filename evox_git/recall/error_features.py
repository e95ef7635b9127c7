"""Extract the features that compare one output line with one gene.

There are five match types, each with its own weights:

- `message`: the output has a key line of the gene's error, with the names that the gene requires.
- `sibling`: the output has the key line with other names, so much more evidence is needed.
- `signals`: the output has no key line, but another line contains the gene's signals.
- `description`: the gene has no error, and a line contains some of its signals and summary.
- `keywords`: the gene has no error, and the output contains all of its signals.

The feature names are the keys of `weights.ERROR_WEIGHTS`, and `recall --explain` prints them.
"""

from collections.abc import Iterable
from math import fsum, log1p

from evox_git.recall.alignment import Alignment
from evox_git.recall.query import Evidence
from evox_git.text import vocabulary
from evox_git.text.gene_features import GeneFeatures
from evox_git.text.line import Line, Signal, extract_error_codes, select_error_classes
from evox_git.text.output import has_error_keyword
from evox_git.text.terms import (
    compute_coverage,
    detect_ecosystems,
    extract_terms,
    get_weight,
    has_ecosystem_mismatch,
    normalize_words,
    sum_smoothed_weights,
    sum_weights,
)

# Lines within this distance belong to one error. A more distant signal belongs to another step.
MAX_LINE_DISTANCE = 14
# The number of lines of a gene's error that are compared with the context.
MAX_COMPARED_LINES = 12

_SYSTEM_ERROR_TERMS = set(normalize_words(vocabulary.SYSTEM_ERROR_WORDS))
_ASSERTION_TERMS = set(extract_terms("AssertionError assert"))


def score_signals(gene: GeneFeatures, signals: Iterable[Signal]) -> float:
    """Sum the specificity of `signals`, discounting error classes and the tool of `gene`."""
    return fsum(
        (1.2 if signal.is_literal else min(2, sum_smoothed_weights(signal.terms)))
        * (0.4 if signal.is_error_class or signal.terms <= gene.tool_terms else 1)
        for signal in signals
    )


class LineContext:
    """The part of `excerpt` around line number `index`, with its stack frames and source code."""

    __slots__ = ("ecosystems", "lines", "terms", "text")

    def __init__(self, excerpt: list[str], lines: list[Line], index: int) -> None:
        start = max(0, index - MAX_LINE_DISTANCE)
        self.text = "\n".join(excerpt[start : index + MAX_LINE_DISTANCE]).lower()
        self.terms = set(extract_terms(self.text))
        self.lines = [line for line in lines if abs(line.index - index) <= MAX_LINE_DISTANCE]
        self.ecosystems = detect_ecosystems(self.terms)

    def has_signal(self, signal: Signal) -> bool:
        if signal.is_literal:
            return signal.text.lower() in self.text
        if len(signal.terms) == 1 and signal.terms <= self.terms:
            return True
        return any(map(signal.is_in, self.lines))


class ErrorFeatureExtractor:
    """The evidence that the output line `line`, in `context`, is the error of `gene`."""

    def __init__(self, gene: GeneFeatures, line: Line, context: LineContext) -> None:
        self._gene = gene
        self._line = line
        self._context = context
        self._present_signals = list(filter(context.has_signal, gene.signals))
        self._absent_signals = [s for s in gene.signals if s not in self._present_signals]
        # Signals that occur in the gene's error are expected. The others name causes and variants.
        self._expected_signals = [s for s in gene.signals if s.terms <= gene.error_terms]
        self._extra_signals = [s for s in self._present_signals if s not in self._expected_signals]

    def extract_alignment_evidence(
        self, alignment: Alignment, significant_names: set[str]
    ) -> Evidence:
        """Return `message` or `sibling` evidence for `alignment`.

        `significant_names` are the names in the line for which some gene requires another name.
        """
        gene = self._gene
        has_unknown_name = bool(significant_names) and significant_names.isdisjoint(
            gene.author_terms | gene.error_terms
        )
        # An absent signal is a cause that the author named and that the output does not show.
        is_cause_confirmed = not self._absent_signals or any(
            signal.is_distinctive for signal in self._present_signals
        )
        is_doubtful = (has_unknown_name or alignment.has_other_name_type) and not is_cause_confirmed
        if alignment.contradicted_terms or is_doubtful:
            return self._extract_sibling_evidence(alignment)
        return self._extract_message_evidence(alignment)

    def extract_signal_evidence(self, output_has_error_keyword: bool) -> Evidence:
        """Return `signals` evidence, or `description` evidence for a gene without an error."""
        gene, line = self._gene, self._line
        line_signals = [signal for signal in gene.signals if signal.is_in(line)]
        phrase_weights = [
            sum_smoothed_weights(signal.terms)
            for signal in line_signals
            if _is_phrase_in_line(signal, line) and not any(map(str.isdigit, signal.text))
        ]
        key_line_terms = {term for template in gene.key_lines for term in template.terms}
        message_terms = key_line_terms - select_error_classes(key_line_terms) - gene.tool_terms
        signal_terms = gene.signal_terms - gene.tool_terms
        subject_terms = gene.subject_terms
        is_named_variant = any(
            signal.bigrams or signal.is_distinctive
            for signal in line_signals
            if signal in self._extra_signals
        )

        features = self._extract_common_features()
        if is_named_variant:
            # The author named this variant of the error, so it need not resemble the `error` field.
            features |= {"missing_signals": 0, "other_code": 0, "other_class": 0}
        if not gene.key_lines:
            has_class = any(signal.is_error_class for signal in line_signals)
            features["class_with_word"] = has_class and features["mentioned_word"]
        return self._build_evidence(
            "signals" if gene.key_lines else "description",
            **features,
            phrase=log1p(max(phrase_weights, default=0)),
            distinctive_signal=any(signal.is_distinctive for signal in line_signals),
            foreseen_form=is_named_variant and has_error_keyword(line.text),
            escape=any(signal.symbols and signal.is_literal for signal in line_signals),
            summary_words=log1p(sum_weights(line.terms & (subject_terms - gene.tool_terms))),
            share_of_summary=compute_coverage(subject_terms & self._context.terms, subject_terms),
            message_words=log1p(sum_weights(line.terms & message_terms)),
            shared_pairs=log1p(self._score_shared_bigrams([line])),
            other_name=not is_named_variant and self._has_substituted_name(),
            share_of_line=compute_coverage(line.terms & signal_terms, line.terms),
            other_line_is_error=output_has_error_keyword and not has_error_keyword(line.text),
        )

    def extract_keyword_evidence(self) -> Evidence | None:
        """Return `keywords` evidence if the gene has no error and all its signals are present.

        The signals are the only description of the error in such a gene, so they are sufficient.
        """
        gene = self._gene
        if gene.key_lines or self._absent_signals:
            return None
        is_error_line = has_error_keyword(self._line.text) or len(self._context.lines) == 1
        if not is_error_line or score_signals(gene, self._present_signals) < 1:
            return None
        has_mismatch = has_ecosystem_mismatch(self._context.ecosystems, gene.ecosystems)
        return self._build_evidence("keywords", other_ecosystem=has_mismatch)

    def _extract_message_evidence(self, alignment: Alignment) -> Evidence:
        gene, shared_terms = self._gene, alignment.shared_terms
        error_lines = gene.error_lines[:MAX_COMPARED_LINES]
        fixed_terms = {term for line in error_lines for term in line.fixed_terms}
        fixed_terms -= select_error_classes(fixed_terms - self._context.terms)
        specific_terms = shared_terms - select_error_classes(shared_terms) - gene.tool_terms
        return self._build_evidence(
            "message",
            **self._extract_common_features(),
            length=log1p(min(6, sum_smoothed_weights(shared_terms))),
            shared_names=log1p(sum_weights(alignment.shared_names)),
            whole_error=compute_coverage(fixed_terms & self._context.terms, fixed_terms),
            other_name=self._score_absent_signals() if alignment.has_other_name else 0,
            missing_words=min(2, sum_weights(alignment.missing_terms)),
            other_operation=self._has_other_operation(alignment),
            no_signal_in_line=all(
                signal.terms.isdisjoint(specific_terms) for signal in self._present_signals
            ),
        )

    def _extract_sibling_evidence(self, alignment: Alignment) -> Evidence:
        other_line_terms = self._get_other_line_terms(alignment.template)
        return self._build_evidence(
            "sibling",
            further_signals=min(1.5, score_signals(self._gene, self._extra_signals)),
            further_lines=log1p(min(12, sum_smoothed_weights(other_line_terms))),
            missing_signals=self._score_absent_signals(),
            distinctive_signal=any(signal.is_distinctive for signal in self._extra_signals),
            other_name=bool(alignment.contradicted_terms) or alignment.has_other_name_type,
            # A name in the summary is the gene's subject. In other fields it may be an example.
            other_subject=not alignment.contradicted_terms.isdisjoint(self._gene.subject_terms),
            other_name_in_advice=not alignment.contradicted_terms.isdisjoint(
                self._gene.advice_terms
            ),
            shared_names=log1p(sum_weights(alignment.shared_names)),
            other_operation=self._has_other_operation(alignment),
            length=log1p(min(8, sum_smoothed_weights(alignment.shared_terms))),
            other_kind_of_name=alignment.has_other_name_type,
            **self._extract_pitfall_features(),
        )

    def _extract_common_features(self) -> dict[str, float]:
        gene, line = self._gene, self._line
        missing_signals = (s for s in self._expected_signals if s in self._absent_signals)
        missing_score = score_signals(gene, missing_signals)
        if missing_score:
            missing_score /= score_signals(gene, self._expected_signals)
        mentioned_terms = (line.terms & gene.author_terms) - gene.error_terms - gene.signal_terms
        gene_has_code = any(extract_error_codes(template.text) for template in gene.key_lines)
        line_codes = set(extract_terms(" ".join(extract_error_codes(line.text))))
        unknown_codes = line_codes - gene.error_terms - gene.author_terms
        unknown_classes = select_error_classes(unknown_codes)
        return {
            "signals": log1p(score_signals(gene, self._present_signals)),
            "missing_signals": missing_score,
            **self._extract_pitfall_features(),
            "same_tool": not gene.tool_terms.isdisjoint(self._context.terms),
            "mentioned_word": any(get_weight(term) > 0.5 for term in mentioned_terms),
            "unexplained_words": compute_coverage(self._get_unexplained_terms(), line.fixed_terms),
            "other_code": gene_has_code and bool(unknown_codes - unknown_classes),
            "other_class": gene_has_code and bool(unknown_classes),
            "other_ecosystem": has_ecosystem_mismatch(self._context.ecosystems, gene.ecosystems),
        }

    def _extract_pitfall_features(self) -> dict[str, float]:
        pitfall_terms = self._gene.pitfall_terms
        missing_terms = pitfall_terms - self._line.terms - self._context.terms
        return {
            "pitfall_words": log1p(sum_weights(pitfall_terms & self._line.terms)),
            "missing_pitfall_words": compute_coverage(missing_terms, pitfall_terms),
        }

    def _has_other_operation(self, alignment: Alignment) -> bool:
        """Return whether the line shares only a system error or an assertion with the gene."""
        specific_terms = alignment.shared_terms - _SYSTEM_ERROR_TERMS - self._gene.tool_terms
        if not self._present_signals and specific_terms <= _ASSERTION_TERMS:
            return True
        return not sum_weights(specific_terms) and sum_weights(self._get_unexplained_terms()) >= 0.5

    def _has_substituted_name(self) -> bool:
        """Return whether the line has another word in the position of a specific required one."""
        return any(
            sum_weights(Alignment(self._gene, template, self._line).replaced_terms) >= 0.5
            for template in self._gene.key_lines[:1]
            if not template.bigrams.isdisjoint(self._line.bigrams)
        )

    def _score_shared_bigrams(self, lines: Iterable[Line]) -> float:
        """Sum the weights of the fixed words that `lines` and the gene's error have in sequence."""
        gene = self._gene
        bigrams = {bigram for line in lines for bigram in line.bigrams}
        terms = {
            term
            for error_line in gene.error_lines[:MAX_COMPARED_LINES]
            for bigram in error_line.bigrams & bigrams
            for term in error_line.fixed_terms.intersection(bigram.split())
        }
        return sum_weights(terms - _SYSTEM_ERROR_TERMS - gene.tool_terms)

    def _score_absent_signals(self) -> float:
        return min(1, score_signals(self._gene, self._absent_signals) / 2.5)

    def _get_unexplained_terms(self) -> set[str]:
        """Return the fixed terms of the line that occur nowhere in the gene."""
        return self._line.fixed_terms - self._gene.error_terms - self._gene.author_terms

    def _get_other_line_terms(self, template: Line) -> set[str]:
        """Return the terms beyond `template` of the gene's error lines that the context has."""
        context_lines = [line for line in self._context.lines if line is not self._line]
        terms = set()
        for error_line in self._gene.error_lines[:MAX_COMPARED_LINES]:
            min_overlap = 0.7 * len(error_line.bigrams)
            if any(len(error_line.bigrams & line.bigrams) > min_overlap for line in context_lines):
                terms |= error_line.fixed_terms - template.terms
        return terms

    def _build_evidence(self, match_type: str, **features: float) -> Evidence:
        qualified = {f"{match_type}.{name}": value for name, value in features.items()}
        matched = [signal.text for signal in self._present_signals]
        if not matched:
            matched = [self._line.text[:80]]
        line_indexes = range(self._line.index - 2, self._line.index + 3)
        return Evidence({match_type: 1.0} | qualified, matched, line_indexes)


def _is_phrase_in_line(signal: Signal, line: Line) -> bool:
    """Require two terms to be adjacent in `line`. Three or more may be in any order."""
    return len(signal.terms) > 2 or (bool(signal.bigrams) and signal.bigrams <= line.bigrams)
