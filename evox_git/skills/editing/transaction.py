"""A change to one skill in one commit. The result must pass `pool.skills.validation`."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from evox_git import gates
from evox_git.errors import TrustError
from evox_git.pool.change import Change
from evox_git.pool.findings import Finding, convert_gate_findings
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.pool.skills.candidates import (
    CandidateDiff,
    build_diff_files,
    check_candidate_content,
)
from evox_git.pool.skills.content import check_skill_format, check_skill_text, validate_layout
from evox_git.pool.skills.digests import SkillFiles, hash_directory
from evox_git.pool.skills.lifecycle import CandidateState
from evox_git.pool.skills.validation import Skill
from evox_git.pool.skills.waivers import WAIVER_REASON_OPTION, WaivableFinding
from evox_git.records import clock
from evox_git.records.base import Record, RecordFields
from evox_git.records.normalization import normalize_strings
from evox_git.records.signed import Signed, sign_record
from evox_git.records.skill import Candidate, CandidateKind, CandidateOrigin, Plan, TrialResult
from evox_git.records.verbs import Permission, Verb
from evox_git.skills.catalog.pool_skills import PoolSkills
from evox_git.skills.catalog.skill_catalog import SkillCatalog
from evox_git.skills.editing.guards import UnconfirmedError, format_finding, raise_on_findings
from evox_git.skills.editing.options import ConfirmFindings
from evox_git.skills.editing.results import ChangeOutcome, CommitSummary, SkillChangeResult
from evox_git.store.transaction import open_transaction


class SkillTransaction:
    """The pending changes to `skill`, which is in the state that it had before them."""

    def __init__(self, change: Change, skill: Skill, location: PoolLocation) -> None:
        self.change = change
        self.skill = skill
        self.location = location
        self.trust = change.trust
        self.signer_key = change.signer.key
        # The `created` time of new records; None means the current time.
        self.record_timestamp: str | None = None

    def get_commit_summary(self) -> CommitSummary:
        """Return the location of the write. Call this after the transaction has ended."""
        return {
            "name": self.skill.name,
            "pool": self.location.name,
            "path": os.path.join(self.location.root, "skills", self.skill.name),
            "commit": self.change.commit,
        }

    def build_result(self, outcome: ChangeOutcome) -> SkillChangeResult:
        """Combine `outcome` with the location of the write, after the transaction has ended."""
        return {**outcome, **self.get_commit_summary()}

    def get_candidate(self, candidate_id: str) -> CandidateState:
        """Return the candidate `candidate_id`, or raise TrustError if the pool has lost it."""
        if candidate_id not in self.skill.lifecycle.candidates:
            raise TrustError(
                f"Candidate {candidate_id[:12]} is no longer in pool {self.location.name}.",
                "Switch to the branch that contains it.",
            )
        return self.skill.lifecycle.candidates[candidate_id]

    def append_entry(self, verb: Verb, reason: str | None = None, **payload: str | None) -> None:
        """Add a ledger entry with `payload` and the masked `reason`, and set the commit title."""
        if not self.skill.entries:  # Even a withdrawal would add the name to the pool.
            name_findings = gates.check_leaks(self.skill.name, self.trust.terms)
            raise_on_findings(convert_gate_findings("name", name_findings, {}))
        if reason:
            payload["reason"] = gates.mask_leaks(reason, self.trust.terms)
        self.change.add_entry(verb, self.skill.name, payload)
        subject = f"skill {self.skill.name}"
        if candidate_id := payload.get("candidate"):
            subject = f"candidate {candidate_id[:12]} of {subject}"
        self.change.title = f"{verb.capitalize()} {subject}"

    def validate_files(self, files: SkillFiles, confirm: ConfirmFindings | None = None) -> None:
        """Raise an error unless `files` meet the limits, the format and the gates.

        If only unsure rules object, and `confirm` accepts their findings, add waivers for them.
        """
        validate_layout({path: len(file.data) for path, file in files.items()})
        skill = self.skill
        raise_on_findings(check_skill_format(self.trust, skill.name, skill.directory, files))
        while findings := list(check_skill_text(self.trust, skill.directory, files)):
            certain_findings = [item for item in findings if not item.needs_confirmation]
            raise_on_findings(map(self._add_pool_option, certain_findings))
            self._waive_confirmed_findings(findings, confirm)

    def _waive_confirmed_findings(
        self, findings: list[WaivableFinding], confirm: ConfirmFindings | None
    ) -> None:
        shown_findings = [self._add_pool_option(item) for item in findings]
        if self.change.check_permission(Permission.MAINTAINER):
            next_step = (
                f"If these lines are harmless, a maintainer of {self.location.name} can waive them:"
            )
        elif confirm and confirm(shown_findings):
            for digest, rule in sorted({(item.digest, item.finding.rule) for item in findings}):
                self.change.add_ruling("waive", digest, "Confirmed as harmless.", rule)
            return
        else:
            next_step = (
                "If these lines are harmless, a person can repeat the command with --confirm:"
            )
        raise UnconfirmedError(
            f"Skill {self.skill.name} is held for confirmation, and was not written.",
            "\n".join([next_step, *map(format_finding, shown_findings)]),
        )

    def _add_pool_option(self, waivable: WaivableFinding) -> Finding:
        """Return the finding, with a waiver command that selects this pool from any directory."""
        location = self.location
        is_checkout = location.kind == PoolKind.CHECKOUT
        pool = shlex.quote(location.root if is_checkout else location.name)
        options = f"{WAIVER_REASON_OPTION} --pool {pool}"
        message = waivable.finding.message.replace(WAIVER_REASON_OPTION, options)
        return waivable.finding._replace(message=message)

    def sign_candidate(
        self,
        kind: CandidateKind,
        origin: CandidateOrigin,
        old_files: SkillFiles,
        new_files: SkillFiles | None = None,
        *,
        title: str = "",
        text: str = "",
        evidence: Sequence[str] = (),
    ) -> CandidateDiff:
        """Sign a candidate for the skill version `old_files`, without storing it.

        A creation or an edit also has `new_files`. The other parameters are fields of the record.
        """
        fields: RecordFields = {
            "kind": kind,
            "skill": self.skill.name,
            **normalize_strings({"title": title, "text": text, "evidence": list(evidence)}),
            "origin": origin,
            "base": hash_directory(old_files) if old_files else None,
        }
        removed_files: SkillFiles = {}
        added_files: SkillFiles = {}
        if new_files is not None:
            removed_files = _subtract_files(old_files, new_files)
            added_files = _subtract_files(new_files, old_files)
            fields["target"] = hash_directory(new_files)
            fields["files"] = hash_directory(build_diff_files(removed_files, added_files))
        return CandidateDiff(self.sign_record(Candidate, fields), removed_files, added_files)

    def sign_record[Model: Record](self, model: type[Model], fields: RecordFields) -> Signed[Model]:
        """Sign a `model` record that has the non-empty `fields` and the current time."""
        fields = {name: value for name, value in fields.items() if value}
        fields["created"] = self.record_timestamp or clock.get_current_timestamp()
        return sign_record(model, fields, self.change.signer)

    def propose_candidate(self, diff: CandidateDiff) -> str:
        """Store `diff` unless an open candidate makes the same change. Return the id in use."""
        for candidate in self.skill.lifecycle.candidates.values():
            is_duplicate = candidate.is_open and _is_same_change(
                candidate.record, diff.signed.record
            )
            if is_duplicate or candidate.id == diff.signed.id:
                return candidate.id
        self.add_candidate(diff)
        return diff.signed.id

    def add_candidate(self, diff: CandidateDiff) -> None:
        """Check `diff` with the gates, then store its record, files and ledger entry."""
        kind = diff.signed.record.kind
        raise_on_findings(check_candidate_content(self.trust, diff, kind))
        self.add_record(diff.directory, kind, diff.signed)
        self._stage_files(f"{diff.directory}/", {}, build_diff_files(diff.before, diff.after))
        self.append_entry(Verb.PROPOSE, candidate=diff.signed.id)

    def add_plan(self, candidate: CandidateState, plan: Signed[Plan]) -> None:
        """Store the `plan` of a trial of `candidate`, with its ledger entry."""
        self.add_record(candidate.diff.directory, "plan", plan)
        self.append_entry(Verb.EVALUATE, candidate=candidate.id, plan=plan.id)

    def add_result(self, candidate: CandidateState, result: Signed[TrialResult]) -> None:
        """Store the `result` of a trial of `candidate`, with its ledger entry."""
        self.add_record(candidate.diff.directory, "result", result)
        self.append_entry(Verb.CONCLUDE, candidate=candidate.id, result=result.id)

    def add_record(self, directory: str, label: str, signed: Signed[Record]) -> None:
        """Store `signed` in `directory`, in a file whose name starts with `label`."""
        self.change.add_record(directory, label, signed.id, signed.to_yaml())

    def replace_files(self, old_files: SkillFiles, new_files: SkillFiles) -> None:
        """Change the skill's directory from `old_files` to `new_files`."""
        self._stage_files(self.skill.directory, old_files, new_files)

    def seal_files(
        self,
        old_files: SkillFiles,
        new_files: SkillFiles,
        origin: CandidateOrigin,
        reason: str = "",
        **payload: str,
    ) -> None:
        """Sign `new_files` as the skill's content, with immediate effect and with `payload`.

        To allow a rollback, store the difference from `old_files` as a candidate, unless the
        difference fails a gate, as a removed secret does.
        """
        payload["digest"] = hash_directory(new_files)
        if old_files and hash_directory(old_files) != payload["digest"]:
            diff = self.sign_candidate("edit", origin, old_files, new_files)
            if not any(check_candidate_content(self.trust, diff, "")):
                self.add_candidate(diff)
                payload["candidate"] = diff.signed.id
        self.append_entry(Verb.SEAL, reason, **payload)
        self.replace_files(self.skill.files, new_files)
        action = "Edit" if self.skill.lifecycle.digest else "Add"
        self.change.title = f"{action} skill {self.skill.name}"

    def remove_directory(self) -> None:
        """Remove the skill's files and lessons."""
        self.replace_files(self.skill.files, {})
        for path in self.skill.lesson_paths.values():
            self.change.files[path] = None

    def _stage_files(self, prefix: str, old_files: SkillFiles, new_files: SkillFiles) -> None:
        for path in old_files.keys() - new_files.keys():
            self.change.files[prefix + path] = None
        for path, (data, is_executable) in _subtract_files(new_files, old_files).items():
            self.change.files[prefix + path] = data
            if is_executable:
                self.change.executable.add(prefix + path)


@contextmanager
def open_skill_change(
    catalog: SkillCatalog, location: PoolLocation
) -> Iterator[tuple[Change, PoolSkills]]:
    """Lock the pool at `location`, yield a change and the pool's skills, and commit the change.

    The skills are read while the lock is held, so no concurrent write can intervene.
    """
    try:
        with (
            open_transaction(catalog.pool_set, location) as change,
            PoolSkills(catalog.pool_set.get_index(location)) as pool,
        ):
            yield change, pool
        catalog.record_write(location)
    finally:
        catalog.close_pools()


@contextmanager
def open_skill_transaction(
    catalog: SkillCatalog, location: PoolLocation, name: str
) -> Iterator[SkillTransaction]:
    """Lock the pool at `location`, and commit the block's changes to the skill `name`."""
    with open_skill_change(catalog, location) as (change, pool):
        yield SkillTransaction(change, pool.read_skill(name), location)


@contextmanager
def revert_on_error(change: Change) -> Iterator[None]:
    """If the block raises an exception, remove what it has added to `change`."""
    files, executable = dict(change.files), set(change.executable)
    entry_count, waivers = len(change.entries), set(change.trust.waivers)
    try:
        yield
    except Exception:
        change.files, change.executable, change.trust.waivers = files, executable, waivers
        del change.entries[entry_count:]
        raise


def _subtract_files(files: SkillFiles, other_files: SkillFiles) -> SkillFiles:
    """Return the `files` that are missing from `other_files` or have other content there."""
    return {
        path: file
        for path, file in files.items()
        if path not in other_files or other_files[path].data != file.data
    }


def _is_same_change(first: Candidate, second: Candidate) -> bool:
    field_names = ("kind", "text", "base", "target")
    return all(getattr(first, name) == getattr(second, name) for name in field_names)
