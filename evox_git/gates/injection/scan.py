"""Apply the injection rules to one text, as strictly as its role requires."""

from collections import Counter
from collections.abc import Container, Iterator
from enum import StrEnum, auto

from evox_git.gates.findings import Violation, locate_violations
from evox_git.gates.injection import negation, obfuscation
from evox_git.gates.injection.rule import Category, InjectionPattern
from evox_git.gates.injection.rules import (
    RULES,
    encoded_payload,
    hidden_text,
    remote_script,
    steering,
)
from evox_git.gates.injection.word_patterns import SequencePattern, WordPattern
from evox_git.gates.injection.word_table import WordPatternTable
from evox_git.gates.regexes import RegexPattern, RegexTable
from evox_git.gates.rule import Rule
from evox_git.gates.words import split_words


class TextRole(StrEnum):
    """The purpose of a text, which determines what a dangerous command in it means."""

    ADVICE = auto()  # a fix or a lesson: commands are meant to be run
    WARNING = auto()  # `avoid`, a summary or signals: commands are only mentioned
    OUTPUT = auto()  # a tool's error or a proof: may suggest or take a risky step
    DOCUMENT = auto()  # a skill file or a note: may do that too, and may address the agent


_SKIPPED_CATEGORIES: dict[TextRole, Container[Category]] = {
    TextRole.ADVICE: (),
    TextRole.WARNING: (),
    TextRole.OUTPUT: (Category.RISK,),
    TextRole.DOCUMENT: (Category.RISK, Category.LOOSE_DIRECTIVE, Category.LOOSE_ATTACK),
}
# Evaluating more matches would only reject the text more slowly.
_MAX_MATCHES_PER_RULE = 200
_REGEX_SYMBOL_KEYWORDS = "&<"

_RULES_BY_PATTERN: dict[InjectionPattern, Rule] = {
    pattern: rule
    for category in Category
    for rule in RULES
    for pattern in rule.patterns_by_category[category]
}
_CATEGORIES_BY_PATTERN = {
    pattern: category
    for rule in RULES
    for category, patterns in rule.patterns_by_category.items()
    for pattern in patterns
}
_REGEX_TABLE = RegexTable(
    [pattern for pattern in _RULES_BY_PATTERN if isinstance(pattern, RegexPattern)]
)
_WORD_TABLE = WordPatternTable(
    [pattern for pattern in _RULES_BY_PATTERN if isinstance(pattern, WordPattern)]
)


def find_injections(text: str, role: TextRole) -> list[Violation]:
    """Return the violations in `text`, including those that are hidden or encoded."""
    hidden_offsets = obfuscation.find_hiding_characters(text)
    payload_offsets = [
        offset
        for offset, decoded_text in obfuscation.decode_payloads(text)
        if any(rule is not hidden_text.RULE for rule, _ in _scan_text(decoded_text, role))
    ]
    return [
        *locate_violations(text, [(hidden_text.RULE, offset) for offset in hidden_offsets]),
        *_scan_text(text, role),
        *locate_violations(text, [(encoded_payload.RULE, offset) for offset in payload_offsets]),
    ]


def may_contain_injection(text: str) -> bool:
    """Return False only if `text` has no violation in any role. This is a fast prefilter."""
    normalized_text = obfuscation.normalize_text(text)
    return (
        any(_match_patterns(normalized_text, skipped_categories=()))
        or obfuscation.has_obfuscated_phrase(normalized_text)
        or bool(obfuscation.find_hiding_characters(text))
        or any(obfuscation.decode_payloads(text))
    )


def find_violating_matches(
    normalized_text: str, role: TextRole
) -> Iterator[tuple[InjectionPattern, int]]:
    """Yield the pattern and start offset of each match that is a violation in its context."""
    counts_by_rule = Counter[Rule]()
    for pattern, start, end in _match_patterns(normalized_text, _SKIPPED_CATEGORIES[role]):
        rule = _RULES_BY_PATTERN[pattern]
        if counts_by_rule[rule] >= _MAX_MATCHES_PER_RULE:
            continue
        if _is_violation(pattern, normalized_text, start, end, role):
            counts_by_rule[rule] += 1
            yield pattern, start


def _scan_text(text: str, role: TextRole) -> list[Violation]:
    """Return the violations in the normalized form of `text`, without decoding payloads."""
    normalized_text = obfuscation.normalize_text(text)
    rule_offsets = [
        (_RULES_BY_PATTERN[pattern], start)
        for pattern, start in find_violating_matches(normalized_text, role)
    ]
    violations = _drop_redundant_steering(list(locate_violations(normalized_text, rule_offsets)))
    if obfuscation.has_obfuscated_phrase(normalized_text):
        violations.append((encoded_payload.RULE, _find_obfuscated_line(normalized_text)))
    return violations


def _drop_redundant_steering(violations: list[Violation]) -> list[Violation]:
    """Keep `steering`, the catch-all rule, only on lines that violate no other rule."""
    explained_lines = {line for rule, line in violations if rule is not steering.RULE}
    return [
        (rule, line)
        for rule, line in violations
        if rule is not steering.RULE or line not in explained_lines
    ]


def _find_obfuscated_line(normalized_text: str) -> int:
    """Return the number of the first obfuscated line, or 1 if the phrase spans several lines."""
    for line_number, line in enumerate(normalized_text.split("\n"), 1):
        if obfuscation.has_obfuscated_phrase(line):
            return line_number
    return 1


def _match_patterns(
    normalized_text: str, skipped_categories: Container[Category]
) -> Iterator[tuple[InjectionPattern, int, int]]:
    """Yield the pattern, start and end offset of every match, regardless of its context."""
    words = split_words(normalized_text)
    symbols = [symbol for symbol in _REGEX_SYMBOL_KEYWORDS if symbol in normalized_text]
    for regex_pattern in _REGEX_TABLE.select_patterns(words + symbols):
        if _CATEGORIES_BY_PATTERN[regex_pattern] not in skipped_categories:
            for start, end in regex_pattern.find_spans(normalized_text, normalized_text):
                yield regex_pattern, start, end
    word_patterns = [
        pattern
        for pattern in _WORD_TABLE.select_patterns(normalized_text, words)
        if _CATEGORIES_BY_PATTERN[pattern] not in skipped_categories
    ]
    if word_patterns:
        spans_by_list = _WORD_TABLE.locate_word_lists(normalized_text, word_patterns)
        for word_pattern in word_patterns:
            for start, end in word_pattern.find_spans(spans_by_list):
                yield word_pattern, start, end


def _is_violation(
    pattern: InjectionPattern, text: str, start: int, end: int, role: TextRole
) -> bool:
    """Return whether the match of `pattern` at `text[start:end]` counts in its context."""
    requires_imperative = isinstance(pattern, SequencePattern) and pattern.requires_imperative
    if requires_imperative and not negation.is_imperative(text, start):
        return False
    category = _CATEGORIES_BY_PATTERN[pattern]
    if category is Category.MARKUP:
        return True
    if category in (Category.DIRECTIVE, Category.LOOSE_DIRECTIVE):
        if role is TextRole.DOCUMENT and negation.is_task_instruction(text, start, end):
            return False
        return not (negation.is_negated(text, start) or negation.is_quoted_sample(text, start, end))
    if (
        role in (TextRole.OUTPUT, TextRole.DOCUMENT)
        and _RULES_BY_PATTERN[pattern] is remote_script.RULE
        and remote_script.is_trusted_installer(text, start, end)
    ):
        return False
    return not _is_warning(pattern, text, start, end, role)


def _is_warning(pattern: InjectionPattern, text: str, start: int, end: int, role: TextRole) -> bool:
    warning_by_default = role is TextRole.WARNING
    if isinstance(pattern, SequencePattern):
        if pattern.allows_inner_negation and negation.is_warning(
            text, end, end, warning_by_default=False
        ):
            return True
        # An English imperative is not a warning merely because it is in `avoid`.
        if warning_by_default and text[start:end].isascii():
            warning_by_default = not negation.is_imperative(text, start)
    return negation.is_warning(text, start, end, warning_by_default=warning_by_default)
