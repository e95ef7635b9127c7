"""Rules for added ledger entries that depend on more than one file."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from evox_git import gates
from evox_git.pool import fold
from evox_git.pool.findings import Finding, convert_gate_findings
from evox_git.pool.fold import SignedEntry
from evox_git.pool.sessions import SESSION_VERBS, find_pairing_errors
from evox_git.pool.text_keys import compute_text_key
from evox_git.pool.trust import TrustChain
from evox_git.pool.validation import ValidationResult, check_self_approval, convert_violation
from evox_git.records import clock
from evox_git.records.verbs import NAME_WITHDRAWAL_VERBS, SKILL_VERBS, Verb
from evox_git.verification.record_lookup import RecordLookup

MAX_CLOCK_SKEW = timedelta(minutes=10)

# Maps each entry to the path of its ledger file.
type EntryPaths = dict[SignedEntry, str]


def check_self_approvals(
    trust: TrustChain,
    added_records: list[ValidationResult],
    added_entries: EntryPaths,
    base: RecordLookup,
) -> Iterator[Finding]:
    """Report the `added_entries` that approve their signer's own gene under the `peer` policy."""
    if trust.policy.approve != "peer":
        return
    approvals = [entry for entry in added_entries if entry.verb == Verb.APPROVE]
    genes = {record.id: record for record in added_records}
    genes |= base.find_records({entry.subject for entry in approvals} - genes.keys())
    for entry in approvals:
        gene = genes.get(entry.subject)
        violation = check_self_approval(trust, entry, gene.signer) if gene else None
        if violation:
            yield convert_violation(added_entries[entry], violation)


def check_stale_approvals(
    added_records: list[ValidationResult], added_entries: EntryPaths, base: RecordLookup
) -> Iterator[Finding]:
    """Report the approvals in `added_entries` that override a quarantine without naming it.

    The quarantine is in effect in `base`, on the approved gene or on a gene with the same text.
    """
    decisions = fold.resolve_decisions(added_entries).values()
    approvals = [entry for entry in decisions if entry.verb == Verb.APPROVE]
    gene_ids = {entry.subject for entry in approvals}
    genes = {record.id: record for record in added_records}
    genes |= base.find_records(gene_ids - genes.keys())
    text_keys = {
        gene_id: compute_text_key(record.gene)
        for gene_id, record in genes.items()
        if gene_id in gene_ids and record.gene
    }
    quarantines = _find_open_quarantines(base, gene_ids, set(text_keys.values()), added_entries)
    for approval in approvals:
        gene_id = approval.subject
        candidates = [*quarantines.get(gene_id, ()), *quarantines.get(text_keys.get(gene_id), ())]
        lifted_ids = fold.get_id_list(approval, "lifts")
        overridden = (
            entry
            for entry in candidates
            if entry.id not in lifted_ids and fold.get_sort_key(entry) < fold.get_sort_key(approval)
        )
        if quarantine := next(overridden, None):
            message = (
                f"The approval of gene {gene_id[:12]} does not name the quarantine of gene "
                f"{quarantine.subject[:12]} from {quarantine.timestamp}. Merge the base and read "
                f"`evox show {quarantine.subject[:12]}`. Then remove this file or, to restore the "
                f"text, run `evox approve {gene_id[:12]}` again."
            )
            yield Finding(added_entries[approval], 1, "ledger", "stale-approval", message)


def _find_open_quarantines(
    base: RecordLookup, gene_ids: set[str], text_keys: set[str], added_entries: EntryPaths
) -> dict[str | None, list[SignedEntry]]:
    """Map each of `gene_ids` and `text_keys` to its quarantines that no approval has lifted."""
    base_entries = base.find_entries(gene_ids, text_keys)
    base_entries += base.find_entries({entry.subject for entry in base_entries} - gene_ids)
    entries_by_gene = defaultdict(list)
    for entry in {entry.id: entry for entry in base_entries}.values():
        entries_by_gene[entry.subject].append(entry)
    lifts = {
        (entry.subject, lifted_id)
        for entry in added_entries
        for lifted_id in fold.collect_lifted_ids([entry])
    }
    quarantines: dict[str | None, list[SignedEntry]] = defaultdict(list)
    for gene_id, entries in entries_by_gene.items():
        for entry in fold.list_quarantines_in_effect(entries):
            if (gene_id, entry.id) not in lifts:
                quarantines[gene_id].append(entry)
                if text_key := fold.get_text_key(entry):
                    quarantines[text_key].append(entry)
    return quarantines


def check_skill_names(trust: TrustChain, added_entries: EntryPaths) -> Iterator[Finding]:
    """Report the leaks in the skill names that are the subjects of `added_entries`."""
    for entry, path in added_entries.items():
        if entry.verb in SKILL_VERBS and entry.verb not in NAME_WITHDRAWAL_VERBS:
            yield from convert_gate_findings(
                path, gates.check_leaks(entry.subject, trust.terms), {}
            )


def check_future_entries(
    added_entries: EntryPaths, base: RecordLookup, now: datetime
) -> Iterator[Finding]:
    """Report the `added_entries` that are dated more than MAX_CLOCK_SKEW after `now`.

    Such an entry would override every decision made before its date. To answer a future entry that
    `base` already contains, an entry may be dated one millisecond after it.
    """
    limit = clock.format_timestamp(now + MAX_CLOCK_SKEW)
    future_entries = [entry for entry in added_entries if entry.timestamp > limit]
    subjects = {entry.subject for entry in future_entries}
    latest_timestamps = dict.fromkeys(subjects, limit)
    for entry in base.find_entries(subjects):
        latest_timestamps[entry.subject] = max(latest_timestamps[entry.subject], entry.timestamp)

    for entry in sorted(future_entries, key=lambda entry: entry.timestamp):
        latest_timestamp = latest_timestamps[entry.subject]
        if entry.timestamp <= clock.increment_timestamp(latest_timestamp):
            latest_timestamps[entry.subject] = max(latest_timestamp, entry.timestamp)
        else:
            message = (
                f"An entry is dated {entry.timestamp}, which is in the future. "
                "Correct the system clock, remove this file and repeat the command."
            )
            yield Finding(added_entries[entry], 1, "ledger", "future-entry", message)


def check_session_pairing(added_entries: EntryPaths, base: RecordLookup) -> Iterator[Finding]:
    """Report the session pairing errors that `added_entries` introduce, but not those of `base`."""
    session_paths = {
        entry.subject: path for entry, path in added_entries.items() if entry.verb in SESSION_VERBS
    }
    base_entries = base.find_entries(session_paths)
    base_errors = Counter(
        (error.session, error.rule) for error in find_pairing_errors(base_entries)
    )
    for error in find_pairing_errors([*base_entries, *added_entries]):
        if base_errors[error.session, error.rule]:
            base_errors[error.session, error.rule] -= 1
        else:
            path = added_entries.get(error.entry, session_paths[error.session])
            yield Finding(path, 1, "ledger", error.rule, error.message)
