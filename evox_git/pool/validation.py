"""Validate one gene or ledger file. Both the index and `evox verify` use this module.

1. The file is a well-formed record, signed by the key in its `signer` field.
2. No maintainer has purged it.
3. If it is a ledger file, it names this pool.
4. The key has the required permission at the head of the trust chain.
5. Its text passes the gates, except for rules that a maintainer has waived.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from evox_git import gates
from evox_git.errors import InputError
from evox_git.files import decode_text
from evox_git.pool.findings import Finding, convert_gate_findings
from evox_git.pool.fold import SignedEntry
from evox_git.pool.record_reader import read_signed_record
from evox_git.pool.trust import PolicyViolation, TrustChain
from evox_git.records import yaml_reader
from evox_git.records.base import RecordFields
from evox_git.records.gene import Gene, compute_text_digest
from evox_git.records.ledger import FULL_ID_PATTERN, LedgerFile, compute_entry_id
from evox_git.records.verbs import VERBS, Permission, Verb

PURGED_VIOLATION = PolicyViolation(
    "purged", "A maintainer has permanently purged this record.", "Remove the file."
)
_OTHER_POOL_VIOLATION = PolicyViolation(
    "other-pool",
    "The ledger file was signed for another pool.",
    "Remove the file, and repeat its commands in this pool.",
)
_FREE_TEXT_FIELDS = ("note", "reason", "detail")
_WITHDRAWAL_VERBS = (Verb.QUARANTINE, Verb.DISABLE, Verb.RETIRE)


class ValidationResult(NamedTuple):
    """The result for one file.

    `id` and `signer` are set if the signature is valid. `gene` and `entries` hold only the content
    that is valid in the pool.
    """

    path: str
    findings: list[Finding]
    id: str = ""
    signer: str = ""
    gene: RecordFields | None = None
    entries: Sequence[SignedEntry] = ()


def validate_record(
    trust: TrustChain, path: str, data: bytes | InputError, run_gates: bool = True
) -> ValidationResult:
    """Validate `data`, the content of `path` or the error from reading it.

    Set `run_gates` to false to skip step 5 for a gene, if another check runs the gates.
    """
    model: type[Gene | LedgerFile] = Gene if path.startswith("genes") else LedgerFile
    signed = read_signed_record(model, path, data)  # step 1
    if isinstance(signed, Finding):
        return ValidationResult(path, [signed])
    assert isinstance(data, bytes)
    result = ValidationResult(path, [], signed.id, signed.record.signer)
    if signed.id in trust.purged_ids:  # step 2
        return _reject_record(result, PURGED_VIOLATION)
    if isinstance(signed.record, Gene):
        return _validate_gene(trust, result, signed.fields, data, run_gates)
    return _validate_ledger_file(trust, result, signed.fields)


def _validate_gene(
    trust: TrustChain, result: ValidationResult, fields: RecordFields, data: bytes, run_gates: bool
) -> ValidationResult:
    violation = trust.check_permission(result.signer, Permission.CONTRIBUTE, result.id)  # step 4
    if violation:
        return _reject_record(result, violation)
    gate_findings = check_gene_content(trust, fields) if run_gates else []  # step 5
    if gate_findings:
        field_lines = yaml_reader.find_field_lines(decode_text(data))[0]
        findings = convert_gate_findings(result.path, gate_findings, field_lines)
        return result._replace(findings=findings)
    return result._replace(gene=fields)


def _validate_ledger_file(
    trust: TrustChain, result: ValidationResult, fields: RecordFields
) -> ValidationResult:
    if fields["pool"] != trust.pool_id:  # step 3
        return _reject_record(result, _OTHER_POOL_VIOLATION)
    entries = [_build_entry(result, entry_fields) for entry_fields in fields["entries"]]
    for entry in entries:  # step 5, first because a file that fails step 4 can keep entries
        result.findings.extend(_remove_rejected_payload(trust, entry, result.path))
    for permission in sorted({VERBS[entry.verb] for entry in entries}):  # step 4
        if violation := trust.check_permission(result.signer, permission, result.id):
            result = _reject_record(result, violation)
            if result.signer not in trust.compromised_keys:
                return result
            # Marking a key as compromised must not restore content that the key withdrew.
            withdrawals = [entry for entry in entries if entry.verb in _WITHDRAWAL_VERBS]
            return result._replace(entries=withdrawals)
    return result._replace(entries=entries)


def _build_entry(ledger_file: ValidationResult, fields: RecordFields) -> SignedEntry:
    return SignedEntry(
        id=compute_entry_id(ledger_file.signer, fields),
        record_id=ledger_file.id,
        signer=ledger_file.signer,
        verb=fields["verb"],
        subject=fields["subject"],
        timestamp=fields["at"],
        payload=fields.get("payload", {}),
    )


def _remove_rejected_payload(trust: TrustChain, entry: SignedEntry, path: str) -> list[Finding]:
    """Remove the payload fields of `entry` that a gate rejects, and return the findings.

    The entry itself stays valid, so that a rejected note cannot undo a quarantine.
    """
    gate_findings = check_payload(trust, entry.payload)
    if not gate_findings:
        return []
    entry.payload = {
        name: value
        for name, value in entry.payload.items()
        if not check_payload(trust, {name: value})
    }
    gate_findings = [finding._replace(field="entries") for finding in gate_findings]
    return convert_gate_findings(path, gate_findings, {})


def _reject_record(result: ValidationResult, violation: PolicyViolation) -> ValidationResult:
    return result._replace(findings=[convert_violation(result.path, violation)])


def convert_violation(path: str, violation: PolicyViolation) -> Finding:
    """Return `violation` as a finding on the file `path`."""
    return Finding(path, 1, "trust", violation.rule, str(violation.to_error()))


def check_gene_content(trust: TrustChain, fields: RecordFields) -> list[gates.GateFinding]:
    """Run the gates on a gene's `fields`, and return the findings that are not waived."""
    findings = gates.check_gene(fields, trust.terms)
    if not findings or not trust.waivers:
        return findings
    text_digest = compute_text_digest(fields)
    # The digest excludes `provenance`, so no waiver covers that field.
    return [
        finding
        for finding in findings
        if finding.field == "provenance" or (text_digest, finding.rule) not in trust.waivers
    ]


def check_payload(trust: TrustChain, payload: RecordFields) -> Sequence[gates.GateFinding]:
    """Run the gates on the keys and values of an entry's `payload`, except for record ids."""
    if not payload:
        return ()
    texts = list(payload)
    for name, value in payload.items():
        items = [value] if isinstance(value, str) else value
        if name in _FREE_TEXT_FIELDS:
            texts.extend(items)
        else:
            texts.extend(item for item in items if not FULL_ID_PATTERN.fullmatch(item))
    return _check_payload_text("\n".join(texts), trust.terms)


@lru_cache(maxsize=1024)  # without their ids, most payloads in a ledger are identical
def _check_payload_text(text: str, terms: gates.PolicyTerms) -> Sequence[gates.GateFinding]:
    return tuple(gates.check_document(text, terms))


def check_self_approval(
    trust: TrustChain, entry: SignedEntry, author: str
) -> PolicyViolation | None:
    """Return the violation if `entry` approves a gene by the key `author` without permission.

    This is the only rule that depends on a second file, so `validate_record` cannot apply it.
    """
    if entry.verb != Verb.APPROVE:
        return None
    return trust.check_permission(entry.signer, Permission.APPROVE, entry.record_id, author)


def check_comments(trust: TrustChain, path: str, data: bytes) -> list[Finding]:
    """Run the gates on the YAML comments in `data`, which are unsigned but in every clone."""
    comments = yaml_reader.extract_comments(decode_text(data))
    if not comments:
        return []
    return convert_gate_findings(path, gates.check_document(comments, trust.terms), {})
