"""Find the keywords of the leak patterns in a text without running a regex.

A keyword is either a substring or one of the four shapes below.
"""

from functools import lru_cache

from evox_git.gates.words import ASCII_LOWERCASE, make_filter_table, split_ascii_words

RANDOM_RUN = "<run>"  # 15 or more token characters that may be random
DOTTED_QUAD = "<quad>"  # as in an IPv4 address
HEX_GROUPS = "<hex>"  # as in an IPv6 or MAC address
LONG_NUMBER = "<number>"  # 8 or more digits, ignoring separators

_DIGITS = b"0123456789"
_HEX_DIGITS = _DIGITS + b"abcdefABCDEF"
_TOKEN_CHARACTERS = _DIGITS + ASCII_LOWERCASE + ASCII_LOWERCASE.upper() + b"_-+"
_TOKEN_FILTER = make_filter_table(_TOKEN_CHARACTERS)
_TOKEN_CHARACTERS_TO_A = bytes.maketrans(_TOKEN_CHARACTERS, b"a" * len(_TOKEN_CHARACTERS))
_DIGITS_TO_ZERO = bytes.maketrans(_DIGITS, b"0" * len(_DIGITS))
_HEX_DIGITS_TO_ZERO = bytes.maketrans(_HEX_DIGITS, b"0" * len(_HEX_DIGITS))
_MIN_RUN_LENGTH = 15
_WORD_CACHE_SIZE = 1 << 16
# For a longer text, searching for every keyword is faster than looking up every word.
_MAX_LOOKUP_WORD_COUNT = 2000


class KeywordFinder:
    """An index of keywords by stem, which is the longest run of letters in a keyword.

    The lookup is cached per word, because most texts consist of words seen in earlier texts.
    """

    __slots__ = (
        "_ascii_symbols",
        "_get_candidates",
        "_keywords_by_stem",
        "_stems_by_initial",
        "_substrings",
        "_symbols",
    )

    def __init__(self, keywords: frozenset[str]) -> None:
        self._substrings = keywords - {RANDOM_RUN, DOTTED_QUAD, HEX_GROUPS, LONG_NUMBER}
        self._keywords_by_stem: dict[str, list[str]] = {}
        for keyword in self._substrings:
            stem = max(split_ascii_words(keyword), key=len, default="")
            self._keywords_by_stem.setdefault(stem, []).append(keyword)
        # Keywords without an ASCII letter have no stem and are always searched for.
        self._symbols = self._keywords_by_stem.pop("")
        self._ascii_symbols = [symbol for symbol in self._symbols if symbol.isascii()]
        self._stems_by_initial: dict[str, list[str]] = {}
        for stem in self._keywords_by_stem:
            self._stems_by_initial.setdefault(stem[0], []).append(stem)
        self._get_candidates = lru_cache(_WORD_CACHE_SIZE)(self._list_candidates)

    def _list_candidates(self, word: str) -> list[str]:
        """Return the keywords whose stem occurs in `word`."""
        candidates = []
        for letter in set(word):
            for stem in self._stems_by_initial.get(letter, ()):
                if stem in word:
                    candidates += self._keywords_by_stem[stem]
        return candidates

    def find_keywords(self, text: str, lowercase_text: str) -> set[str]:
        """Return the shapes in `text` and the substring keywords in `lowercase_text`."""
        words = split_ascii_words(lowercase_text)
        if len(words) > _MAX_LOOKUP_WORD_COUNT:
            candidates = set(self._substrings)
        else:
            candidates = set(self._ascii_symbols if text.isascii() else self._symbols)
            for word_candidates in filter(None, map(self._get_candidates, words)):
                candidates.update(word_candidates)
        keywords = _find_shapes(text)
        keywords.update([keyword for keyword in candidates if keyword in lowercase_text])
        return keywords


def _find_shapes(text: str) -> set[str]:
    # Each result is decoded because a substring search is faster in `str` than in `bytes`.
    data = text.encode("ascii", "replace")
    shapes = set()
    if "a" * _MIN_RUN_LENGTH in data.translate(_TOKEN_CHARACTERS_TO_A).decode():
        runs = data.translate(_TOKEN_FILTER).split()
        if any(_may_be_random(run) for run in runs if len(run) >= _MIN_RUN_LENGTH):
            shapes.add(RANDOM_RUN)
    zeroed = data.translate(_DIGITS_TO_ZERO).decode()
    if "0.0" in zeroed and ("0.0.0" in zeroed or ".00.0" in zeroed or ".000.0" in zeroed):
        shapes.add(DOTTED_QUAD)
    if "::" in data.translate(None, _HEX_DIGITS).decode() and _has_hex_groups(data):
        shapes.add(HEX_GROUPS)
    if "0" * 8 in data.translate(_DIGITS_TO_ZERO, b" -().").decode():
        shapes.add(LONG_NUMBER)
    return shapes


def _may_be_random(run: bytes) -> bool:
    """Return False for a typical identifier, which has few uppercase letters and few digits."""
    digit_count = len(run) - len(run.translate(None, _DIGITS))
    if run.islower() or run.isupper():
        return digit_count >= 2 or run.startswith((b"AKIA", b"ASIA"))
    return digit_count >= 3 or len(run.translate(None, ASCII_LOWERCASE + b"_-")) * 4 > len(run)


def _has_hex_groups(data: bytes) -> bool:
    """Detect an abbreviated IPv6 address, or at least the six groups of a MAC address."""
    if b"0::0" in data.translate(_HEX_DIGITS_TO_ZERO):
        return True
    return b":::::" in data.translate(None, _HEX_DIGITS)
