"""The skill candidates that a change affects, with the evidence that a reviewer needs."""

from typing import TypedDict

from evox_git.pool.skills.trial_summary import TrialSummary, format_trial, summarize_trial
from evox_git.verification.change_review import ChangeReview
from evox_git.verification.skill_lookup import read_skills


class CandidateChange(TypedDict):
    """A candidate, with its `state` after the merge."""

    id: str
    skill: str
    kind: str
    state: str
    text: str
    diagnosis: str
    trials: list[TrialSummary]


def summarize_candidates(review: ChangeReview) -> list[CandidateChange]:
    """Summarize each valid candidate that a ledger entry added by `review` references."""
    entries = [entry for entry in review.entries if "candidate" in entry.payload]
    candidate_ids = {str(entry.payload["candidate"]) for entry in entries}
    names = {entry.subject for entry in entries}
    return [
        {
            "id": candidate.id,
            "skill": skill.name,
            "kind": candidate.record.kind,
            "state": candidate.status,
            "text": candidate.record.text,
            "diagnosis": candidate.record.diagnosis,
            "trials": [summarize_trial(trial) for trial in candidate.trials],
        }
        for skill in read_skills(review.head_tree, review.head_trust, names).values()
        # An invalid skill may contain a leak, which the summary must not repeat.
        if not any(finding.gate == "redaction" for finding in skill.findings)
        for candidate in skill.lifecycle.candidates.values()
        if candidate.id in candidate_ids
    ]


def format_candidate_change(change: CandidateChange) -> str:
    """Format `change` as text, indenting continuation lines so that none can imitate a field."""
    lines = [f"{change['kind']} {change['id'][:12]} of skill {change['skill']}: {change['state']}"]
    for label, text in (("Text", change["text"]), ("Diagnosis", change["diagnosis"])):
        if text:
            lines.append(f"{label}: {text}".replace("\n", "\n        "))
    return "\n".join([*lines, *map(format_trial, change["trials"])])
