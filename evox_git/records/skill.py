"""The records of the skill library: candidates, trial plans and trial results.

Like genes, they are not tied to a pool. A record is valid in each pool whose ledger references it.
The published JSON schemas contain the class names and Literal values of this module.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from evox_git.records.base import Record, RecordId, ShortText, StrictModel, Timestamp

NAME_PATTERN = r"^[a-z0-9]+(-[a-z0-9]+)*$"
MAX_NAME_LENGTH = 64
MAX_LESSON_LENGTH = 4_000
MAX_TITLE_LENGTH = 240
MAX_COMMENT_LENGTH = 1_000

SkillName = Annotated[str, StringConstraints(pattern=NAME_PATTERN, max_length=MAX_NAME_LENGTH)]
Count = Annotated[str, StringConstraints(pattern=r"^(0|[1-9][0-9]{0,3})$")]
Repeats = Annotated[str, StringConstraints(pattern=r"^[1-9][0-9]?$")]
CandidateKind = Literal["lesson", "creation", "edit", "disabling"]
CandidateOrigin = Literal["person", "agent", "evolve"]


class SkillPolicy(StrictModel):
    """The conditions under which a candidate may be promoted."""

    allow: list[SkillName] = Field([], description="If not empty, only these skills evolve.")
    deny: list[SkillName] = Field([], description="Skills that never evolve, even if allowed.")
    review: Literal["risky", "promotion", "always"] = Field(
        "risky", description="What needs review: risky trials, promotions too, or all."
    )
    trial: Literal["lessons", "all"] = Field(
        "lessons", description="The changes that need an accepted trial."
    )
    repeats: Repeats = Field("1", description="The number of passes required of each case.")
    regressions: Count = Field("10", description="The number of earlier cases to run again.")
    cooldown_hours: Count = Field(
        "0", description="The minimum time between promotions of a skill."
    )


class Candidate(Record):
    """A proposed change. `before/` and `after/`, next to the record, contain the changed files."""

    kind: CandidateKind
    skill: SkillName
    title: str = Field("", max_length=MAX_TITLE_LENGTH, pattern=r"^[^\n]*$")
    text: str = Field("", max_length=MAX_LESSON_LENGTH, description="The lesson, or the reason.")
    diagnosis: str = Field(
        "", max_length=MAX_COMMENT_LENGTH, description="The cause that a drafted lesson addresses."
    )
    base: RecordId | None = Field(None, description="The digest of the skill before the change.")
    target: RecordId | None = Field(None, description="The digest of the skill after the change.")
    files: RecordId | None = Field(None, description="The digest of `before/` and `after/`.")
    evidence: list[ShortText] = Field([], max_length=100, description="Hashes of the evidence.")
    origin: CandidateOrigin
    created: Timestamp

    @model_validator(mode="after")
    def _validate_fields_for_kind(self) -> Self:
        has_files = self.kind in ("creation", "edit")
        if bool(self.target) != has_files or bool(self.files) != has_files:
            raise ValueError(
                "a creation or an edit requires `target` and `files`; others omit them"
            )
        if self.kind == "lesson" and not (self.title and self.text):
            raise ValueError("a lesson requires `title` and `text`")
        return self


class PlannedCase(StrictModel):
    """One case of a plan. A private case, such as a user's prompt, has only an id and a digest."""

    id: SkillName
    digest: RecordId
    prompt: str = ""
    checks: list[dict[ShortText, str]] = []


class Limits(StrictModel):
    """The time and cost limits of a trial."""

    run_seconds: ShortText
    total_seconds: ShortText
    dollars: ShortText | None = None


class Arms(StrictModel):
    """The digests of the skill as each arm installs it."""

    incumbent: RecordId
    candidate: RecordId


class Plan(Record):
    """The cases, arms and rule of a trial, signed before its first run."""

    kind: Literal["plan"]
    skill: SkillName
    candidate: RecordId
    rule: ShortText
    repeats: Repeats
    regressions: Count
    runner: ShortText
    budget: Limits
    arms: Arms
    base: RecordId | None = Field(None, description="The digest of the skill without its lessons.")
    rubric: RecordId | None = Field(None, description="The digest of the judge's rubric.")
    cases: list[PlannedCase] = Field(min_length=1)
    earlier: list[PlannedCase] = Field([], description="The skill's earlier cases.")
    created: Timestamp


class RunResult(StrictModel):
    """The outcome of one run."""

    case: SkillName
    arm: Literal["incumbent", "candidate", "judge"]
    outcome: Literal["pass", "fail", "error", "over-budget"]
    cause: Literal["text", "tool"] | None = Field(None, description="The source of a failure.")
    comment: str = Field("", max_length=MAX_COMMENT_LENGTH, description="The judge's reason.")


class TrialResult(Record):
    """The runs and verdict of a trial."""

    kind: Literal["result"]
    plan: RecordId
    verdict: Literal["accepted", "rejected", "abstained"]
    reason: ShortText
    runs: list[RunResult] = []
    earlier: list[RunResult] = Field([], description="The runs of the plan's earlier cases.")
    created: Timestamp
