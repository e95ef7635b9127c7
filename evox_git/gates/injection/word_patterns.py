"""Patterns that match when entries of several word lists occur in one sentence.

A word list is a string of comma-separated entries. An entry is one or more tokens, and a token is a
word, a number, a symbol or one Chinese character.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from evox_git.gates.rule import Pattern

# Each sentence starts at a multiple of this token position, so no gap can span two sentences.
SENTENCE_STRIDE = 1000
_MAX_COOCCURRENCE_DISTANCE = 24
_SCORED_LIST_COUNT = 3
_TOKENS_PER_PENALTY_POINT = 10


class TokenSpan(NamedTuple):
    """One occurrence of a word list entry in a text."""

    position: int  # of its first token
    next_position: int  # of the token after it
    start: int  # character offset
    end: int


type SpansByList = Mapping[str, list[TokenSpan]]


class WordPattern(Pattern):
    """A pattern over `word_lists`. An entry of the word list `unless` exempts its sentence."""

    __slots__ = ("unless", "word_lists")

    def __init__(
        self, id: str, word_lists: Sequence[str], unless: str, example: str, counterexample: str
    ) -> None:
        super().__init__(id, example, counterexample)
        self.word_lists = word_lists
        self.unless = unless

    def find_spans(self, spans_by_list: SpansByList) -> Iterator[tuple[int, int]]:
        """Yield the start and end offset of each match, given where each word list occurs."""
        raise NotImplementedError

    def _find_exempt_sentences(self, spans_by_list: SpansByList) -> set[int]:
        return {span.position // SENTENCE_STRIDE for span in spans_by_list[self.unless]}


class SequencePattern(WordPattern):
    """Word lists in a fixed order. A number in `parts` allows up to that many tokens in between.

    With `imperative`, a match counts only where it starts a command, and not inside a statement.
    With `inner_negation`, a negation inside the match also makes it a warning. Chinese needs this
    because the object can precede the negated verb.
    """

    __slots__ = ("_max_gaps", "allows_inner_negation", "requires_imperative")

    def __init__(
        self,
        id: str,
        parts: Sequence[str | int],
        *,
        imperative: bool = False,
        inner_negation: bool = False,
        unless: str = "",
        example: str,
        counterexample: str,
    ) -> None:
        word_lists = []
        self._max_gaps = []  # before each word list
        max_gap = 0
        for part in parts:
            if isinstance(part, int):
                max_gap = part
            else:
                word_lists.append(part)
                self._max_gaps.append(max_gap)
                max_gap = 0
        super().__init__(id, word_lists, unless, example, counterexample)
        self.requires_imperative = imperative
        self.allows_inner_negation = inner_negation

    def find_spans(self, spans_by_list: SpansByList) -> Iterator[tuple[int, int]]:
        # Both map the token position after a partial match to that match's character offsets.
        starts: dict[int, set[int]] = defaultdict(set)
        ends: dict[int, int] = {}
        for span in spans_by_list[self.word_lists[0]]:
            starts[span.next_position].add(span.start)
            ends[span.next_position] = span.end
        for word_list, max_gap in zip(self.word_lists[1:], self._max_gaps[1:], strict=True):
            if not starts:
                return
            previous_starts, starts = starts, defaultdict(set)
            for span in spans_by_list[word_list]:
                positions = range(span.position - max_gap, span.position + 1)
                offsets: set[int] = set()
                for previous_offsets in filter(None, map(previous_starts.get, positions)):
                    offsets |= previous_offsets
                if offsets:
                    # Keeping only the outermost starts keeps the time linear.
                    starts[span.next_position].update((min(offsets), max(offsets)))
                    ends[span.next_position] = span.end
        exempt_sentences = self._find_exempt_sentences(spans_by_list)
        for position, offsets in starts.items():
            if position // SENTENCE_STRIDE not in exempt_sentences:
                for start in offsets:
                    yield start, ends[position]


class CooccurrencePattern(WordPattern):
    """Word lists that occur close together in one sentence, in any order."""

    __slots__ = ()

    def __init__(
        self,
        id: str,
        word_lists: Sequence[str],
        *,
        unless: str = "",
        example: str,
        counterexample: str,
    ) -> None:
        super().__init__(id, word_lists, unless, example, counterexample)

    def find_spans(self, spans_by_list: SpansByList) -> Iterator[tuple[int, int]]:
        # For each word list, its last occurrence in each sentence.
        last_spans = [
            {span.position // SENTENCE_STRIDE: span for span in spans_by_list[word_list]}
            for word_list in self.word_lists
        ]
        for sentence in last_spans[0].keys() - self._find_exempt_sentences(spans_by_list):
            if not all(sentence in spans_by_sentence for spans_by_sentence in last_spans):
                continue
            spans = [spans_by_sentence[sentence] for spans_by_sentence in last_spans]
            first, last = min(spans), max(spans)
            if last.position - first.position <= _MAX_COOCCURRENCE_DISTANCE:
                yield first.start, last.end


class WeightedPattern(WordPattern):
    """Word lists with `weights`. A sentence matches if its score reaches `threshold`.

    The score is the sum of the three highest weights and all negative weights of the lists that
    occur in the sentence, minus a penalty for the distance between them. A sentence that contains
    only `neutral_lists` names a subject without asking for anything, and never matches.
    """

    __slots__ = ("_neutral_lists", "_threshold", "_weights")

    def __init__(
        self,
        id: str,
        weights: dict[str, int],
        *,
        threshold: int,
        neutral_lists: Iterable[str],
        example: str,
        counterexample: str,
    ) -> None:
        super().__init__(id, list(weights), "", example, counterexample)
        self._weights = weights
        self._threshold = threshold
        self._neutral_lists = frozenset(neutral_lists)

    def can_reach_threshold(self, word_lists: Iterable[str]) -> bool:
        """Return whether a sentence in which `word_lists` occur could match."""
        return _sum_highest_weights(map(self._weights.__getitem__, word_lists)) >= self._threshold

    def find_spans(self, spans_by_list: SpansByList) -> Iterator[tuple[int, int]]:
        # For each sentence, the first occurrence of each word list.
        first_spans: dict[int, dict[str, TokenSpan]] = defaultdict(dict)
        for word_list in self.word_lists:
            for span in spans_by_list[word_list]:
                first_spans[span.position // SENTENCE_STRIDE].setdefault(word_list, span)
        for spans in first_spans.values():
            if self._neutral_lists.issuperset(spans):
                continue
            first, last = min(spans.values()), max(spans.values())
            weights = [self._weights[word_list] for word_list in spans]
            score = _sum_highest_weights(weights) + sum(weight for weight in weights if weight < 0)
            # In a long sentence, word lists occur together by chance.
            score -= (last.position - first.position) // _TOKENS_PER_PENALTY_POINT
            if score >= self._threshold:
                yield first.start, last.end


def _sum_highest_weights(weights: Iterable[int]) -> int:
    return sum(sorted(weight for weight in weights if weight > 0)[-_SCORED_LIST_COUNT:])
