"""Build the files of one commit to a pool, checking each against the pool's rules."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence

from evox_git import gates
from evox_git.errors import GuardError, InputError
from evox_git.pool import layout
from evox_git.pool.findings import convert_gate_findings
from evox_git.pool.state import PoolState
from evox_git.pool.trust import PolicyViolation, TrustChain
from evox_git.pool.validation import PURGED_VIOLATION, check_payload
from evox_git.records import clock, yaml_writer
from evox_git.records.base import RecordFields
from evox_git.records.gene import list_predecessors_to_withdraw
from evox_git.records.keys import Signer
from evox_git.records.ledger import LedgerFile
from evox_git.records.normalization import normalize_strings, normalize_text
from evox_git.records.signed import Signed, sign_record
from evox_git.records.trust import Link, Policy, Ruling
from evox_git.records.verbs import NAME_WITHDRAWAL_VERBS, SKILL_VERBS, VERBS, Permission, Verb

# The bytes of a ledger file that are left for entries, besides its header and signature.
_MAX_ENTRIES_SIZE = layout.MAX_RECORD_SIZE - 2_000
_MAX_TRAILERS = 50


class Change:
    """The pending commit to one pool. Paths are relative to the pool's root.

    Adding a link or a ruling updates `trust`. New entries get timestamps later than those in
    `related_states`, which defaults to `state` alone.
    """

    def __init__(
        self,
        trust: TrustChain,
        state: PoolState,
        signer: Signer,
        related_states: Sequence[PoolState] = (),
    ) -> None:
        self.trust = trust
        self.state = state
        self.signer = signer
        self.title = ""
        # The new content of each path; None deletes the file.
        self.files: dict[str, bytes | None] = {}
        self.executable: set[str] = set()
        # Paths whose uncommitted edits this change incorporates, and so may overwrite.
        self.consumed: set[str] = set()
        self.entries: list[RecordFields] = []
        # The commit id, once the change is committed.
        self.commit: str | None = None
        self._related_states = related_states or [state]
        self._added_genes: dict[str, RecordFields] = {}
        self._quarantined_ids: set[str] = set()
        self._latest_timestamps: dict[str, str] = {}
        self._file_counts: Counter[str] = Counter()

    def check_permission(self, permission: Permission, subject: str = "") -> PolicyViolation | None:
        """Return the violation if the signer lacks `permission` for the gene `subject`."""
        author = ""
        if permission == Permission.APPROVE and self.trust.policy.approve == "peer":
            author = self._get_author_key(subject) or ""
        violation = self.trust.check_permission(self.signer.key, permission, author=author)
        return explain_lost_key(violation) if violation and self.trust.is_personal else violation

    def _get_author_key(self, gene_id: str) -> str | None:
        fields = self._added_genes.get(gene_id)
        return fields["signer"] if fields else self.state.get_author_key(gene_id)

    def require_permission(self, permission: Permission, subject: str = "") -> None:
        """Raise TrustError if the signer lacks `permission` for the gene `subject`."""
        violation = self.check_permission(permission, subject)
        if not violation:
            return
        if permission != Permission.MAINTAINER and not self.trust.is_personal:
            hint = "To write to your personal pool instead, add `--pool personal`."
            violation = violation._replace(next_step=f"{violation.next_step} {hint}")
        raise violation.to_error()

    def add_gene(self, gene_id: str, fields: RecordFields, content: bytes) -> str:
        """Add a signed gene that has passed the gates, and return its path."""
        author = fields["signer"]
        if violation := self.trust.check_permission(author, Permission.CONTRIBUTE, gene_id):
            raise violation.to_error()
        if gene_id in self.trust.purged_ids:
            raise PURGED_VIOLATION.to_error()
        self._added_genes[gene_id] = fields
        directory, label = layout.get_gene_directory_and_label(
            fields.get("tool", ""), fields["summary"]
        )
        return self.add_record(directory, label, gene_id, content)

    def has_gene(self, gene_id: str) -> bool:
        """Return whether this change adds the gene `gene_id`."""
        return gene_id in self._added_genes

    def add_record(self, directory: str, label: str, record_id: str, content: bytes) -> str:
        """Add a file to `directory`, or to a subdirectory if it is full, and return its path."""
        directory = layout.select_shard_directory(directory, record_id, self._count_files)
        path = f"{directory}/{layout.build_file_name(label, record_id)}"
        size_limit = layout.get_size_limit(path)
        if len(content) > size_limit:
            raise InputError(
                f"The record has {len(content):,} bytes, over the limit of {size_limit:,} bytes.",
                "Shorten its text.",
            )
        self._file_counts[directory] += 1
        self.files[path] = content
        return path

    def _count_files(self, directory: str) -> int:
        if directory not in self._file_counts:
            self._file_counts[directory] = self.state.count_files(directory)
        return self._file_counts[directory]

    def add_entry(
        self,
        verb: str,
        subject: str,
        payload: RecordFields | None = None,
        timestamp: str | None = None,
    ) -> RecordFields:
        """Add a ledger entry and return its fields.

        Pass `timestamp` only to copy an existing entry, which then keeps its id.
        """
        self.require_permission(VERBS[verb], subject)
        payload = {name: value for name, value in normalize_strings(payload or {}).items() if value}
        _raise_on_findings(check_payload(self.trust, payload))
        if verb in SKILL_VERBS and verb not in NAME_WITHDRAWAL_VERBS:
            _raise_on_findings(gates.check_leaks(subject, self.trust.terms), "skill's name")
        latest_timestamp = self._get_latest_timestamp(subject)
        timestamp = timestamp or clock.get_next_timestamp(latest_timestamp)
        self._latest_timestamps[subject] = max(timestamp, latest_timestamp)
        entry: RecordFields = {"verb": str(verb), "subject": subject, "at": timestamp}
        if payload:
            entry["payload"] = payload
        self.entries.append(entry)
        if verb == Verb.QUARANTINE:
            self._quarantined_ids.add(subject)
            self._withdraw_predecessors(subject, self.state.list_superseded_ids(subject))
        elif verb == Verb.APPROVE:
            fields = self._added_genes.get(subject) or self.state.get_gene_fields(subject) or {}
            self._withdraw_predecessors(subject, list_predecessors_to_withdraw(fields))
        return entry

    def _withdraw_predecessors(self, successor_id: str, gene_ids: Sequence[str]) -> None:
        """Record that `gene_ids` are superseded, which then holds without `successor_id`."""
        for gene_id in gene_ids:
            decision = self.state.get_decision(gene_id)
            is_quarantined = decision is not None and decision.verb == Verb.QUARANTINE
            if is_quarantined or gene_id in self._quarantined_ids:
                continue
            if self._get_author_key(gene_id):
                self.add_entry(Verb.QUARANTINE, gene_id, {"successor": successor_id})

    def _get_latest_timestamp(self, subject: str) -> str:
        if subject in self._latest_timestamps:
            return self._latest_timestamps[subject]
        return max(state.get_latest_timestamp(subject) or "" for state in self._related_states)

    def add_link(self, link_fields: RecordFields) -> Signed[Link]:
        """Append a link. `link_fields` has `add`, `remove` or `policy`, and may have `standing`."""
        fields = {"kind": "link"}
        if self.trust.links:
            fields["previous"] = self.trust.links[-1].id
        else:
            fields["nonce"] = os.urandom(16).hex()
        fields["at"] = clock.get_current_timestamp()
        link = sign_record(Link, fields | normalize_strings(link_fields), self.signer)
        self.trust.append_link(link)
        self.files[layout.get_link_path(len(self.trust.links))] = link.to_yaml()
        return link

    def add_initial_link(self, member_name: str, policy: Policy) -> None:
        """Start the chain of a new pool, with the signer as the maintainer `member_name`."""
        enrolment = {"member": member_name, "role": "maintainer", "key": self.signer.key}
        self.add_link({"add": enrolment, "policy": policy.to_link_fields()})
        self.title = "Create the pool"

    def add_ruling(self, verb: str, subject: str, reason: str, rule: str | None = None) -> None:
        """Add a `purge` of the record id `subject`, or a `waive` of `rule` for a text digest."""
        _raise_on_findings(gates.check_document(reason, self.trust.terms))
        fields = {"kind": "ruling", "pool": self.trust.pool_id, "verb": verb, "subject": subject}
        if rule:
            fields["rule"] = rule
        fields["reason"] = normalize_text(reason)
        fields["at"] = clock.get_current_timestamp()
        ruling = sign_record(Ruling, fields, self.signer)
        self.trust.add_ruling(ruling)
        self.add_record(layout.RULINGS_DIRECTORY, verb, ruling.id, ruling.to_yaml())

    def finalize(self) -> str:
        """Sign the entries as ledger files, and return the commit message."""
        for entries in _split_into_batches(self.entries):
            fields = {"kind": "ledger", "pool": self.trust.pool_id, "entries": entries}
            ledger_file = sign_record(LedgerFile, fields, self.signer)
            directory, label = layout.get_ledger_directory_and_label(entries[-1]["at"])
            self.add_record(directory, label, ledger_file.id, ledger_file.to_yaml())
        trailers = [
            f"Evox-Entry: {entry['verb']} {entry['subject']}"
            for entry in self.entries[:_MAX_TRAILERS]
        ]
        return "\n".join([self.title, "", *trailers]).strip() + "\n"


def explain_lost_key(violation: PolicyViolation) -> PolicyViolation:
    """Reword `violation` for the personal pool, which has no other maintainer to ask."""
    if violation.rule != "not-a-member":
        return violation
    return violation._replace(
        cause="Your current key did not create your personal pool: its key was lost or replaced.",
        next_step="Restore that key, and select it with `evox config --signing-key PATH`.",
    )


def _raise_on_findings(
    gate_findings: Sequence[gates.GateFinding], source: str = "note or reason"
) -> None:
    if gate_findings:
        finding = convert_gate_findings("", gate_findings, {})[0]
        raise GuardError(f"The {finding.gate} gate rejected the {source}.", finding.message)


def _split_into_batches(entries: list[RecordFields]) -> Iterator[list[RecordFields]]:
    """Yield the `entries` of each ledger file."""
    batch: list[RecordFields] = []
    batch_size = 0
    for entry in entries:
        entry_size = len(yaml_writer.dump({"entries": [entry]}))
        if batch and batch_size + entry_size > _MAX_ENTRIES_SIZE:
            yield batch
            batch = []
            batch_size = 0
        batch.append(entry)
        batch_size += entry_size
    if batch:
        yield batch
