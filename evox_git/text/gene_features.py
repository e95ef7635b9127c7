"""The terms of a gene's fields, computed on first use."""

from collections.abc import Mapping
from functools import cached_property

from evox_git.text.line import Line, Signal
from evox_git.text.output import (
    BANNER_PREFIXES,
    extract_excerpt,
    extract_messages,
    has_error_keyword,
    join_wrapped_lines,
)
from evox_git.text.terms import (
    Ecosystem,
    detect_ecosystems,
    extract_prose_terms,
    extract_terms,
    get_weight,
    sum_weights,
)
from evox_git.text.vocabulary import TOOL_EXPANSIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_KEY_LINES = 3


class GeneFeatures:
    """The features of the gene with the given `fields`, for indexing and ranking."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.fields = fields
        self.signals = [signal for signal in map(Signal, fields.get("signals", ())) if signal.terms]
        self.signal_terms = {term for signal in self.signals for term in signal.terms}
        self.subject_terms = self._extract_field_terms("summary", "context")
        tool = fields.get("tool", "").lower()
        self.tool_terms = set(extract_terms(TOOL_EXPANSIONS.get(tool, tool)))

    @cached_property
    def keyword_terms(self) -> set[str]:
        """The terms of the signals when they are analyzed as prose, like a task."""
        return set(extract_prose_terms("\n".join([signal.text for signal in self.signals])))

    @cached_property
    def advice_terms(self) -> set[str]:
        return self._extract_field_terms("avoid", "fix")

    @cached_property
    def author_terms(self) -> set[str]:
        """The terms that the author wrote, as opposed to those that the program printed."""
        return self.signal_terms | self.subject_terms | self.advice_terms

    @cached_property
    def ecosystems(self) -> set[Ecosystem]:
        return detect_ecosystems(self.tool_terms | self.signal_terms | self.subject_terms)

    @cached_property
    def error_lines(self) -> list[Line]:
        """The lines of the `error` field, without stack frames and quoted source code."""
        messages = extract_messages(extract_excerpt(self.fields.get("error", "")))
        return list(map(Line, join_wrapped_lines(messages).values()))

    @cached_property
    def error_terms(self) -> set[str]:
        line_terms = {term for line in self.error_lines for term in line.terms}
        return line_terms.union(extract_terms(self.fields.get("error", "")))

    @cached_property
    def key_lines(self) -> list[Line]:
        """The error lines that best match the signals and the summary, best first."""
        lines = [line for line in self.error_lines if line.term_sequence]
        if len(lines) < 2:
            return lines
        signal_bigrams = {bigram for signal in self.signals for bigram in signal.bigrams}
        scores = {
            line: sum_weights(line.terms & self.signal_terms)
            + len(line.bigrams & signal_bigrams) / 2
            + sum_weights(line.terms & self.subject_terms) / 4
            + has_error_keyword(line.text) / 2
            - line.text.startswith(BANNER_PREFIXES)
            for line in lines
        }
        lines.sort(key=lambda line: scores[line], reverse=True)
        min_score = 0.6 * scores[lines[0]]
        return [line for line in lines[:MAX_KEY_LINES] if scores[line] >= min_score]

    @cached_property
    def pitfall_terms(self) -> set[str]:
        """The specific terms of the key lines that the summary or the advice repeats."""
        terms = {term for line in self.key_lines for term in line.terms}
        terms &= (self.subject_terms | self.advice_terms) - self.tool_terms
        return {term for term in terms if get_weight(term) >= 0.5}

    def get_required_terms(self, line: Line) -> set[str]:
        """Return the terms of the error line `line` that a matching output must also contain.

        `No module named 'yaml'` requires yaml if the author mentions it. In `branch 'x' is already
        checked out`, x can be any name.
        """
        required = {
            term for signal in self.signals if signal.terms <= line.terms for term in signal.terms
        }
        # A summary that only repeats the line, as a derived summary does, requires no name in it.
        if line.is_generic or not self.subject_terms <= set(extract_prose_terms(line.text)):
            names = (line.terms - line.fixed_terms) & self.subject_terms
            # A specific message is the same problem for any file, unless the advice names the file.
            if names and not line.is_generic:
                names -= line.path_terms - self.advice_terms
            required.update(term for term in names if get_weight(term) >= 0.5)
        quoted_terms = set(extract_terms(" ".join(line.quoted_names)))
        if len(quoted_terms) <= 2:
            required.update(
                term for term in quoted_terms & self.advice_terms if get_weight(term) == 1
            )
        if line.symbols:
            required |= line.symbols & (self.signal_terms | Line(self.fields["summary"]).symbols)
        return {term for term in required - self.tool_terms if len(term) > 2 or not term.isdigit()}

    def is_near_duplicate(self, other: GeneFeatures) -> bool:
        """Return whether this gene and `other` describe the same problem, whatever their fixes."""
        if self.key_lines and other.key_lines:
            line, other_line = self.key_lines[0], other.key_lines[0]
            if not (
                self.get_required_terms(line) <= other_line.terms
                and other.get_required_terms(other_line) <= line.terms
            ):
                return False
            if (
                line.fixed_terms
                and line.fixed_terms == other_line.fixed_terms
                and line.quoted_names == other_line.quoted_names
            ):
                return True
        if self.signal_terms and self.signal_terms == other.signal_terms:
            return True
        terms = self.subject_terms | self.signal_terms
        other_terms = other.subject_terms | other.signal_terms
        return sum_weights(terms & other_terms) > 0.55 * sum_weights(terms | other_terms)

    def _extract_field_terms(self, *field_names: str) -> set[str]:
        text = "\n".join([self.fields.get(name, "") for name in field_names])
        return set(extract_prose_terms(text))
