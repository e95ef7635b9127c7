"""The gene record: one pitfall and its fix."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from evox_git.records.base import LongText, Record, RecordId, ShortText, StrictModel, Timestamp
from evox_git.records.canonical import compute_digest
from evox_git.records.proof import Proof

MAX_ERROR_LENGTH = 16_000
ShortTextList = Annotated[list[ShortText], Field(max_length=100)]
MAX_ERROR_VARIANTS = 20
ErrorList = Annotated[
    list[Annotated[str, StringConstraints(min_length=1, max_length=MAX_ERROR_LENGTH)]],
    Field(max_length=MAX_ERROR_VARIANTS),
]
# evox 0.1.0 rejects a gene that has one of these fields.
SCOPE_FIELDS = ("applies_to", "triggers", "references", "error_variants", "excluded_errors")


class Provenance(StrictModel):
    """The agent that wrote a gene, and the source of an imported one."""

    model: ShortText | None = None
    host: ShortText | None = None
    kv: ShortText | None = None
    origin: dict[ShortText, LongText] = {}


class Scope(StrictModel):
    """Where a gene applies. Every condition that is given must hold."""

    repositories: ShortTextList = Field(
        [], description="Any of: `host/path`, `url-DIGEST` of that form, or `root-COMMIT`."
    )
    os: list[Literal["linux", "macos", "windows"]] = Field([], max_length=3)
    packages: dict[ShortText, ShortText] = Field(
        {}, max_length=100, description="The version range of each package in the lock files."
    )


class Triggers(StrictModel):
    """The tool calls before which a gene is shown. Any one trigger is sufficient."""

    paths: ShortTextList = Field([], description="Globs, with the syntax of `.gitignore`.")
    commands: ShortTextList = Field([], description="A program and its leading arguments.")


class GeneText(StrictModel):
    """The fields that an author writes, in the order in which they are stored."""

    summary: str = Field(min_length=1, max_length=1_000, description="The pitfall, in one line.")
    tool: ShortText | None = None
    category: ShortText | None = None
    scenes: ShortTextList = []
    context: LongText = Field("", description="The kinds of task in which the pitfall occurs.")
    error: str = Field("", max_length=MAX_ERROR_LENGTH, description="The verbatim error output.")
    error_variants: ErrorList = Field([], description="Other outputs of the same pitfall.")
    excluded_errors: ErrorList = Field([], description="Similar outputs that `fix` does not fix.")
    signals: ShortTextList = Field([], description="Words and phrases that identify the pitfall.")
    anti_patterns: ShortTextList = Field(
        [], description="Literal tokens that another fix must not use."
    )
    avoid: LongText = Field("", description="What not to do.")
    fix: LongText = Field(description="What to do: the exact command, setting or code.")
    applies_to: Scope | None = None
    triggers: Triggers | None = None
    references: ShortTextList = Field([], description="The tracked files that `fix` names.")
    proof: Proof | None = None
    supersedes: list[RecordId] = Field([], max_length=100)
    provenance: Provenance | None = None


class Gene(GeneText, Record):
    """A signed gene."""

    kind: Literal["gene"]
    created: Timestamp | None = None


_TEXT_FIELDS = GeneText.model_fields.keys() - {"provenance"}


def compute_text_digest(fields: Mapping[str, object]) -> str:
    """Hash a gene's `fields`, except for its signer, timestamp and provenance.

    Duplicate detection and waivers identify a gene by this digest.
    """
    return compute_digest({name: value for name, value in fields.items() if name in _TEXT_FIELDS})


def list_predecessors_to_withdraw(fields: Mapping[str, Any]) -> list[str]:
    """Return the ids that an approval of the gene with `fields` must also withdraw explicitly.

    evox 0.1.0 ignores a gene that it cannot read, and would keep injecting its predecessors.
    """
    if any(name in fields for name in SCOPE_FIELDS):
        return list(fields.get("supersedes", ()))
    return []
