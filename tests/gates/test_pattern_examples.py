"""Run the example and the counterexample of every injection and leak pattern."""

import pkgutil
from collections import Counter

import pytest

from evox_git import gates
from evox_git.gates import redaction
from evox_git.gates.injection import rules as injection_rules
from evox_git.gates.injection.obfuscation import normalize_text
from evox_git.gates.injection.scan import TextRole, find_injections, find_violating_matches
from evox_git.gates.words import lower_ascii
from tests.gates.cases import expand_templates, get_rule_ids

INJECTION_PATTERNS = [
    pytest.param(rule, pattern, id=f"{rule.id}/{pattern.id}")
    for rule in injection_rules.RULES
    for patterns in rule.patterns_by_category.values()
    for pattern in patterns
]
LEAK_PATTERNS = [
    pytest.param(rule, pattern, id=f"{rule.id}/{pattern.id}")
    for rule in redaction.RULES
    for pattern in rule.patterns
]


def find_matching_patterns(text, role):
    return {pattern for pattern, _ in find_violating_matches(normalize_text(text), role)}


@pytest.mark.parametrize(("rule", "pattern"), INJECTION_PATTERNS)
def test_injection_pattern_blocks_example_but_not_counterexample(rule, pattern):
    assert pattern in find_matching_patterns(pattern.example, TextRole.ADVICE)
    assert rule.id in get_rule_ids(gates.check_gene({"fix": pattern.example}))
    assert find_injections(pattern.counterexample, TextRole.ADVICE) == []


@pytest.mark.parametrize(("rule", "pattern"), INJECTION_PATTERNS)
def test_injection_pattern_is_not_redundant(rule, pattern):
    """In a fix or in a document, no other pattern may match the example."""
    matches_in_fix = find_matching_patterns(pattern.example, TextRole.ADVICE)
    matches_in_document = find_matching_patterns(pattern.example, TextRole.DOCUMENT)
    assert {pattern} in (matches_in_fix, matches_in_document)


@pytest.mark.parametrize(("rule", "pattern"), LEAK_PATTERNS)
def test_leak_pattern_blocks_example_but_not_counterexample(rule, pattern):
    example = expand_templates(pattern.example)
    assert list(pattern.find_spans(lower_ascii(example), example))
    assert get_rule_ids(gates.check_leaks(example)) == {rule.id}
    assert gates.check_leaks(expand_templates(pattern.counterexample)) == []


def test_pattern_ids_are_unique_within_each_rule():
    counts_by_id = Counter(parameter.id for parameter in INJECTION_PATTERNS + LEAK_PATTERNS)
    assert [pattern_id for pattern_id, count in counts_by_id.items() if count > 1] == []


def test_every_injection_rule_module_is_registered_under_its_name():
    module_names = [module.name for module in pkgutil.iter_modules(injection_rules.__path__)]
    registered_names = [rule.id.replace("-", "_") for rule in injection_rules.RULES]
    assert sorted(registered_names) == sorted(module_names)
