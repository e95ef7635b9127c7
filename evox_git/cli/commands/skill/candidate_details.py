"""The text of `evox skill show` for a candidate."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evox_git.skills.catalog.details import CandidateDetails


def format_candidate_details(candidate: CandidateDetails) -> list[str]:
    """Return the sections that describe `candidate`. Some may be empty."""
    from evox_git.pool.skills.trial_summary import format_trial

    header = (
        f"{candidate['id']}: {candidate['kind']} for {candidate['skill']}, "
        f"{candidate['state']} in pool {candidate['pool']}\n"
        f"By {candidate['author']} ({candidate['origin']}) at {candidate['created']}"
    )
    closing_entry = candidate["ending"] or {}
    return [
        header,
        candidate["text"],
        f"Diagnosis: {candidate['diagnosis']}" if candidate["diagnosis"] else "",
        candidate["diff"],
        "\n".join(f"Risk: {risk}" for risk in candidate["risks"]),
        *map(format_trial, candidate["trials"]),
        "  ".join(str(value) for key, value in closing_entry.items() if key != "candidate"),
    ]
