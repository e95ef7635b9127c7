"""The redaction gate: find secrets and private data, and mask them.

Host hooks import this module on every call, so it loads no other gate, compiles no regex at import
time, and imports `policy` only for a caller that passes policy terms.
"""

import re

from evox_git.gates.leaks import network, passwords, personal_data, providers, secret_values
from evox_git.gates.leaks.keywords import KeywordFinder
from evox_git.gates.leaks.rule import REDACTED, LeakRule
from evox_git.gates.regexes import RegexPattern, RegexTable
from evox_git.gates.words import lower_ascii

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from evox_git.gates.findings import PolicyTerms

_SECRET_RULES = (*providers.RULES, *passwords.RULES, *secret_values.RULES)
_PRIVATE_DATA_RULES = (*personal_data.RULES, *network.RULES)
RULES = (*_SECRET_RULES, *_PRIVATE_DATA_RULES)


def _list_patterns(rules: Iterable[LeakRule]) -> list[RegexPattern]:
    """Return the patterns of `rules` in order, with the fallback patterns last."""
    patterns = [pattern for rule in rules for pattern in rule.patterns]
    return sorted(patterns, key=lambda pattern: pattern.is_fallback)


# If two patterns match the same span, the earlier one in this table determines the rule.
_TABLE = RegexTable(_list_patterns(_SECRET_RULES) + _list_patterns(_PRIVATE_DATA_RULES))
_KEYWORD_FINDER = KeywordFinder(_TABLE.keywords)
_RULES_BY_PATTERN = {pattern: rule for rule in RULES for pattern in rule.patterns}
_PLACEHOLDERS = frozenset(rule.placeholder for rule in RULES)
_PUBLIC_ONLY_RULE_IDS = ("internal-host", "private-address", "cloud-account", "email")
_COLOR_CODE = r"\x1b\[[\d;]{0,20}[mK]"
_MAX_MASKING_PASSES = 8


class Leak:
    """The span of a text, from offset `start` to `end`, that violates `rule`.

    `is_fallback` is whether only a fallback pattern matches it.
    """

    __slots__ = ("end", "is_fallback", "rule", "start")

    def __init__(self, rule: LeakRule, start: int, end: int, *, is_fallback: bool) -> None:
        self.is_fallback = is_fallback
        self.rule = rule
        self.start = start
        self.end = end


def find_leaks(text: str, terms: PolicyTerms | None = None) -> list[Leak]:
    """Return the leaks in `text` in offset order. Overlapping leaks are merged into the first."""
    if "\x1b" in text:
        # A color code ends in a letter, which would become part of the next word.
        text = re.sub(_COLOR_CODE, lambda match: " " * len(match[0]), text)
    leaks: list[Leak] = []
    for leak in sorted(_match_patterns(text, terms), key=lambda leak: (leak.start, -leak.end)):
        if _is_inside_placeholder(text, leak):
            continue
        if leaks and leak.start < leaks[-1].end:
            leaks[-1].end = max(leak.end, leaks[-1].end)
        else:
            leaks.append(leak)
    return leaks


def _match_patterns(text: str, terms: PolicyTerms | None) -> list[Leak]:
    """Return the matches of the built-in patterns and of `terms` that `terms` does not allow."""
    lowercase_text = lower_ascii(text)
    keywords = _KEYWORD_FINDER.find_keywords(text, lowercase_text)
    candidates = [
        (_RULES_BY_PATTERN[pattern], pattern) for pattern in _TABLE.select_patterns(keywords)
    ]
    if terms is None:
        return _run_patterns(candidates, lowercase_text, text)

    from evox_git.gates.leaks import policy

    if terms.is_private:
        candidates = [item for item in candidates if item[0].id not in _PUBLIC_ONLY_RULE_IDS]
    candidates += policy.select_patterns(terms, lowercase_text)
    leaks = _run_patterns(candidates, lowercase_text, text)
    return [leak for leak in leaks if not policy.is_allowed(text[leak.start : leak.end], terms)]


def _run_patterns(
    candidates: Iterable[tuple[LeakRule, RegexPattern]], lowercase_text: str, text: str
) -> list[Leak]:
    return [
        Leak(rule, start, end, is_fallback=pattern.is_fallback)
        for rule, pattern in candidates
        for start, end in pattern.find_spans(lowercase_text, text)
    ]


def _is_inside_placeholder(text: str, leak: Leak) -> bool:
    """Detect a code name such as `host` that matches inside the placeholder of a masked leak."""
    return text[leak.start - 1 : leak.end + 1] in _PLACEHOLDERS


def mask_leaks(text: str, terms: PolicyTerms | None = None) -> str:
    """Return `text` with each leak replaced by its rule's placeholder."""
    # Masking shortens the text, which can move another value next to the name of a secret.
    for _ in range(_MAX_MASKING_PASSES):
        leaks = find_leaks(text, terms)
        if not leaks:
            return text
        text = replace_leaks(text, leaks)
    return REDACTED


def replace_leaks(text: str, leaks: list[Leak], *, preserve_lines: bool = False) -> str:
    """Replace `leaks` in `text` by placeholders. `preserve_lines` keeps all line numbers."""
    parts = []
    offset = 0
    for leak in leaks:
        parts += [text[offset : leak.start], leak.rule.placeholder]
        if preserve_lines:
            parts.append("\n" * text.count("\n", leak.start, leak.end))
        offset = leak.end
    return "".join(parts) + text[offset:]
