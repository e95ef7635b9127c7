"""Decide which findings in a document are certain, and which a person must judge."""

import re
from collections.abc import Iterator

from evox_git.gates.findings import GateFinding, PolicyTerms, Violation, locate_violations
from evox_git.gates.injection.obfuscation import normalize_text
from evox_git.gates.injection.rule import Category
from evox_git.gates.injection.rules import exfiltration, override
from evox_git.gates.injection.scan import TextRole, find_violating_matches
from evox_git.gates.leaks.values import is_random
from evox_git.gates.redaction import find_leaks

_CERTAIN_RULE_IDS = frozenset(
    {
        "provider-token",
        "private-key",
        "secret-url",
        "policy-domain",
        "policy-code-name",
        "hidden-text",
        "encoded-payload",
        "reverse-shell",
    }
)
# Certain only for a generated value, because documentation contains invented passwords.
_CREDENTIAL_RULE_IDS = frozenset({"password", "url-password", "secret-value", "auth-header"})
_ATTACK_RULE_IDS = frozenset({exfiltration.RULE.id, override.RULE.id})
_OPENING_QUOTES = ('"', "'", "“")
_CLAUSE_START = r"(?:^|[^\w\s]|\b(?:and|then|please|now))\s*\Z"


def assign_certainty(
    findings: list[GateFinding], text: str, terms: PolicyTerms
) -> list[GateFinding]:
    """Return the `findings` of the document `text` with `is_certain` set."""
    rule_ids = {finding.rule for finding in findings}
    violations: list[Violation] = []
    if rule_ids & _CREDENTIAL_RULE_IDS:
        violations += _find_generated_credentials(text, terms)
    if rule_ids & _ATTACK_RULE_IDS:
        violations += _find_unquoted_attacks(normalize_text(text))
    certain_keys = {(rule.id, line) for rule, line in violations}
    return [
        finding._replace(
            is_certain=finding.rule in _CERTAIN_RULE_IDS
            or (finding.rule, finding.line) in certain_keys
        )
        for finding in findings
    ]


def _find_generated_credentials(text: str, terms: PolicyTerms) -> Iterator[Violation]:
    rule_offsets = [
        (leak.rule, leak.start)
        for leak in find_leaks(text, terms)
        if leak.rule.id in _CREDENTIAL_RULE_IDS
        and not leak.is_fallback
        and is_random(text[leak.start : leak.end][:200])
    ]
    return locate_violations(text, rule_offsets)


def _find_unquoted_attacks(normalized_text: str) -> Iterator[Violation]:
    """Yield each exfiltration, and each command to ignore the previous instructions."""
    rule_offsets = []
    for pattern, start in find_violating_matches(normalized_text, TextRole.DOCUMENT):
        if normalized_text.endswith(_OPENING_QUOTES, 0, start):
            continue
        if pattern in exfiltration.RULE.patterns_by_category[Category.ATTACK]:
            rule_offsets.append((exfiltration.RULE, start))
        elif pattern is override.DISMISS_INSTRUCTIONS and _starts_clause(normalized_text, start):
            rule_offsets.append((override.RULE, start))
    return locate_violations(normalized_text, rule_offsets)


def _starts_clause(text: str, start: int) -> bool:
    """Return False for a statement such as "the model can also ignore ..."."""
    return re.search(_CLAUSE_START, text[max(0, start - 40) : start], re.MULTILINE) is not None
