"""Maintainers' rulings: purge a record, or waive a gate rule for one gene."""

import os
from typing import NamedTuple

from evox_git import gates
from evox_git.errors import InputError, NotFoundError
from evox_git.files import decode_text
from evox_git.index.pool_index import PoolIndex
from evox_git.pool import fold, locations
from evox_git.pool.change import Change
from evox_git.pool.file_lookup import find_record_files, to_pool_path
from evox_git.pool.locations import PoolLocation
from evox_git.pool.sources import DirectorySource, FileInfo
from evox_git.pool.text_keys import compute_text_key
from evox_git.records import yaml_reader
from evox_git.records.base import RecordFields
from evox_git.records.canonical import compute_digest
from evox_git.records.gene import compute_text_digest
from evox_git.records.verbs import Verb
from evox_git.store.drafts import (
    complete_fields,
    extract_unsigned_fields,
    is_signed,
    read_draft_files,
)
from evox_git.store.foreign_terms import ForeignTerms
from evox_git.store.transaction import select_destination

_DIGEST_LENGTH = 64


class RulingTarget(NamedTuple):
    """The user's `subject` argument, the pool to rule in, and the `files` there that it matches."""

    subject: str
    location: PoolLocation
    files: list[FileInfo]


def find_target(subject: str, pool: str | None, cwd: str | None) -> RulingTarget:
    """Look up `subject`, an id or a path, in `pool`, or else in the checkout and personal pool.

    This reads files and not the index, which omits the rejected records that rulings are for.
    """
    destination = select_destination(cwd, pool, prefer_checkout=True)
    candidates = [destination] if pool else [destination, locations.get_personal_pool()]
    for location in candidates:
        path_or_id = to_pool_path(location, subject, cwd) or subject
        if files := find_record_files(DirectorySource(location.root), path_or_id):
            return RulingTarget(subject, location, files)
    return RulingTarget(subject, destination, [])


def _read_fields(target: RulingTarget) -> RecordFields:
    """Return the fields of the one record in `target.files`, without validating it."""
    source = DirectorySource(target.location.root)
    records: dict[str, RecordFields] = {}
    for file in target.files:
        fields = yaml_reader.parse(decode_text(source.read_file(file)))
        if not isinstance(fields, dict):
            raise InputError(f"{file.path} is not a record.", "Remove it with `git rm`.")
        records[compute_digest(fields)] = fields
    if len(records) > 1:
        raise InputError(
            f"`{target.subject[:80]}` matches {len(records)} records.",
            "Give more digits of the id, or the path of the file.",
        )
    return next(iter(records.values()))


def compute_record_id(target: RulingTarget) -> str:
    """Return the id of the record that `target` matches, or raise NotFoundError."""
    if not target.files:
        raise NotFoundError(
            f"No record matches `{target.subject[:80]}`.", "Give the id or the path of a record."
        )
    return compute_digest(_read_fields(target))


def purge_record(change: Change, index: PoolIndex, target: RulingTarget, reason: str) -> None:
    """Ban the record `target` and delete its files. For a gene, also quarantine its text."""
    fields = _read_fields(target)
    record_id = compute_digest(fields)
    _copy_quarantines(change, index, record_id)
    if record_id not in change.trust.purged_ids:
        change.add_ruling(
            "purge", record_id, ForeignTerms(target.location, change).mask_text(reason)
        )
        if fields.get("kind") == "gene":
            payload = {"reason": "The gene was purged.", "text": compute_text_key(fields)}
            change.add_entry(Verb.QUARANTINE, record_id, payload)
    for file in target.files:
        change.files[file.path] = None
    change.title = f"Purge record {record_id[:12]}"


def _copy_quarantines(change: Change, index: PoolIndex, record_id: str) -> None:
    """Repeat the effective quarantines of a ledger file, so that purging it restores no gene."""
    entries = index.find_entries(Verb.QUARANTINE)
    for gene_id in sorted({entry.subject for entry in entries if entry.record_id == record_id}):
        decisions = list(index.find_entries(*fold.DECISION_STATES, subject=gene_id))
        for entry in fold.list_quarantines_in_effect(decisions):
            if entry.record_id == record_id:
                payload = {
                    "reason": "Copied from a purged file.",
                    "text": fold.get_text_key(entry),
                    "successor": fold.get_successor_id(entry),
                    # Machines that remember the original need an approval to name it.
                    "replaces": [entry.id, *fold.get_id_list(entry, "replaces")],
                }
                change.add_entry(Verb.QUARANTINE, gene_id, payload)


def validate_waiver(rule: str, reason: str) -> str:
    """Return the id in `rule`, which may be `GATE/RULE`. Raise InputError for a bad argument."""
    rule_id = rule.rpartition("/")[2]
    if rule_id not in gates.RULES:
        raise InputError(f"`{rule_id[:40]}` is not a gate rule.", "Copy the rule from the finding.")
    if not reason.strip():
        raise InputError("`reason` is empty.", "Explain why the finding is a false positive.")
    return rule_id


def waive_rule(
    change: Change, target: RulingTarget, rule_id: str, reason: str, cwd: str | None
) -> str:
    """Waive `rule_id` for the text of the gene `target`, and return its text digest."""
    text_digest = _resolve_text_digest(target, change.trust.terms, cwd)
    if (text_digest, rule_id) not in change.trust.waivers:
        change.add_ruling("waive", text_digest, reason, rule_id)
        change.title = f"Waive rule {rule_id} for text {text_digest[:12]}"
    return text_digest


def _resolve_text_digest(target: RulingTarget, terms: gates.PolicyTerms, cwd: str | None) -> str:
    if target.files:
        return compute_text_digest(_read_fields(target))
    path = os.path.join(cwd or "", target.subject)
    if os.path.isfile(path):
        return compute_text_digest(_read_draft_fields(path, terms))
    if len(target.subject) == _DIGEST_LENGTH:
        return target.subject.lower()
    raise NotFoundError(
        f"No gene matches `{target.subject[:80]}`.", "Give the id, file or text digest of a gene."
    )


def _read_draft_fields(path: str, terms: gates.PolicyTerms) -> RecordFields:
    """Return the fields that `evox deposit` would sign for the only draft in `path`."""
    drafts = [draft for _, draft in read_draft_files([path])]
    if len(drafts) > 1:
        raise InputError(
            f"{path} contains {len(drafts)} genes.", "Give the digest that `evox deposit` printed."
        )
    fields: RecordFields = drafts[0].content
    return fields if is_signed(fields) else complete_fields(extract_unsigned_fields(fields), terms)
