"""Select the words of an error message that distinguish it from other errors."""

import re
from functools import partial

from evox_git.text import vocabulary
from evox_git.text.line import (
    MIN_PREFIX_LENGTH,
    POSITION_PATTERN,
    Line,
    extract_error_codes,
    extract_fixed_phrases,
    is_name,
    select_error_classes,
)
from evox_git.text.terms import (
    extract_prose_terms,
    extract_terms,
    get_weight,
    normalize_words,
    sum_smoothed_weights,
    sum_weights,
)

MAX_SIGNAL_LENGTH = 60
MAX_PHRASE_WORDS = 5
MAX_NAMES = 3
_LOG_LEVEL_PATTERN = r"(?i)^(?:npm |uncaught |\W*(?:fatal|error|err!|panic)(?:\[\w+\])?[\]: ]+)+"
# A URL, an address with an optional port, or a port.
_ADDRESS_PATTERN = r"\w+://[^\s'\"]+|\b\d+(?:\.\d+){3}(?::\d+)?|(?:localhost|::):\d+|(?<=port )\d+"
_VERSION_SUFFIX_PATTERN = r"(?:[ @-]|(?<=[^\W_]{5})_)v?\d+(?:\.\d+)+$"
# The option of `unrecognized arguments: --cov=shop` is the pitfall. Its value is not.
_REJECTED_OPTION_PATTERN = (
    r"(?i)\b(?:option|argument|flag|switch)s?\b[^:]{0,20}?:? ['\"`‘]?(--?[a-z][\w-]*)"
)
_PLAIN_NAME_PATTERN = r"[A-Za-z_][\w.+-]*(?: v[\d.]+)?"
# A number with the word before it, such as `error: 403` or `version 3.1`.
_NUMBER_PATTERN = r"\b([A-Za-z]+:? (\d{3,}|\d+\.\d+))(?![\w.]\w)"
_SYSTEM_ERROR_PATTERN = r"(?i)no such file or directory|permission denied|operation not permitted"
_SYSTEM_ERROR_TERMS = set(normalize_words(vocabulary.SYSTEM_ERROR_WORDS))


def extract_error_signals(headline: str, advice_terms: set[str]) -> list[str]:
    """Return the error code, the most specific fixed phrase and the key names of `headline`.

    `advice_terms` are the author's terms, which show the part of `headline` that is the pitfall.
    """
    headline = re.sub(f"{POSITION_PATTERN}|{_ADDRESS_PATTERN}", "0", headline)
    words = re.sub(_LOG_LEVEL_PATTERN, "", headline).split()
    message = " ".join("0" if extract_error_codes(word) else word for word in words)
    if _is_bare_assertion(headline):
        # Only the whole expression identifies it.
        expression = headline[headline.rindex("assert ") :]
        return [expression[:MAX_SIGNAL_LENGTH].strip()]
    phrase = _select_phrase(message, advice_terms)
    candidates = [
        *extract_error_codes(headline)[-1:],
        phrase,
        # A system error identifies nothing alone, but completes a phrase such as `cannot touch`.
        _find_system_error(message) if len(phrase.split()) <= 2 else "",
        *_extract_key_names(message, advice_terms)[:MAX_NAMES],
    ]
    return [
        signal
        for signal in dict.fromkeys(candidate.strip() for candidate in candidates)
        if len(signal) <= MAX_SIGNAL_LENGTH and sum_weights(extract_terms(signal))
    ]


def _is_bare_assertion(headline: str) -> bool:
    return headline.removeprefix("AssertionError: ").startswith("assert ")


def _find_system_error(message: str) -> str:
    """Return the operating system's error in `message`, or an empty string if it has none."""
    match = re.search(_SYSTEM_ERROR_PATTERN, message)
    return match[0] if match else ""


def _select_phrase(message: str, advice_terms: set[str]) -> str:
    """Return the run of up to MAX_PHRASE_WORDS fixed words that best identifies `message`."""
    scores: dict[str, float] = {}
    # A later sentence or a parenthesis adds details and advice, which change between versions.
    message = re.sub(_SYSTEM_ERROR_PATTERN, ":", message)
    for position, part in enumerate(re.split(r"(?<=[a-z])\. | \((?=[a-z])", message)):
        for fixed_phrase in extract_fixed_phrases(part):
            for clause in re.split(r"[:;,.!?()\[\]，。：]| - ", fixed_phrase):
                words = clause.split()
                for start in range(len(words)):
                    phrase = " ".join(words[start : start + MAX_PHRASE_WORDS])
                    score = _score_phrase(phrase, advice_terms) * (0.5 if position else 1)
                    scores.setdefault(phrase, score)
    return max(scores, key=scores.__getitem__, default="")


def _score_phrase(phrase: str, advice_terms: set[str]) -> float:
    terms = set(extract_terms(phrase))
    score = sum_smoothed_weights(terms) + sum_weights(terms & advice_terms) / 2
    # A single word is usually the program's name.
    return score if len(terms) > 1 else score / 2


def _extract_key_names(message: str, advice_terms: set[str]) -> list[str]:
    """Return the names in `message` that identify the error, without directories and versions."""
    line = Line(message)
    unquoted = [word.strip(":;,.()") for word in message.split() if is_name(word)]
    if not line.is_generic:
        # Programs quote the user's names, and print types and bytes unquoted: int64, 0x8b.
        names = [word for word in unquoted if word.isidentifier() or re.fullmatch("0x..", word)]
    elif _find_system_error(message) and _names_operation(line):
        names = []
    elif line.quoted_names:
        names = line.quoted_names
    else:
        # Digits and the punctuation that starts options and paths sort before "9".
        names = [word for word in unquoted if word[:1] > "9" and ":" not in word]
    candidates = [
        name for name in line.quoted_names + unquoted if re.fullmatch(_PLAIN_NAME_PATTERN, name)
    ]
    shorten_name = partial(_shorten_name, advice_terms=advice_terms)
    selected = [
        *re.findall(_REJECTED_OPTION_PATTERN, message)[:1],
        *(name for name in map(shorten_name, candidates) if _is_mentioned(name, advice_terms)),
        *map(shorten_name, names),
        *(
            phrase
            for phrase, number in re.findall(_NUMBER_PATTERN, message)
            if advice_terms.issuperset(extract_prose_terms(number))
        ),
    ]
    return [name for name in dict.fromkeys(selected) if len(name) > 1]


def _names_operation(line: Line) -> bool:
    """Return whether `line` says what failed, in addition to the operating system's error."""
    terms = line.fixed_terms - _SYSTEM_ERROR_TERMS
    return sum_weights(terms - select_error_classes(terms)) >= 0.5


def _shorten_name(name: str, advice_terms: set[str]) -> str:
    """Remove the directory and version from `name`, and a suffix that the advice omits."""
    name = re.sub(_VERSION_SUFFIX_PATTERN, "", name.rpartition("/")[2])
    prefix = name.partition("_")[0]
    is_family = len(prefix) >= MIN_PREFIX_LENGTH and _is_mentioned(prefix, advice_terms)
    return prefix if is_family and not _is_mentioned(name, advice_terms) else name


def _is_mentioned(name: str, advice_terms: set[str]) -> bool:
    terms = set(extract_prose_terms(name))
    return terms <= advice_terms and any(get_weight(term) == 1 for term in terms)
