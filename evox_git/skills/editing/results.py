"""Result types of the operations that change skills."""

from enum import StrEnum
from typing import NotRequired, TypedDict, final

from evox_git.skills.sync.installation import SkillResult


class ChangeKind(StrEnum):
    """The effect of an operation on a skill."""

    NONE = "none"
    SEALED = "sealed"  # The new files are signed and in effect.
    PROPOSED = "proposed"  # The change is staged as a candidate.
    DISABLED = "disabled"
    ENABLED = "enabled"
    DELETED = "deleted"
    APPROVED = "approved"


class CommitSummary(SkillResult):
    """The location of a write. `commit` is None if nothing had to be committed."""

    pool: str
    path: str
    commit: str | None


class ChangeOutcome(TypedDict):
    """The effect of a write, which is known before it is committed."""

    change: ChangeKind
    digest: NotRequired[str]
    candidate: NotRequired[str]
    next_step: NotRequired[str]
    warnings: NotRequired[list[str]]
    files: NotRequired[list[str]]  # The paths that `add` imported.
    source: NotRequired[str]  # Where `add` read them.
    revision: NotRequired[str]  # The commit of `source`, or "".
    previous_revision: NotRequired[str]  # The `revision` of the replaced version.
    diff: NotRequired[str]  # The difference from the replaced version.
    disabled: NotRequired[bool]  # Set if the skill was disabled in `source`.
    marked: NotRequired[bool]  # Set if the next `evox share` sends the skill.
    waiting: NotRequired[list[str]]  # The ids of the lessons that `share` could not promote.


@final
class SkillChangeResult(CommitSummary, ChangeOutcome):
    """The effect and the location of a committed write."""


class DecisionResult(CommitSummary):
    """The state of a candidate after a decision."""

    candidate: str
    kind: str
    state: str


def format_promotion_hint(candidate_id: str) -> str:
    return f"It takes effect when a person runs `evox skill promote {candidate_id[:12]}`."


def format_share_hint(candidate_id: str) -> str:
    return (
        f"Send it to the skill's pool with `evox share {candidate_id[:12]}`, or in a checkout "
        f"with `evox skill share {candidate_id[:12]}`."
    )


def build_proposal_outcome(candidate_id: str, cause: str = "") -> ChangeOutcome:
    """Return the outcome of staging `candidate_id`. `cause` explains why it was not applied."""
    next_step = f"{cause} {format_promotion_hint(candidate_id)}".strip()
    return {"change": ChangeKind.PROPOSED, "candidate": candidate_id, "next_step": next_step}
