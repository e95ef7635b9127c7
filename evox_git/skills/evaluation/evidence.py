"""The evidence from which a lesson is drafted, and the cases on which it is evaluated."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from evox_git.errors import InputError, UsageError
from evox_git.files import read_file
from evox_git.hosts import transcripts
from evox_git.pool.skills.digests import hash_file
from evox_git.pool.skills.lifecycle import CandidateState
from evox_git.pool.skills.verdict import MIN_CASES, Verdict, VerdictKind, VerdictReason
from evox_git.records.base import validate_fields
from evox_git.records.canonical import compute_digest
from evox_git.skills import suspicions
from evox_git.skills.evaluation.checkpoint import Checkpoint
from evox_git.skills.evaluation.turns import FailureKind, find_latest_transcript, group_into_turns
from evox_git.text.error_text import compute_fingerprint
from evox_git.trials.bank import Case, find_artifact, read_case_bank

LATEST_TRANSCRIPT = "latest"
_MAX_REPLAYED_TURNS = 3
_MAX_FAILURES_PER_TURN = 20
_MAX_ARTIFACT_BYTES = 4 << 20


@dataclass(frozen=True)
class EvidenceSources:
    """The sources of evidence that the user selected."""

    bank: str | None = None  # The path of a case bank.
    defect: bool = False  # Whether the bank must name a defective artifact.
    transcript: str | None = None  # The path of a transcript, or LATEST_TRANSCRIPT.
    suspicion_id: str | None = None

    def __post_init__(self) -> None:
        if self.defect and not self.bank:
            raise UsageError(
                "--defect requires a bank that names the artifact.", "Add --bank FILE."
            )

    def with_default(self) -> EvidenceSources:
        """Return these sources, or the latest transcript if none is selected."""
        return EvidenceSources(transcript=LATEST_TRANSCRIPT) if self == NO_SOURCES else self


NO_SOURCES = EvidenceSources()


class EvidenceItem(NamedTuple):
    kind: str
    text: str


@dataclass
class FailureEvidence:
    """The collected evidence. A candidate record stores `failure_hashes`, but never `items`."""

    items: list[EvidenceItem] = field(default_factory=list)
    failure_hashes: list[str] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    rubric: str = ""
    bank_path: Path | None = None
    included_paths: tuple[str, ...] = ()  # The --include paths of a restored trial.
    replays_transcript: bool = False
    warnings: list[str] = field(default_factory=list)

    @property
    def abstention(self) -> Verdict | None:
        """The verdict of a trial that cannot run because it has too few cases, or None."""
        if not self.cases and not self.replays_transcript:
            return Verdict(VerdictKind.ABSTAINED, VerdictReason.NO_BASELINE)
        if len(self.cases) < MIN_CASES:
            return Verdict(VerdictKind.ABSTAINED, VerdictReason.TOO_FEW_ITEMS)
        return None

    def add_failure(self, kind: str, text: str) -> None:
        """Add a failure, unless an equivalent one has been added."""
        key = compute_fingerprint(text) if kind == FailureKind.TOOL_ERROR else text
        failure_hash = compute_digest({kind: key})[:12]
        if failure_hash not in self.failure_hashes:
            self.failure_hashes.append(failure_hash)
            self.items.append(EvidenceItem(kind, text))


def collect_evidence(sources: EvidenceSources, directory: str) -> FailureEvidence:
    """Read `sources`, whose paths are relative to `directory`."""
    evidence = FailureEvidence()
    if sources.transcript:
        # With a bank or a suspicion, the transcript adds failures but no cases.
        evidence.replays_transcript = not sources.bank and not sources.suspicion_id
        _add_transcript(evidence, sources.transcript, directory)
    if sources.suspicion_id:
        suspicion = suspicions.get_suspicion(sources.suspicion_id)
        evidence.add_failure(suspicion["kind"], suspicion["text"])
    if sources.bank:
        _add_bank(evidence, Path(directory, os.path.expanduser(sources.bank)), sources.defect)
    return evidence


def restore_evidence(candidate: CandidateState) -> FailureEvidence:
    """Return the cases and rubric of the latest trial of `candidate`, if it had one.

    A plan has only the digest of a private case or a rubric, so those need the local checkpoint.
    """
    if not candidate.trials:
        return FailureEvidence()
    plan = candidate.trials[-1].plan
    if saved := Checkpoint.read_file(candidate.id):
        rubric_digest = hash_file(saved.rubric.encode()) if saved.rubric else None
        case_digests = [case.digest for case in saved.cases]
        if rubric_digest == plan.rubric and case_digests == [case.digest for case in plan.cases]:
            return FailureEvidence(
                cases=saved.cases,
                rubric=saved.rubric,
                bank_path=saved.bank_path,
                included_paths=saved.included_paths,
            )
    if plan.rubric or not all(case.checks for case in plan.cases):
        warning = "The last plan has a rubric or private cases that this machine does not have."
        return FailureEvidence(warnings=[warning])
    fields = [case.model_dump(exclude={"digest"}) for case in plan.cases]
    return FailureEvidence(cases=[validate_fields(Case, case_fields) for case_fields in fields])


def _add_transcript(evidence: FailureEvidence, transcript: str, directory: str) -> None:
    if transcript == LATEST_TRANSCRIPT:
        path = Path(find_latest_transcript(directory))
    else:
        path = Path(directory, os.path.expanduser(transcript))
    turns = group_into_turns(
        transcripts.read_transcript(path, evidence.warnings, current_branch_only=True)
    )
    failed_turns_by_prompt = {turn.prompt: turn for turn in turns if turn.failures}
    failed_turns = list(failed_turns_by_prompt.values())[-_MAX_REPLAYED_TURNS:]
    for number, turn in enumerate(failed_turns, 1):
        evidence.items.append(EvidenceItem("request", turn.prompt))
        for failure in turn.failures[-_MAX_FAILURES_PER_TURN:]:
            evidence.add_failure(failure.kind.value, failure.masked_text)
        if evidence.replays_transcript:
            evidence.cases.append(Case(id=f"turn-{number}", prompt=turn.prompt))


def _add_bank(evidence: FailureEvidence, path: Path, defect: bool) -> None:
    try:
        bank = read_case_bank(path, defect)
    except InputError as error:
        evidence.warnings.append(str(error))
        return
    evidence.cases = list(bank.cases)
    evidence.rubric = bank.rubric
    evidence.bank_path = path
    # The checks are omitted, because a drafted lesson would otherwise repeat them.
    evidence.items += [EvidenceItem("request", case.prompt) for case in bank.cases]
    if bank.origin:
        evidence.add_failure(bank.origin.kind, bank.origin.excerpt)
        artifact_path = find_artifact(bank.origin, path)
        if artifact_path.is_file():
            text = read_file(artifact_path, _MAX_ARTIFACT_BYTES).decode(errors="replace")
            evidence.items.append(EvidenceItem("artifact", text))
