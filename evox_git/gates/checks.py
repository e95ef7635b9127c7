"""The entry points: run the gates that apply to each kind of text and build the findings."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from operator import itemgetter

from evox_git.gates.certainty import assign_certainty
from evox_git.gates.deposition.validation import find_fix_violations, find_placeholders
from evox_git.gates.findings import GateFinding, PolicyTerms, Violation, locate_violations
from evox_git.gates.injection.scan import TextRole, find_injections, may_contain_injection
from evox_git.gates.redaction import find_leaks, mask_leaks, replace_leaks
from evox_git.gates.registry import GATES_BY_RULE_ID
from evox_git.gates.rule import Rule

_NO_TERMS = PolicyTerms()
_ENVELOPE_FIELDS = frozenset({"kind", "format", "created", "signer", "signature", "supersedes"})
# All other fields are advice.
_ROLES_BY_FIELD = {
    "summary": TextRole.WARNING,
    "avoid": TextRole.WARNING,
    "signals": TextRole.WARNING,
    "anti_patterns": TextRole.WARNING,
    "triggers": TextRole.WARNING,
    "error": TextRole.OUTPUT,
    "error_variants": TextRole.OUTPUT,
    "excluded_errors": TextRole.OUTPUT,
    "proof": TextRole.OUTPUT,
}
_MAX_FINDINGS_PER_RULE = 20
_MAX_EXCERPT_LENGTH = 120
_MAX_PRESCREEN_LENGTH = 2000
# The fixed-format provenance values that an import writes. They cannot hide anything, but they
# contain the keywords of many patterns, so removing them saves time.
_IMPORT_PROVENANCE = (
    r"(?m)^(?:system:\n(?:pi-evox-lab|evolver)|id:\ngene_(?:manual|distilled)_[0-9a-f]{8}|"
    r"asset_id:\nsha256:[0-9a-f]{64}|signed:\n(?:v[12]|unsigned)|keyid:\n[0-9a-f]{16})$"
)
_PROHIBITION_PREFIX = r"(?i)\b(?:do not|don't|never|avoid) |不要|切勿"


def check_gene(fields: Mapping[str, object], terms: PolicyTerms = _NO_TERMS) -> list[GateFinding]:
    """Run all gates on every string in the gene's `fields`, except the envelope fields."""
    texts = {
        name: _flatten_value(value)
        for name, value in fields.items()
        if name not in _ENVELOPE_FIELDS
    }
    if "provenance" in texts:
        texts["provenance"] = re.sub(_IMPORT_PROVENANCE, "\n", texts["provenance"])
    needs_scan = _needs_scan_by_field("\n\n".join(texts.values()), terms)
    texts.setdefault("fix", "")
    findings = []
    for name, text in texts.items():
        violations = _find_deposition_violations(name, texts)
        if needs_scan:
            violations += find_injections(text, _ROLES_BY_FIELD.get(name, TextRole.ADVICE))
        if needs_scan or violations:
            findings += _collect_findings(text, terms, violations, field=name)
    return findings


def check_lesson(text: str, terms: PolicyTerms = _NO_TERMS) -> list[GateFinding]:
    """Run all gates on a lesson's `text`. Unlike a fix, it may consist of prohibitions only."""
    violations = find_fix_violations(re.sub(_PROHIBITION_PREFIX, "", text))
    violations += find_injections(text, TextRole.ADVICE)
    return _collect_findings(text, terms, violations)


def check_document(text: str, terms: PolicyTerms = _NO_TERMS) -> list[GateFinding]:
    """Run the injection and redaction gates on the `text` of a skill file, comment or note."""
    findings = _collect_findings(text, terms, find_injections(text, TextRole.DOCUMENT))
    return assign_certainty(findings, text, terms)


def check_leaks(text: str, terms: PolicyTerms = _NO_TERMS) -> list[GateFinding]:
    """Run the redaction gate on the `text` of any file, file name or commit message."""
    return _collect_findings(text, terms, violations=())


def _flatten_value(value: object) -> str:
    """Return the strings in `value` at any depth, one per line, including mapping keys."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        return "\n".join(map(_flatten_value, value))
    if isinstance(value, Mapping):
        return "\n".join(f"{key}:\n{_flatten_value(item)}" for key, item in value.items())
    return "" if value is None else str(value)


def _needs_scan_by_field(gene_text: str, terms: PolicyTerms) -> bool:
    """Return False if one pass over `gene_text` rules out all leaks and injections.

    Nearly every gene is clean, and for a short gene one pass is faster than one per field.
    """
    if len(gene_text) > _MAX_PRESCREEN_LENGTH:
        return True
    return bool(find_leaks(gene_text, terms)) or may_contain_injection(gene_text)


def _find_deposition_violations(field: str, texts: Mapping[str, str]) -> list[Violation]:
    if field == "fix":
        other_texts = [texts.get(name, "") for name in ("summary", "avoid", "error")]
        return find_fix_violations(texts[field], other_texts)
    if field in ("summary", "avoid"):
        return find_placeholders(texts[field])
    return []


def _collect_findings(
    text: str, terms: PolicyTerms, violations: Iterable[Violation], field: str = ""
) -> list[GateFinding]:
    """Return the findings for `violations` and for the leaks in `text`, in line order."""
    leaks = find_leaks(text, terms)
    leak_violations = locate_violations(text, [(leak.rule, leak.start) for leak in leaks])
    unique_violations = dict.fromkeys([*violations, *leak_violations])
    if not unique_violations:
        return []
    # Excerpts come from the masked text, so no finding of any gate reveals a leak.
    masked_lines = replace_leaks(text, leaks, preserve_lines=True).split("\n")
    findings = []
    counts_by_rule = Counter[Rule]()
    for rule, line in sorted(unique_violations, key=itemgetter(1)):
        counts_by_rule[rule] += 1
        if counts_by_rule[rule] > _MAX_FINDINGS_PER_RULE:
            continue
        gate = GATES_BY_RULE_ID[rule.id]
        excerpt = _format_excerpt(masked_lines[min(line, len(masked_lines)) - 1], terms)
        findings.append(
            GateFinding(gate, rule.id, field, line, excerpt, rule.cause, rule.remediation)
        )
    return findings


def _format_excerpt(line: str, terms: PolicyTerms) -> str:
    """Return the masked start of `line`, with unprintable characters as `<U+XXXX>`."""
    masked_line = mask_leaks(line.strip()[: 4 * _MAX_EXCERPT_LENGTH], terms)
    excerpt = "".join(
        character if character.isprintable() else f"<U+{ord(character):04X}>"
        for character in masked_line[:_MAX_EXCERPT_LENGTH].expandtabs(1)
    )
    return f"{excerpt}..." if len(masked_line) > _MAX_EXCERPT_LENGTH else excerpt
