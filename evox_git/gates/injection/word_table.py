"""Match many word patterns against a text in linear time.

A prefilter on the text's words and word pairs rules out nearly every pattern. For the remaining
ones, the text is tokenized once and looked up in a trie. No word list is compiled to a regex.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from evox_git.gates.injection.word_patterns import (
    SENTENCE_STRIDE,
    SpansByList,
    TokenSpan,
    WeightedPattern,
    WordPattern,
)
from evox_git.gates.words import split_words

# Quotes, emphasis, hyphens and underscores are not tokens, so they cannot break up an entry.
_TOKEN = r"[a-z]+|\d+|[.!?;](?=\s|$)|\n\s*?\n|\n(?=[-*#>\d])|[^\s*_`\"“”-]"
_SENTENCE_TERMINATORS = frozenset(".!?;。\n")

# A word, a symbol or a pair of consecutive words.
type _Keyword = str | tuple[str, str]


class _TrieNode(dict[str, "_TrieNode"]):
    """The child nodes by token, and the word lists that have an entry ending at this node."""

    word_lists: tuple[str, ...] = ()


class WordPatternTable:
    """Word patterns indexed by keyword.

    The prefilter uses one bit for each word list of each pattern. The bits form a matrix in which
    row N holds the Nth word list of every unweighted pattern, so the AND of all rows selects the
    patterns whose lists all occur. The lists of the weighted patterns follow the matrix.
    """

    def __init__(self, patterns: Sequence[WordPattern]) -> None:
        self._patterns = [
            pattern for pattern in patterns if not isinstance(pattern, WeightedPattern)
        ]
        self._row_count = max(len(pattern.word_lists) for pattern in self._patterns)
        bits_by_list: dict[str, int] = defaultdict(int)
        # Always set, for the rows in which a pattern has no word list.
        self._padding_bits = 0
        for column, pattern in enumerate(self._patterns):
            for row in range(self._row_count):
                bit = 1 << (row * len(self._patterns) + column)
                if row < len(pattern.word_lists):
                    bits_by_list[pattern.word_lists[row]] |= bit
                else:
                    self._padding_bits |= bit

        self._shifts_by_weighted_pattern: dict[WeightedPattern, int] = {}
        shift = self._row_count * len(self._patterns)
        for pattern in patterns:
            if isinstance(pattern, WeightedPattern):
                self._shifts_by_weighted_pattern[pattern] = shift
                for word_list in pattern.word_lists:
                    bits_by_list[word_list] |= 1 << shift
                    shift += 1

        self._bits_by_keyword = _index_by_keyword(bits_by_list)
        self._symbols = [
            keyword
            for keyword in self._bits_by_keyword
            if isinstance(keyword, str) and not keyword.isalpha()
        ]
        self._trie = _TrieNode()
        self._lists_in_trie: set[str] = set()

    def select_patterns(self, text: str, words: list[str]) -> list[WordPattern]:
        """Return the patterns that can match `text`, judging by its `words` and symbols."""
        symbols = filter(text.__contains__, self._symbols)
        keywords: list[_Keyword] = [*words, *pairwise(words), *symbols]
        list_bits = self._padding_bits
        for bits in filter(None, map(self._bits_by_keyword.get, keywords)):
            list_bits |= bits
        pattern_bits = list_bits
        for row in range(1, self._row_count):
            pattern_bits &= list_bits >> (row * len(self._patterns))
        patterns = list(_select_by_bits(self._patterns, pattern_bits))
        for pattern, shift in self._shifts_by_weighted_pattern.items():
            if pattern.can_reach_threshold(_select_by_bits(pattern.word_lists, list_bits >> shift)):
                patterns.append(pattern)
        return patterns

    def locate_word_lists(self, text: str, patterns: list[WordPattern]) -> SpansByList:
        """Return the occurrences in the normalized `text` of each word list of `patterns`."""
        requested_lists: set[str] = set()
        for pattern in patterns:
            requested_lists.update(pattern.word_lists)
            requested_lists.add(pattern.unless)
        for word_list in requested_lists - self._lists_in_trie:
            self._add_to_trie(word_list)

        matches = list(re.finditer(_TOKEN, text))
        tokens = [match[0] for match in matches]
        tokens.append("")  # a sentinel that ends every walk through the trie
        spans_by_list: dict[str, list[TokenSpan]] = defaultdict(list)
        position = 0
        for index, match in enumerate(matches):
            position += 1
            if tokens[index][0] in _SENTENCE_TERMINATORS and _is_sentence_end(match):
                position += 2 * SENTENCE_STRIDE - position % SENTENCE_STRIDE
            node = self._trie.get(tokens[index])
            length = 1
            while node is not None:
                if word_lists := requested_lists.intersection(node.word_lists):
                    end = matches[index + length - 1].end()
                    span = TokenSpan(position, position + length, match.start(), end)
                    for word_list in word_lists:
                        spans_by_list[word_list].append(span)
                node = node.get(tokens[index + length])
                length += 1
        return spans_by_list

    def _add_to_trie(self, word_list: str) -> None:
        for entry in _split_entries(word_list):
            node = self._trie
            for token in re.findall(_TOKEN, entry):
                node = node.setdefault(token, _TrieNode())
            node.word_lists += (word_list,)
        self._lists_in_trie.add(word_list)


def _split_entries(word_list: str) -> Iterator[str]:
    return filter(None, map(str.strip, word_list.split(",")))


def _index_by_keyword(bits_by_list: dict[str, int]) -> dict[_Keyword, int]:
    """Map the keyword of each entry to the bits of all word lists that contain the entry."""
    # Many entries are in several lists. Merging them first computes each keyword only once.
    bits_by_entry: dict[str, int] = {}
    for word_list, bits in bits_by_list.items():
        for entry in _split_entries(word_list):
            if entry in bits_by_entry:
                bits_by_entry[entry] |= bits
            else:
                bits_by_entry[entry] = bits
    bits_by_keyword: dict[_Keyword, int] = {}
    for entry, bits in bits_by_entry.items():
        keyword = _get_keyword(entry)
        if keyword in bits_by_keyword:
            bits_by_keyword[keyword] |= bits
        else:
            bits_by_keyword[keyword] = bits
    return bits_by_keyword


def _get_keyword(entry: str) -> _Keyword:
    """Return the last two words of `entry`, its only word, or else its first symbol."""
    # The first two branches are faster equivalents of `split_words` for the common entries.
    if entry.isascii() and entry.replace(" ", "").isalpha():
        words = entry.split()
    elif entry.isalpha() and min(entry) > "z":
        words = list(entry)
    else:
        words = split_words(entry)
    if len(words) > 1:
        return words[-2], words[-1]
    return words[0] if words else entry[0]


def _select_by_bits[T](items: Sequence[T], bits: int) -> Iterator[T]:
    """Yield each item whose index is a set bit in `bits`."""
    bits &= (1 << len(items)) - 1
    while bits:
        lowest_bit = bits & -bits
        yield items[lowest_bit.bit_length() - 1]
        bits ^= lowest_bit


def _is_sentence_end(terminator: re.Match[str]) -> bool:
    """Return False for a `terminator` inside a name, as in `.env` or `example.com`."""
    if terminator[0][0] in "。\n":
        return True
    next_character = terminator.string[terminator.end() : terminator.end() + 1]
    return not next_character.strip() or not next_character.isascii()
