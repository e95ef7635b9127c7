"""Regex patterns, each compiled only when a text first contains one of its keywords."""

import re

from evox_git.gates.rule import Pattern
from evox_git.gates.words import parse_word_set

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence


class RegexPattern(Pattern):
    """A regex for lowercase text. The group `value`, if any, delimits the offending text.

    `regex` runs only on a text that contains one of the space-separated `keywords`. To keep the
    time linear, every repetition in it must be bounded, or possessive and entered once per run.

    `validator` receives the match and the offending text in its original case, and returns False
    to discard the match. A `fallback` pattern loses to other patterns that match the same span.
    """

    __slots__ = ("_compiled", "_regex", "_validator", "is_fallback", "keywords")

    def __init__(
        self,
        id: str,
        regex: str,
        *,
        keywords: str,
        validator: Callable[[re.Match[str], str], bool] | None = None,
        fallback: bool = False,
        example: str,
        counterexample: str,
    ) -> None:
        super().__init__(id, example, counterexample)
        self.keywords = parse_word_set(keywords)
        self.is_fallback = fallback
        self._regex = regex
        self._validator = validator
        self._compiled: re.Pattern[str] | None = None

    def find_spans(self, lowercase_text: str, text: str) -> Iterator[tuple[int, int]]:
        """Yield the start and end offset of each match. Both texts must have the same offsets."""
        if self._compiled is None:
            self._compiled = re.compile(self._regex, re.ASCII | re.MULTILINE)
        group = self._compiled.groupindex.get("value", 0)
        for match in self._compiled.finditer(lowercase_text):
            start, end = match.span(group)
            if self._validator is None or self._validator(match, text[start:end]):
                yield start, end


class RegexTable:
    """Regex patterns indexed by keyword."""

    __slots__ = ("_indexes_by_keyword", "_patterns", "keywords")

    def __init__(self, patterns: Sequence[RegexPattern]) -> None:
        self._patterns = patterns
        self._indexes_by_keyword: dict[str, list[int]] = {}
        for index, pattern in enumerate(patterns):
            for keyword in pattern.keywords:
                self._indexes_by_keyword.setdefault(keyword, []).append(index)
        self.keywords = frozenset(self._indexes_by_keyword)

    def select_patterns(self, words: Iterable[str]) -> list[RegexPattern]:
        """Return the patterns that have one of `words` as a keyword, in table order."""
        keywords = self.keywords.intersection(words)
        indexes = {index for keyword in keywords for index in self._indexes_by_keyword[keyword]}
        return [self._patterns[index] for index in sorted(indexes)]


def get_text_before(match: re.Match[str], max_length: int) -> str:
    """Return up to `max_length` characters that precede `match` on its line."""
    return match.string[max(0, match.start() - max_length) : match.start()].rpartition("\n")[2]


def get_text_after(match: re.Match[str], max_length: int) -> str:
    """Return up to `max_length` characters that follow `match` on its line."""
    return match.string[match.end() : match.end() + max_length].partition("\n")[0]
