"""The ledger file record: the entries of one commit, with one signature."""

import re
from typing import Literal, Self

from pydantic import Field, model_validator

from evox_git.records.base import (
    LongText,
    Record,
    RecordFields,
    RecordId,
    ShortText,
    StrictModel,
    Timestamp,
)
from evox_git.records.canonical import compute_digest
from evox_git.records.verbs import ID_VERBS, VERBS

FULL_ID_PATTERN = re.compile("[0-9a-f]{64}")


class Entry(StrictModel):
    """One operation on a gene, a session or a skill."""

    verb: str = Field(json_schema_extra={"enum": [str(verb) for verb in VERBS]})
    subject: str = Field(pattern=r"^[a-z0-9][a-z0-9-]{0,63}$")
    at: Timestamp
    payload: dict[ShortText, LongText | list[ShortText]] = {}

    @model_validator(mode="after")
    def _validate_verb_and_subject(self) -> Self:
        if self.verb not in VERBS:
            raise ValueError("`verb` is unknown; if a newer evox wrote it, upgrade evox")
        if self.verb in ID_VERBS and not FULL_ID_PATTERN.fullmatch(self.subject):
            raise ValueError(f"`subject` must be a full 64-digit id for the verb `{self.verb}`")
        return self


class LedgerFile(Record):
    """A signed list of entries, valid in one pool."""

    kind: Literal["ledger"]
    pool: RecordId
    entries: list[Entry] = Field(min_length=1)


def compute_entry_id(signer: str, entry: RecordFields) -> str:
    """Hash `entry` and its `signer`. The pool id is excluded, so a shared entry keeps its id."""
    return compute_digest({"signer": signer, "payload": {}, **entry})
