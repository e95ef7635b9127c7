"""The state of one skill and its candidates, computed by folding its ledger entries.

Entries apply in (timestamp, id) order. Concurrent branches interleave, so an entry that a
concurrent one has made obsolete has no effect. Only an entry that could never have been valid is a
violation.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from evox_git.errors import TrustError
from evox_git.pool.fold import SignedEntry, get_sort_key
from evox_git.pool.skills.candidates import CandidateDiff, SkillRecords
from evox_git.pool.skills.policy import (
    find_approval_violation,
    find_evidence_violation,
    find_seal_violation,
)
from evox_git.pool.skills.trials import RecordedTrial, derive_verdict
from evox_git.pool.skills.verdict import FIRST_RULE_ID, VerdictKind
from evox_git.pool.trust import PolicyViolation, TrustChain
from evox_git.records.skill import Candidate
from evox_git.records.verbs import Verb

RETIREMENT_REASONS = ("stale", "superseded", "ineffective", "wrong", "unreferenced")


class CandidateStatus(StrEnum):
    """The stage of a candidate in its lifecycle."""

    PENDING = "pending"
    NEEDS_REVIEW = "needs-review"
    EVALUATING = "evaluating"
    PROMOTED = "promoted"
    REJECTED = "rejected"
    ROLLED_BACK = "rolled-back"
    RETIRED = "retired"


_STATUS_AFTER_VERDICT = {
    VerdictKind.ACCEPTED: CandidateStatus.NEEDS_REVIEW,
    VerdictKind.REJECTED: CandidateStatus.REJECTED,
    VerdictKind.ABSTAINED: CandidateStatus.PENDING,
}


@dataclass
class CandidateState:
    """One candidate, with its status and trials."""

    diff: CandidateDiff
    authors: set[str]
    """The keys that signed the candidate and its `propose` entry."""
    status: CandidateStatus
    awaits_clearance: bool
    """Whether a person must review the candidate before a trial may run."""
    trials: list[RecordedTrial] = field(default_factory=list)
    promotion_entry: SignedEntry | None = None
    closing_entry: SignedEntry | None = None
    """A manual rejection, a rollback, a retirement or the deletion of the skill."""

    @property
    def id(self) -> str:
        return self.diff.signed.id

    @property
    def record(self) -> Candidate:
        return self.diff.signed.record

    @property
    def is_open(self) -> bool:
        """Whether the candidate was neither promoted nor closed. A trial does not close it."""
        return self.promotion_entry is None and self.closing_entry is None

    @property
    def last_finished_trial(self) -> RecordedTrial | None:
        return next((trial for trial in reversed(self.trials) if trial.result), None)

    @property
    def rejecting_trial(self) -> RecordedTrial | None:
        """The latest trial that rejected the candidate, unless a later one accepted it."""
        decisive_trials = [trial for trial in self.trials if trial.is_accepted or trial.is_rejected]
        return decisive_trials[-1] if decisive_trials and decisive_trials[-1].is_rejected else None

    @property
    def promoting_trial(self) -> RecordedTrial | None:
        """The trial that the promotion entry cites, if any."""
        return self.find_trial(self.promotion_entry) if self.promotion_entry else None

    def find_trial(self, entry: SignedEntry) -> RecordedTrial | None:
        """Return the trial whose result `entry` references, if any."""
        result_id = entry.payload.get("result")
        if not result_id:
            return None
        return next((trial for trial in self.trials if trial.result_id == result_id), None)

    def close(self, status: CandidateStatus, entry: SignedEntry) -> None:
        """Record that `entry` closed the candidate with `status`."""
        self.status = status
        self.closing_entry = entry


class SkillLifecycle:
    """The state of a skill after all of its ledger entries. `digest` is "" if it has no files."""

    def __init__(
        self, trust: TrustChain, records: SkillRecords, entries: Iterable[SignedEntry]
    ) -> None:
        self._trust = trust
        self._records = records
        self.digest = ""
        self.changed_at = ""
        self.enabled = True
        self.authors: set[str] = set()
        self.previous_digests: set[str] = set()
        self.candidates: dict[str, CandidateState] = {}
        self.violations: list[tuple[SignedEntry, PolicyViolation]] = []
        unique_entries = {entry.id: entry for entry in entries}.values()
        for entry in sorted(unique_entries, key=get_sort_key):
            if violation := self._apply_entry(entry):
                self.violations.append((entry, violation))

    @property
    def promoted_candidates(self) -> list[CandidateState]:
        """The candidates that are in effect, in order of promotion."""
        sort_keys = [
            (candidate.promotion_entry.timestamp, candidate.id)
            for candidate in self.candidates.values()
            if candidate.promotion_entry and candidate.status == CandidateStatus.PROMOTED
        ]
        return [self.candidates[candidate_id] for _, candidate_id in sorted(sort_keys)]

    @property
    def promotion_entries(self) -> list[SignedEntry]:
        """The `promote` entry of each candidate that has one, even if it was undone."""
        entries = [candidate.promotion_entry for candidate in self.candidates.values()]
        return [entry for entry in entries if entry and entry.verb == Verb.PROMOTE]

    @property
    def lessons(self) -> list[CandidateState]:
        """The lessons that are in effect, in order of promotion."""
        return [
            candidate for candidate in self.promoted_candidates if candidate.record.kind == "lesson"
        ]

    def _apply_entry(self, entry: SignedEntry) -> PolicyViolation | None:
        candidate_id = str(entry.payload.get("candidate"))
        candidate = self.candidates.get(candidate_id)
        match entry.verb:
            case Verb.SEAL:
                return self._apply_seal(entry, candidate)
            case Verb.DELETE:
                self._remove_content(entry)
            case Verb.ENABLE:
                return self._apply_enable(entry)
            case Verb.DISABLE:
                self.enabled = False
            case Verb.PROPOSE if not candidate and candidate_id in self._records.diffs:
                self._apply_propose(entry, self._records.diffs[candidate_id])
            case _ if candidate:
                return self._apply_candidate_entry(entry, candidate)
        return None

    def _apply_candidate_entry(
        self, entry: SignedEntry, candidate: CandidateState
    ) -> PolicyViolation | None:
        is_promoted = candidate.status == CandidateStatus.PROMOTED
        match entry.verb:
            case Verb.CLEAR if candidate.awaits_clearance and candidate.is_open:
                candidate.awaits_clearance = False
                if not candidate.trials:
                    candidate.status = CandidateStatus.PENDING
            case Verb.EVALUATE:
                return self._apply_evaluate(entry, candidate)
            case Verb.CONCLUDE:
                return self._apply_conclude(entry, candidate)
            case Verb.PROMOTE if not is_promoted and candidate.status != CandidateStatus.RETIRED:
                return self._apply_promote(entry, candidate)
            case Verb.REJECT if candidate.is_open:
                candidate.close(CandidateStatus.REJECTED, entry)
            case Verb.ROLLBACK if is_promoted:
                self._apply_rollback(entry, candidate)
            case Verb.RETIRE if candidate.promotion_entry and candidate.record.kind == "lesson":
                candidate.close(CandidateStatus.RETIRED, entry)
        return None

    def _apply_seal(
        self, entry: SignedEntry, candidate: CandidateState | None
    ) -> PolicyViolation | None:
        if violation := find_seal_violation(self._trust, entry.signer, entry.record_id):
            return violation
        self._set_content(entry, str(entry.payload.get("digest", "")), {entry.signer})
        restored_id = entry.payload.get("restores")
        for closed in self.candidates.values():  # The rollback of a deletion restores its lessons.
            closing = closed.closing_entry
            if closing and closing.verb == Verb.DELETE and closing.id == restored_id:
                closed.status, closed.closing_entry = CandidateStatus.PROMOTED, None
        # A direct edit is also recorded as a candidate, so that it can be rolled back.
        if candidate and candidate.record.target == self.digest:
            candidate.status = CandidateStatus.PROMOTED
            candidate.promotion_entry = entry
        return None

    def _apply_enable(self, entry: SignedEntry) -> PolicyViolation | None:
        violation = find_approval_violation(
            self._trust, entry.signer, self.authors, entry.record_id
        )
        if not violation:
            self.enabled = True
        return violation

    def _apply_propose(self, entry: SignedEntry, diff: CandidateDiff) -> None:
        needs_review = bool(diff.risks) or self._trust.policy.skills.review == "always"
        self.candidates[diff.signed.id] = CandidateState(
            diff=diff,
            authors={entry.signer, diff.signed.record.signer},
            status=CandidateStatus.NEEDS_REVIEW if needs_review else CandidateStatus.PENDING,
            awaits_clearance=needs_review,
        )

    def _apply_evaluate(
        self, entry: SignedEntry, candidate: CandidateState
    ) -> PolicyViolation | None:
        plan = self._records.plans.get(str(entry.payload.get("plan")))
        if not plan or any(trial.plan_id == plan.id for trial in candidate.trials):
            return None
        if plan.record.skill != entry.subject or plan.record.candidate != candidate.id:
            cause = f"Plan {plan.id[:12]} belongs to another candidate."
            return PolicyViolation("other-trial", cause, "Run a new trial.")
        candidate.trials.append(RecordedTrial(plan.id, plan.record))
        if candidate.is_open:
            candidate.status = CandidateStatus.EVALUATING
        return None

    def _apply_conclude(
        self, entry: SignedEntry, candidate: CandidateState
    ) -> PolicyViolation | None:
        result = self._records.results.get(str(entry.payload.get("result")))
        if not result or candidate.find_trial(entry):
            return None
        unfinished_trials = {trial.plan_id: trial for trial in candidate.trials if not trial.result}
        trial = unfinished_trials.get(result.record.plan)
        if trial is None:
            cause = f"Result {result.id[:12]} matches no unfinished plan in the ledger."
            return PolicyViolation("unplanned-result", cause, "Run a new trial.")
        try:
            verdict = derive_verdict(trial.plan, result.record)
        except TrustError as error:
            return PolicyViolation("forged-verdict", error.cause, error.next_step)
        candidate.trials.remove(trial)
        candidate.trials.append(trial._replace(result_id=result.id, result=result.record))
        if candidate.is_open:
            candidate.status = _STATUS_AFTER_VERDICT[verdict.kind]
            # Under the first rule an abstention resets the status, and released pools keep theirs.
            if candidate.rejecting_trial and trial.plan.rule != FIRST_RULE_ID:
                candidate.status = CandidateStatus.REJECTED
        return None

    def _apply_promote(
        self, entry: SignedEntry, candidate: CandidateState
    ) -> PolicyViolation | None:
        trust = self._trust
        record = candidate.record
        violation = find_approval_violation(trust, entry.signer, candidate.authors, entry.record_id)
        if violation:
            return violation
        trial = candidate.find_trial(entry)
        if violation := find_evidence_violation(trust, record, trial, entry.record_id):
            return violation
        candidate.status = CandidateStatus.PROMOTED
        candidate.promotion_entry = entry
        candidate.closing_entry = None
        if record.target:
            self._set_content(entry, record.target, candidate.authors)
        elif not self.digest:  # A concurrent branch deleted the skill.
            candidate.close(CandidateStatus.RETIRED, entry)
        elif record.kind == "disabling":
            self.enabled = False
        return None

    def _apply_rollback(self, entry: SignedEntry, candidate: CandidateState) -> None:
        record = candidate.record
        candidate.close(CandidateStatus.ROLLED_BACK, entry)
        if record.kind == "disabling":
            self.enabled = True
        elif record.target == self.digest:
            # A rollback needs no approval, so it may restore only content that was once live.
            if record.base and record.base in self.previous_digests:
                self._set_content(entry, record.base, self.authors)
            else:
                self._remove_content(entry)

    def _set_content(self, entry: SignedEntry, digest: str, authors: set[str]) -> None:
        if not self.digest:  # A new skill starts enabled.
            self.enabled = True
        self.previous_digests.add(self.digest)
        self.digest = digest
        self.changed_at = entry.timestamp
        self.authors = authors

    def _remove_content(self, entry: SignedEntry) -> None:
        self.digest = ""
        self.enabled = True
        for candidate in self.promoted_candidates:
            candidate.close(CandidateStatus.RETIRED, entry)
