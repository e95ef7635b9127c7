"""The content gates, applied to any file in a commit, whether or not it is a valid record.

The skill checks are imported on first use: they load slowly, and most commits change no skill.
"""

import re
from collections.abc import Iterator

from evox_git import gates
from evox_git.errors import InputError
from evox_git.files import decode_text
from evox_git.pool import layout
from evox_git.pool.findings import Finding, convert_gate_findings
from evox_git.pool.record_reader import read_signed_record
from evox_git.pool.sources import FileInfo, FileSource, read_record_bytes
from evox_git.pool.trust import TrustChain
from evox_git.pool.validation import check_comments, check_gene_content, check_payload
from evox_git.records import yaml_reader
from evox_git.records.gene import Gene, compute_text_digest
from evox_git.records.ledger import LedgerFile
from evox_git.verification.diffs import get_top_directory

MAX_SCANNED_SIZE = layout.MAX_LINK_SIZE
_PRINTABLE_RUN = re.compile(rb"[\t -~]{20,}")


def scan_file_content(
    trust: TrustChain, source: FileSource, new: FileInfo, old: FileInfo | None
) -> list[Finding]:
    """Run the gates on the file `new`. Omit leaks on lines that its version `old` already had."""
    if new.size > MAX_SCANNED_SIZE:
        message = (
            f"The file has {new.size:,} bytes, but at most {MAX_SCANNED_SIZE:,} can be scanned. "
            "Remove it."
        )
        return [Finding(new.path, 1, "redaction", "too-large", message)]
    data = _read_content(source, new)
    findings = _run_gates(trust, new.path, data)
    if not findings or not old or old.size > MAX_SCANNED_SIZE:
        return findings

    added_lines = _blank_unchanged_lines(data, _read_content(source, old))
    added_line_numbers = {number for number, line in enumerate(added_lines, 1) if line}
    # Only a leak is local to its line. Deleting a line can make a gene fail the other gates.
    new_findings = [
        finding
        for finding in findings
        if finding.gate != "redaction" or finding.line in added_line_numbers
    ]
    if new_findings:
        return new_findings
    # The gates limit the findings per rule, so old leaks can hide a new one.
    return _scan_leaks(trust, findings[0].path, "\n".join(added_lines))


def scan_file_name(trust: TrustChain, source: FileSource, file: FileInfo) -> Iterator[Finding]:
    """Report the leaks in the path of `file`."""
    leaks = gates.check_leaks(file.path, trust.terms)
    if not leaks:
        return
    # A gene's file name is derived from its summary, so a waiver covers both.
    gene = read_signed_record(Gene, file.path, read_record_bytes(source, file))
    text_digest = "" if isinstance(gene, Finding) else compute_text_digest(gene.fields)
    for finding in convert_gate_findings(file.path, leaks, {}):
        if (text_digest, finding.rule) not in trust.waivers:
            yield finding._replace(line=1, message=f"In the file name: {finding.message}")


def _read_content(source: FileSource, file: FileInfo) -> bytes:
    # A submodule has size 0 and no blob to read.
    return source.read_file(file) if file.size else b""


def _blank_unchanged_lines(new_data: bytes, old_data: bytes) -> list[str]:
    """Return the lines of `new_data`, with "" for each line that also occurs in `old_data`."""
    old_lines = set(_extract_text(old_data).split("\n"))
    return ["" if line in old_lines else line for line in _extract_text(new_data).split("\n")]


def _extract_text(data: bytes) -> str:
    """Decode `data`. For binary data, return its runs of printable characters."""
    if b"\0" in data:
        # Removing the NUL bytes also makes UTF-16 text readable.
        data = b"\n".join(_PRINTABLE_RUN.findall(data.replace(b"\0", b"")))
    return data.decode(errors="replace").replace("\r\n", "\n")


def _run_gates(trust: TrustChain, path: str, data: bytes) -> list[Finding]:
    directory = get_top_directory(path)
    if directory == "genes":
        return _scan_gene_file(trust, path, data)
    if directory == "ledger":
        return _scan_ledger_file(trust, path, data)
    if directory == "skills" and "/lessons/" not in path:
        from evox_git.pool.skills.content import check_file_content

        return check_file_content(trust, path, data)
    return _scan_leaks(trust, path, _extract_text(data))


def _scan_leaks(trust: TrustChain, path: str, text: str) -> list[Finding]:
    terms = _build_trust_file_terms(trust) if path.startswith("trust/") else trust.terms
    leaks = gates.check_leaks(text, terms)
    if path.endswith("CODEOWNERS"):  # A code owner may be given as an email address.
        leaks = [leak for leak in leaks if leak.rule != "email"]
    return convert_gate_findings(path, leaks, {})


def _build_trust_file_terms(trust: TrustChain) -> gates.PolicyTerms:
    """Allow the policy terms and member names, which the trust chain has to contain."""
    allowed: list[str] = []
    for link in trust.links:
        if policy := link.record.policy:
            allowed += [*policy.domains, *policy.code_names, *policy.allowed]
    allowed += trust.member_names.values()
    return gates.PolicyTerms(allowed=tuple(allowed))


def _scan_gene_file(trust: TrustChain, path: str, data: bytes) -> list[Finding]:
    try:
        text = decode_text(data)
        fields = yaml_reader.parse(text)
    except InputError:
        fields = None
    if not isinstance(fields, dict):
        return _scan_leaks(trust, path, _extract_text(data))

    findings = []
    if gate_findings := check_gene_content(trust, fields):
        field_lines = yaml_reader.find_field_lines(text)[0]
        findings += convert_gate_findings(path, gate_findings, field_lines)
    findings += check_comments(trust, path, data)
    if not findings and isinstance(read_signed_record(Gene, path, data), Finding):
        # The gene gates skip the envelope fields, which is safe only for a well-formed record.
        return _scan_leaks(trust, path, text)
    return findings


def _scan_ledger_file(trust: TrustChain, path: str, data: bytes) -> list[Finding]:
    ledger_file = read_signed_record(LedgerFile, path, data)
    if isinstance(ledger_file, Finding):
        return _scan_leaks(trust, path, _extract_text(data))
    gate_findings = [
        finding._replace(field="entries")
        for entry in ledger_file.record.entries
        for finding in check_payload(trust, entry.payload)
    ]
    return convert_gate_findings(path, gate_findings, {}) + check_comments(trust, path, data)
