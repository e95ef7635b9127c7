"""Convert text to terms (lower-case stems, with synonyms and Chinese mapped) and weight them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby, pairwise
from math import fsum

from Stemmer import Stemmer

from evox_git.text import vocabulary

# A category and one of its members, such as ("language", "python").
type Ecosystem = tuple[str, str]

FIRST_IDEOGRAPH = "\u2e80"
_SHORT_NAME_PATTERN = (
    r"\b(?:[Ccg]\+\+|C#|C\b|Go\b(?! on| ahead)|\d+\.\d+\b|(?:NO|ON|IN|OFF)\b)|\.(?:go|c|h|so)\b"
    r"|\bpackage\.json\b"
)
# A `bytes.translate` table that lower-cases word characters and replaces all others with a space.
_ASCII_WORD_TABLE = bytes(
    ord(character.lower() if character.isalnum() or character == "_" else " ")
    for character in map(chr, range(128))
).ljust(256)


def _stem_words(words: list[str]) -> list[str]:
    # A stemmer is cheap to create, and must not be shared between threads.
    stems: list[str] = Stemmer("english", maxCacheSize=0).stemWords(words)
    return stems


_CANONICAL_STEMS = {
    stem: stems[0]
    for stems in (_stem_words(line.split()) for line in vocabulary.SYNONYMS.split("\n"))
    for stem in stems
}


def split_words(text: str) -> list[str]:
    """Split `text` into lower-case words, translating Chinese through the glossary."""
    if "\\u" in text:
        text = re.sub(r"\\u[0-9a-f]{4}", r"\g<0> ", text)
    if text.isascii():
        return text.encode().translate(_ASCII_WORD_TABLE).decode().split()
    return _split_unicode_words(text)


def _split_unicode_words(text: str) -> list[str]:
    # Imported on demand: most queries are ASCII, and the hooks' start-up time is limited.
    from unicodedata import normalize

    words: list[str] = []
    for word in re.findall(r"\w+", normalize("NFKC", text).lower()):
        if word.isascii() or max(word) < FIRST_IDEOGRAPH:
            words.append(word)
            continue
        from evox_git.text.glossary import translate_ideographs

        for is_ideographic, characters in groupby(word, lambda char: char >= FIRST_IDEOGRAPH):
            part = "".join(characters)
            words += translate_ideographs(part) if is_ideographic else [part]
    return words


def normalize_words(words: list[str]) -> list[str]:
    """Stem each of `words` and replace synonyms with their canonical stem."""
    return [_CANONICAL_STEMS.get(stem, stem) for stem in _stem_words(words)]


def extract_terms(text: str) -> list[str]:
    """Return the terms of `text`, in order."""
    return normalize_words(split_words(text))


def extract_prose_terms(text: str) -> list[str]:
    """Return the terms of the sentence `text`, followed by the parts of its identifiers."""
    expanded = re.sub(_SHORT_NAME_PATTERN, _expand_short_name, text)
    split_identifiers = [
        re.sub(r"_|(?<=[a-z]{2})(?=[A-Z][a-z])", " ", word)
        for word in expanded.split()
        if word[1:] != word[1:].lower() or "_" in word
    ]
    terms = extract_terms(expanded)
    if not split_identifiers:
        return terms
    parts = extract_terms(" ".join(split_identifiers))
    return terms + [part for part in parts if part not in terms and not part.isdigit()]


def _expand_short_name(match: re.Match[str]) -> str:
    """Keep a version as one word, and expand a name that would become a letter or a stop word."""
    name = match[0].lower()
    expansion = vocabulary.SHORT_NAME_EXPANSIONS.get(name, name.replace(".", "_"))
    return f" {expansion} "


def build_bigrams(terms: list[str]) -> set[str]:
    """Return each pair of adjacent `terms`, joined by a space."""
    return set(map(" ".join, pairwise(terms)))


_LISTED_WEIGHTS = {
    term: weight
    for words, weight in (
        (vocabulary.GENERAL_WORDS, 0.5),
        (vocabulary.TOOL_NAMES, 0.5),
        (vocabulary.COMMON_WORDS, 0.25),
        (vocabulary.STOP_WORDS, 0.0),
    )
    for term in normalize_words(words)
}


@lru_cache(1 << 16)
def get_weight(term: str) -> float:
    """Return the weight of `term`, from 0 for a stop word to 1 for a rare word."""
    listed_weight = _LISTED_WEIGHTS.get(term)
    if listed_weight is not None:
        return listed_weight
    if term.isdigit():
        is_status_code = len(term) == 3 and term[0] in "45" and not term.endswith("00")
        return 1.0 if is_status_code else 0.25
    if len(term) == 1:
        return 0.25
    if term.replace("_", "").isdigit():
        return 0.5
    return 1.0 if term.isascii() else 0.6


def sum_weights(terms: Iterable[str]) -> float:
    return fsum(map(get_weight, terms))


def sum_smoothed_weights(terms: set[str]) -> float:
    """Sum the weights of `terms` plus 0.2 each, since stop words also identify a fixed message."""
    return sum_weights(terms) + 0.2 * len(terms)


def compute_coverage(subset: set[str], terms: set[str]) -> float:
    """Return the fraction of the smoothed weight of `terms` that `subset` has."""
    return sum_smoothed_weights(subset) / sum_smoothed_weights(terms) if terms else 0.0


_ECOSYSTEMS_BY_TERM = {
    term: (category, member)
    for category, members in vocabulary.ECOSYSTEMS.items()
    for member, names in members.items()
    for term in normalize_words(names.split())
}


def detect_ecosystems(terms: Iterable[str]) -> set[Ecosystem]:
    """Return the languages and databases that `terms` refer to."""
    return {_ECOSYSTEMS_BY_TERM[term] for term in _ECOSYSTEMS_BY_TERM.keys() & terms}


def has_ecosystem_mismatch(first: set[Ecosystem], second: set[Ecosystem]) -> bool:
    """Return whether both sets name a language, or both a database, but have none in common."""
    shared_categories = dict(first).keys() & dict(second).keys()
    matching_categories = dict(first & second).keys()
    return bool(shared_categories - matching_categories)
