"""Text output that several subcommands share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from evox_git.cli.tables import format_single_line, format_table
from evox_git.pool.locations import PERSONAL

if TYPE_CHECKING:
    from evox_git.skills.catalog.summaries import CandidateFields
    from evox_git.skills.editing.results import DecisionResult, SkillChangeResult
    from evox_git.skills.evaluation.improvement import ImprovementResult


def format_rows(rows: Sequence[Sequence[object]], empty_text: str = "") -> str:
    """Format `rows` as a table, or return `empty_text` if there are none."""
    return "\n".join(format_table(rows)) if rows else empty_text


def format_candidates(candidates: Sequence[CandidateFields], empty_text: str = "") -> str:
    rows = [
        [
            candidate["id"][:12],
            candidate["skill"],
            candidate["kind"],
            candidate["state"],
            candidate["verdict"] or "",
            format_single_line(candidate["title"], 50),
        ]
        for candidate in candidates
    ]
    return format_rows(rows, empty_text)


def list_install_hints(result: SkillChangeResult | DecisionResult | ImprovementResult) -> list[str]:
    """Return the lines that explain how the change in `result` reaches agents, if it has not."""
    if result["pool"] != PERSONAL:
        return ["Agents receive it once it is on the pool's default branch and synced."]
    if not result["installed"]:
        return ["Install it for your agents with `evox skill sync`."]
    return []
