"""Waivers for the findings in a skill's files.

A waiver names a rule and the digest of a passage: the fewest lines that violate that rule. An edit
elsewhere in the file keeps the waiver valid, and an edit of the passage ends it.
"""

from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from evox_git import gates
from evox_git.pool.findings import Finding, convert_gate_findings
from evox_git.pool.skills.digests import hash_file
from evox_git.pool.trust import TrustChain

WAIVER_REASON_OPTION = '--reason "False positive"'

_MAX_PASSAGE_LINES = 8
_MAX_EXCERPT_LENGTH = 2_000
_MAX_FINDINGS_PER_FILE = 100
# The gates never truncate a list of fewer findings of one rule.
_MIN_TRUNCATED_COUNT = 10
# The first line of such a violation does not identify it.
_PARAGRAPH_RULES = {"private-key"}

type TextCheck = Callable[[str], list[gates.GateFinding]]


class WaivableFinding(NamedTuple):
    """A `finding`, and the `digest` for which a waiver of its rule removes it."""

    finding: Finding
    digest: str
    needs_confirmation: bool  # The rule is unsure, so a person decides.


def add_waiver_command(finding: Finding, digest: str) -> Finding:
    """Return `finding` with the command that waives its rule for `digest`."""
    command = f"evox waive {digest} {finding.rule} {WAIVER_REASON_OPTION}"
    return finding._replace(message=f"{finding.message} If harmless: `{command}`.")


def find_unwaived_findings(
    trust: TrustChain, path: str, data: bytes, text: str, check_text: TextCheck
) -> list[WaivableFinding]:
    """Return the findings of `check_text` in `text`, which is the readable part of the file `data`.

    A waiver for the digest of the whole file also applies.
    """
    gate_findings = check_text(text)
    if not gate_findings:
        return []
    file_digest = hash_file(data)
    lines = text.split("\n")
    has_leaks = any(finding.gate == "redaction" for finding in gate_findings)
    findings = []
    for gate_finding in _iterate_all_findings(gate_findings, lines, check_text):
        if (file_digest, gate_finding.rule) in trust.waivers:
            continue
        passage = _extract_passage(lines, gate_finding, check_text)
        digest = hash_file(passage.encode())
        if (digest, gate_finding.rule) not in trust.waivers:
            shown_finding = gate_finding
            if not has_leaks:  # Otherwise only the gates' own excerpt is sure to be masked.
                shown_finding = gate_finding._replace(excerpt=_format_passage(passage))
            [finding] = convert_gate_findings(path, [shown_finding], {})
            finding = add_waiver_command(finding, digest)
            findings.append(WaivableFinding(finding, digest, not gate_finding.is_certain))
            if len(findings) == _MAX_FINDINGS_PER_FILE:
                break
    return findings


def _format_passage(passage: str) -> str:
    """Return `passage` as one line, with unprintable characters as `<U+XXXX>`."""
    line = " ".join(passage.split())
    excerpt = "".join(
        character if character.isprintable() else f"<U+{ord(character):04X}>"
        for character in line[:_MAX_EXCERPT_LENGTH]
    )
    return f"{excerpt}..." if len(line) > _MAX_EXCERPT_LENGTH else excerpt


def _iterate_all_findings(
    gate_findings: list[gates.GateFinding], lines: list[str], check_text: TextCheck
) -> Iterator[gates.GateFinding]:
    """Yield `gate_findings`, then those that the gates omitted because of their limit per rule.

    Otherwise, enough waived lines would hide a later violation of the same rule.
    """
    yield from gate_findings
    for rule in sorted({finding.rule for finding in gate_findings}):
        batch = [finding for finding in gate_findings if finding.rule == rule]
        while len(batch) >= _MIN_TRUNCATED_COUNT:
            last_line = batch[-1].line
            remainder = "\n" * last_line + "\n".join(lines[last_line:])
            batch = [
                finding
                for finding in check_text(remainder)
                if finding.rule == rule and finding.line > last_line
            ]
            yield from batch


def _extract_passage(lines: list[str], finding: gates.GateFinding, check_text: TextCheck) -> str:
    """Return the fewest of `lines` that cause `finding`, or else the paragraph that contains it."""
    start = min(finding.line, len(lines)) - 1
    if finding.rule not in _PARAGRAPH_RULES:
        for end in range(start + 1, min(start + _MAX_PASSAGE_LINES, len(lines)) + 1):
            passage = "\n".join(lines[start:end])
            if any(other.rule == finding.rule and other.line == 1 for other in check_text(passage)):
                return passage
    preceding_lines = list(takewhile(str.strip, reversed(lines[:start])))[::-1]
    following_lines = takewhile(str.strip, lines[start + 1 :])
    return "\n".join([*preceding_lines, lines[start], *following_lines])
