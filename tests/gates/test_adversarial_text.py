"""No text may crash or stall a gate. A pattern that backtracks would take hours on these inputs."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evox_git import gates
from evox_git.gates.redaction import find_leaks
from tests.gates.cases import get_rule_ids
from tests.support.adversarial_text import SLOWEST_UNITS, UNITS, build_adversarial_text

AWS_KEY_ID = "AKIA" + "Q7" * 8
FRAGMENTS = st.sampled_from(UNITS) | st.text(st.characters(), max_size=6)
TEXTS = st.lists(FRAGMENTS, max_size=30).map("".join)


@pytest.mark.parametrize("length", [1_000, pytest.param(1 << 16, marks=pytest.mark.slow)])
def test_check_gene_finds_leak_after_adversarial_text(length):
    for unit in UNITS:
        findings = gates.check_gene({"fix": f"{build_adversarial_text(unit, length)} {AWS_KEY_ID}"})
        assert "provider-token" in get_rule_ids(findings), unit


@pytest.mark.slow
@pytest.mark.parametrize("unit", SLOWEST_UNITS)
def test_check_gene_finds_leak_after_one_mebibyte_of_slowest_text(unit):
    findings = gates.check_gene({"fix": f"{build_adversarial_text(unit, 1 << 20)} {AWS_KEY_ID}"})
    assert "provider-token" in get_rule_ids(findings)


def test_check_gene_scans_long_text_for_leaks_once(monkeypatch):
    scanned_lengths = []

    def record_and_find_leaks(text, terms=None):
        scanned_lengths.append(len(text))
        return find_leaks(text, terms)

    monkeypatch.setattr("evox_git.gates.checks.find_leaks", record_and_find_leaks)
    monkeypatch.setattr("evox_git.gates.redaction.find_leaks", record_and_find_leaks)
    fix = "Connect to 10.42.7.19 with -p 6432.\n" * 1000
    assert gates.check_gene({"fix": fix})
    assert sum(scanned_lengths) < 1.1 * len(fix)


@settings(max_examples=300)
@given(TEXTS)
def test_check_gene_reports_valid_lines_and_printable_excerpts(text):
    for finding in gates.check_gene({"summary": text, "avoid": text, "fix": text, "error": text}):
        assert 1 <= finding.line <= text.count("\n") + 1
        assert finding.excerpt.isprintable()


@settings(max_examples=300)
@given(TEXTS)
def test_mask_leaks_leaves_no_leak(text):
    assert gates.check_leaks(gates.mask_leaks(text)) == []
