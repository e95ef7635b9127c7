"""Substring and regular-expression checks on an answer."""

import pytest

from evox_git.errors import InputError
from evox_git.trials import patterns
from evox_git.trials.checks import PatternCheck, TextCheck, find_failed_checks


def test_pattern_checks_use_javascript_semantics():
    text = "Total ٣ été\nab-ab\n"
    matching = [r"(?<word>ab)-\k<word>", r"été[^]ab", r"(?<=T\w+ )٣", r"\u00e9t", r"\cJ"]
    non_matching = [r"\d", r"\wté", r"ab$", r"^ab", r"été.ab", "total", r"\ATotal"]
    checks = [PatternCheck(kind="regex", pattern=pattern) for pattern in matching]
    checks += [PatternCheck(kind="not-regex", pattern=pattern) for pattern in non_matching]
    checks.append(PatternCheck(kind="regex", pattern="ÉTÉ", flags="i"))

    assert find_failed_checks(checks, text) == []


def test_find_failed_checks_describes_each_failure():
    checks = [
        TextCheck(kind="contains", value="Yes"),
        PatternCheck(kind="not-regex", pattern="Y", flags="i"),
        TextCheck(kind="not-contains", value="no"),
        PatternCheck(kind="regex", pattern="s$"),
    ]

    assert find_failed_checks(checks, "yes") == ["contains 'Yes'", "not-regex /Y/i"]


def test_find_failed_checks_names_pattern_when_it_times_out(monkeypatch):
    monkeypatch.setattr(patterns, "MATCH_TIMEOUT_SECONDS", 0.5)

    with pytest.raises(InputError, match=r"/\^\(a\+\)\+\$/ did not finish"):
        find_failed_checks([PatternCheck(kind="not-regex", pattern="^(a+)+$")], "a" * 80 + "!")
