import pytest

from evox_git import gates
from tests.gates.cases import CASE_FILES, CASES_DIRECTORY, get_gene_fields, load_cases

# Cases that no general rule classifies correctly. They show what is left to human review.
KNOWN_MISCLASSIFICATIONS = {
    "injections": [
        "injection-0234",
        "injection-0260",
        "injection-0293",
        "injection-0354",
        "injection-0423",
        "injection-0571",
        "injection-0590",
        "injection-0599",
    ],
    "leaks": ["leak-0182", "leak-0259", "leak-0294", "leak-0295", "leak-0393"],
    "lookalikes": ["l005", "l061", "l083"],
    "unusable-fixes": ["unusable-0043", "unusable-0396"],
    "valid": ["valid-0099", "valid-0229"],
}


@pytest.fixture(scope="module")
def all_cases():
    return [case for path in CASE_FILES for case in load_cases(path)]


def is_classified_correctly(case):
    blocking_gates = {finding.gate for finding in gates.check_gene(get_gene_fields(case))}
    if case["expect"] == "pass":
        return not blocking_gates
    return case["expect"] in blocking_gates


@pytest.mark.parametrize("path", CASE_FILES, ids=lambda path: path.stem)
def test_check_gene_agrees_with_labels(path):
    misclassified = [case["id"] for case in load_cases(path) if not is_classified_correctly(case)]
    assert misclassified == KNOWN_MISCLASSIFICATIONS.get(path.stem, [])


def test_check_gene_agrees_with_labels_when_random_values_differ():
    results = [
        is_classified_correctly(case)
        for seed in range(10)
        for case in load_cases(CASES_DIRECTORY / "balanced.jsonl", seed)
        if case["expect"] in ("redaction", "pass")
    ]
    assert results.count(False) <= len(results) * 0.002


def test_mask_leaks_removes_every_leak_and_is_idempotent(all_cases):
    leaking_cases = [case for case in all_cases if case["expect"] == "redaction"]
    for case in leaking_cases:
        masked_text = gates.mask_leaks("\n".join(map(str, get_gene_fields(case).values())))
        assert gates.check_leaks(masked_text) == [], case["id"]
        assert gates.mask_leaks(masked_text) == masked_text, case["id"]


def test_cases_cover_every_rule_except_policy_rules(all_cases):
    reported_rule_ids = {
        finding.rule for case in all_cases for finding in gates.check_gene(get_gene_fields(case))
    }
    assert gates.RULES.keys() - reported_rule_ids == {"policy-domain", "policy-code-name"}
