"""The entries that the readers extract from a file."""

from dataclasses import dataclass
from typing import TypedDict


@dataclass(frozen=True)
class Note:
    """A problem with its fix, or a rule, that starts at `line`.

    `key` identifies the note within its file, so that an edited note supersedes its earlier import.
    `globs` are the paths that a rule applies to. A note that `is_personal` belongs to one user.
    """

    line: int
    key: str
    summary: str
    fix: str
    errors: tuple[str, ...] = ()
    avoid: str = ""
    context: str = ""
    globs: tuple[str, ...] = ()
    is_personal: bool = False


@dataclass(frozen=True)
class Omission:
    """A section or record, starting at `line`, that is not imported."""

    line: int
    title: str
    reason: str


class SkippedSection(TypedDict):
    """An omission in the result of an import."""

    path: str
    line: int
    title: str
    reason: str


type Entry = Note | Omission
