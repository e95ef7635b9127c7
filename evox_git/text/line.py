"""Parse one line of a message into terms, and separate its fixed words from its names.

A name is a part that varies between occurrences: quoted text, a path, a number or an identifier.
"""

import re
from functools import cached_property

from evox_git.text.terms import (
    FIRST_IDEOGRAPH,
    build_bigrams,
    extract_terms,
    normalize_words,
    sum_smoothed_weights,
)

POSITION_PATTERN = r"\b(?:line|column|char) \d+\b"
MIN_PREFIX_LENGTH = 5
_QUOTED_PATTERN = r"""(?<!\w)['"`‘“][^'"`’”]*['"`’”]"""
_ESCAPE_PATTERN = r"\\[rt](?![a-z])"
_OPERATORS = frozenset("| || + * < > << >> ? & && % [ [[ ] ]]".split())
_CLASS_SUFFIXES = ("Error", "Exception", "Warning")
# The stems of "error", "exception" and "errno".
CLASS_STEMS = ("error", "except", "errno")


class Line:
    """The terms of `text`, which is line number `index` of an output excerpt."""

    def __init__(self, text: str, index: int = 0) -> None:
        self.text = text
        self.index = index
        tokens = _tokenize_line(text)
        self.term_sequence = extract_terms(" ".join(tokens))
        # Symbols that the message refers to: a stand-alone operator, or an escape such as \r.
        self.symbols = {token.strip("'`‘’:,") for token in tokens} & _OPERATORS
        if "\\" in text:
            self.symbols.update(re.findall(_ESCAPE_PATTERN, text))
        self.terms = self.symbols.union(self.term_sequence)
        if "_" in text:
            self.terms.update(_extract_prefix_terms(self.term_sequence))
        self.bigrams = build_bigrams(self.term_sequence)

    @cached_property
    def fixed_terms(self) -> set[str]:
        """The terms that are the same in every occurrence of the message."""
        return self.terms.intersection(extract_terms(" ".join(extract_fixed_phrases(self.text))))

    @property
    def is_generic(self) -> bool:
        """Whether only a name can identify the error, as in "No module named 'yaml'"."""
        return sum_smoothed_weights(self.fixed_terms) < 3

    @cached_property
    def path_terms(self) -> set[str]:
        """The terms of the paths that have a directory."""
        paths = (word for word in self.text.split() if "/" in word or ":\\" in word)
        return self.terms.intersection(extract_terms(" ".join(paths)))

    @cached_property
    def quoted_names(self) -> list[str]:
        return [quoted[1:-1] for quoted in re.findall(_QUOTED_PATTERN, self.text)]


class Signal(Line):
    """A word or phrase from a gene's `signals` field."""

    @cached_property
    def is_literal(self) -> bool:
        """Whether its punctuation is significant, as in `-lm`, `c++20`, `std::` or `\\r`."""
        text = self.text
        return text.startswith("-") or text.endswith("::") or not set(text).isdisjoint("\\+[</")

    @property
    def is_error_class(self) -> bool:
        """Whether it is an exception class, such as TypeError, which many problems share."""
        return self.text.endswith(("Error", "Exception"))

    @property
    def is_distinctive(self) -> bool:
        """Whether it is a literal, a code, a constant or a mixed-case name, but no error class."""
        text = self.text
        is_mixed_case = " " not in text and text[1:] != text[1:].lower() and not text.isupper()
        is_code = is_error_code(text) or (text.isupper() and "_" in text)
        return not self.is_error_class and (self.is_literal or is_code or is_mixed_case)

    def is_in(self, line: Line) -> bool:
        """Return whether the signal occurs in `line`."""
        if self.is_literal:
            return self.text.lower() in line.text.lower()
        # A number is meaningful only next to its word, as in `position 0`.
        has_number = any(map(str.isdigit, self.term_sequence))
        return self.terms <= line.terms and (not has_number or self.bigrams <= line.bigrams)


def extract_fixed_phrases(text: str) -> list[str]:
    """Return the runs of words between the names in `text`."""
    words = re.sub(_QUOTED_PATTERN, " 0 ", text).split()
    runs = " ".join("\n" if is_name(word) else word for word in words).split("\n")
    return [run.strip() for run in runs if run.strip()]


def is_name(word: str) -> bool:
    """Return whether `word` is an option, a path, a number or an identifier."""
    stripped = word.strip("()[]{}<>:;,.!?*，。：")
    if stripped.replace("-", "").replace("'", "").isalpha():
        return stripped.startswith("-")
    has_ideograph = max(stripped, default="") >= FIRST_IDEOGRAPH
    return not (has_ideograph or is_error_code(stripped.rpartition("[")[2]))


def is_error_code(word: str) -> bool:
    """Return whether `word` names a kind of error, such as KeyError, ENOENT, TS2304 or E0382."""
    if word.endswith(_CLASS_SUFFIXES):
        return word not in _CLASS_SUFFIXES
    if len(word) < 5 or not (word.isupper() and word[0].isalpha()):
        return False
    return word[-3:].isdigit() or (word[0] == "E" and not word.startswith(("ERROR", "EXCEPTION")))


def select_error_classes(terms: set[str]) -> set[str]:
    """Return the `terms` that name an error class, such as TypeError or IOException."""
    return {term for term in terms if term.endswith(CLASS_STEMS)}


def extract_error_codes(text: str) -> list[str]:
    return list(filter(is_error_code, re.findall(r"\w+", text)))


def _tokenize_line(text: str) -> list[str]:
    """Split `text` at spaces, dropping the locations and directories, which vary between runs."""
    tokens = [token for token in text.split() if token[-1] != ":" or not _is_location(token)]
    if " line " in text or " column " in text:
        tokens = re.sub(POSITION_PATTERN, "", " ".join(tokens)).split()
    if "/" in text:
        tokens = [token.rstrip("/").rpartition("/")[2] for token in tokens]
    if ":\\" in text:
        tokens = [token.rpartition("\\")[2] if ":\\" in token else token for token in tokens]
    if "Error:" in text or "Exception:" in text:
        tokens = list(map(_strip_package, tokens))
    return tokens


def _extract_prefix_terms(terms: list[str]) -> list[str]:
    """Return the long first word of each identifier, which names its family: glibc for GLIBC_2."""
    prefixes = [term.partition("_")[0] for term in terms if term.find("_") >= MIN_PREFIX_LENGTH]
    return normalize_words(prefixes) if prefixes else []


def _strip_package(token: str) -> str:
    """Shorten `json.decoder.JSONDecodeError:` to `JSONDecodeError:`, which is also printed."""
    return token.rpartition(".")[2] if token.endswith(("Error:", "Exception:")) else token


def _is_location(token: str) -> bool:
    """Return whether `token` has the form `main.go:4:28:` or `main.ts(1,25):`."""
    return "." in token and token[-2] in "0123456789)" and not {":", "("}.isdisjoint(token[:-1])
