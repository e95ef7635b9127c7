"""Types of the cached skill and candidate summaries."""

from enum import StrEnum
from typing import TypedDict

# The keys that identify withdrawn text.
ANY_VERSION_KEY = "skill-version:*"
VERSION_KEY_PREFIX = "skill-version:"
LESSON_KEY_PREFIX = "skill-lesson:"


class SkillStatus(StrEnum):
    """The state of a skill."""

    ENABLED = "enabled"
    DISABLED = "disabled"
    UNSEALED = "unsealed"  # The files do not match the signed digest, or fail a gate.
    UNAPPROVED = "unapproved"  # It is in a community pool, and the user has not approved it.
    WITHDRAWN = "withdrawn"  # The user has seen it withdrawn, but this pool does not record that.
    ABSENT = "absent"  # The name has only candidates, decisions or history.


class CandidateFields(TypedDict):
    """The fields that every representation of a candidate has."""

    id: str
    skill: str
    kind: str
    title: str
    origin: str
    created: str
    state: str
    open: bool
    verdict: str | None


class CandidateSummary(CandidateFields):
    """A candidate with its number of trials."""

    trials: int


class WithdrawalSummary(TypedDict):
    """One text that an entry with `verb` withdraws. It `is_lifted` if the pool has restored it."""

    id: str
    verb: str
    text_key: str
    is_lifted: bool


class RenderedSummary(TypedDict):
    """The fields that are derived from the files that `sync` installs."""

    name: str
    description: str
    installed: str  # The digest of those files.
    line_endings: str  # See `hash_line_endings`.


class SkillSummary(RenderedSummary):
    """The verified state of one skill name in one pool."""

    state: SkillStatus
    switched_off: bool  # The ledger disables the name, even if another pool contains the skill.
    sealed: str  # The signed digest, or an empty string.
    lessons: int
    lesson_keys: dict[str, str]  # The text key of each lesson in effect, by id.
    versions: list[str]  # The text key of each version since the skill was created.
    withdrawals: list[WithdrawalSummary]
    changed: int  # The Unix time of the last content change, or 0.
    problem: str | None  # The first verification error.
    candidates: list[CandidateSummary]
    key: str  # The digest of the file versions and ledger entries that were summarized.
