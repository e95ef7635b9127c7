"""Measure how specific a sentence is, in words that belong to a particular problem."""

import re
from functools import lru_cache

from evox_git.gates.deposition import word_lists

_GENERIC_WORDS = (
    word_lists.FUNCTION_WORDS
    | word_lists.GENERAL_WORDS
    | word_lists.CONVERSATIONAL_WORDS
    | word_lists.HEDGES
    | word_lists.ANALYSIS_VERBS
)
# Longest first, so that a word is removed before the shorter words that it contains.
_GENERIC_CHINESE_WORDS = sorted(
    word_lists.CHINESE_HEDGES | word_lists.CHINESE_GENERAL_WORDS,
    key=lambda word: (-len(word), word),
)
_SUFFIX_REPLACEMENTS = {
    "ies": "y",
    "ied": "y",
    "s": "",
    "es": "",
    "ed": "",
    "ing": "",
    "ly": "",
    "er": "",
}
_WORD = r"[a-z\d][a-z\d_./+]*(?<!\.)"
# A key with its value, such as `pull-requests: write`, is specific although its words are not.
_SETTING = r"\b[a-z]{1,20}(?:-[a-z]{1,20}){1,4}: [a-z\d]"


def measure_specificity(text: str) -> float:
    """Return the number of distinct specific words in the lowercase `text`."""
    specificity: float = sum(map(_get_word_weight, set(re.findall(_WORD, text))))
    specificity += len(set(re.findall(_SETTING, text)))
    if not text.isascii():
        for word in _GENERIC_CHINESE_WORDS:
            text = text.replace(word, " ")
        # Two characters count as one word. Scripts without a word list count as specific.
        letter_count = sum(character.isalpha() and not character.isascii() for character in text)
        specificity += letter_count / 2
    return specificity


def get_required_specificity(text: str, words: list[str]) -> int:
    """Return the specificity that the advice in `text`, split into `words`, needs to pass."""
    first_word = words[0] if words else ""
    # Chinese has no spaces, so its verb is the first two characters.
    if first_word in word_lists.REFERRAL_VERBS or first_word[:2] in word_lists.REFERRAL_VERBS:
        return 5
    required_specificity = 1
    if first_word in word_lists.ANALYSIS_VERBS or not first_word.isascii():
        required_specificity += 1
    if _has_hedge(text, words):
        required_specificity += 2
    return required_specificity


def _has_hedge(text: str, words: list[str]) -> bool:
    if not text.isascii() and any(hedge in text for hedge in word_lists.CHINESE_HEDGES):
        return True
    return not word_lists.HEDGES.isdisjoint(words)


@lru_cache(maxsize=1 << 12)
def _get_word_weight(word: str) -> float:
    stems = {word}
    for suffix, replacement in _SUFFIX_REPLACEMENTS.items():
        if word.endswith(suffix) and len(word) > len(suffix) + 2:
            stem = word.removesuffix(suffix) + replacement
            stems.update((stem, stem + "e"))  # "caring" becomes "care"
            if stem[-1] == stem[-2]:
                stems.add(stem[:-1])  # "running" becomes "run"
    if not _GENERIC_WORDS.isdisjoint(stems) or word.endswith(("error", "exception")):
        return 0
    return 1 if word_lists.TOPICS.isdisjoint(stems) else 0.5
