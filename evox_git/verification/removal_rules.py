"""Rules for removed records. Records are append-only: only a purge permits a removal."""

from evox_git.pool.findings import Finding
from evox_git.pool.trust import TrustChain
from evox_git.pool.validation import ValidationResult
from evox_git.records.verbs import Verb
from evox_git.verification.record_lookup import RecordLookup

_MESSAGES = {
    "signed-again": (
        "The record was signed again with another key, which changes its author. "
        "Restore the file with git, then run `evox amend` to supersede the gene."
    ),
    "replaced-record": (
        "A merged record was replaced by a different record. "
        "Restore the file with git, then run `evox amend` to supersede the gene."
    ),
    "deleted-quarantine": (
        "Deleting this file would undo a quarantine. "
        "Restore it with git, then run `evox approve` to record the reversal."
    ),
    "deleted-entries": (
        "Ledger entries must not be deleted. "
        "Restore the file with git, then record a new decision instead."
    ),
    "deleted-gene": (
        "A merged gene must not be deleted. Restore the file with git, "
        "then run `evox quarantine`, or ask a maintainer to run `evox purge`."
    ),
}


def check_removals(
    trust: TrustChain,
    old_records: list[ValidationResult],
    new_records: list[ValidationResult],
    head: RecordLookup,
) -> list[Finding]:
    """Report the valid `old_records` that are not purged and have no copy in `head`.

    `old_records` and `new_records` are the two sides of the changed files.
    """
    exempt_ids = {record.id for record in new_records} | trust.purged_ids
    # A file that no longer contains an authentic record has its own finding.
    invalid_paths = {record.path for record in new_records if not record.id}
    removed_records = [
        record
        for record in old_records
        if (record.gene or record.entries)
        and record.id not in exempt_ids
        and record.path not in invalid_paths
    ]
    copies = head.find_records({record.id for record in removed_records})
    replacements = {record.path: record for record in new_records}

    findings = []
    for record in removed_records:
        if record.id not in copies:
            rule = _select_rule(record, replacements.get(record.path))
            findings.append(Finding(record.path, 1, "ledger", rule, _MESSAGES[rule]))
    return findings


def _select_rule(record: ValidationResult, replacement: ValidationResult | None) -> str:
    if any(entry.verb == Verb.QUARANTINE for entry in record.entries):
        return "deleted-quarantine"
    if record.entries:
        return "deleted-entries"
    if not replacement:
        return "deleted-gene"
    return "replaced-record" if replacement.signer == record.signer else "signed-again"
