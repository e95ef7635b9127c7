"""Case banks: the prompts that a skill is tested on, and the checks on each answer."""

import os
from collections import Counter
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from evox_git.errors import InputError
from evox_git.files import StrPath
from evox_git.pool.skills.trials import hash_case
from evox_git.pool.skills.verdict import MIN_CASES
from evox_git.records.base import StrictModel
from evox_git.records.skill import NAME_PATTERN
from evox_git.trials.checks import Check
from evox_git.trials.documents import read_document

MAX_CASES = 50


class Case(StrictModel):
    """One prompt. A case without checks, such as a replayed turn, is scored by its tool calls."""

    id: str = Field(max_length=64, pattern=NAME_PATTERN)
    prompt: str = Field(min_length=1)
    checks: list[Check] = Field(default_factory=list)

    @property
    def digest(self) -> str:
        """The digest that identifies the case in a plan."""
        checks = [check.model_dump(exclude_defaults=True) for check in self.checks]
        return hash_case(self.prompt, checks)


class BankCase(Case):
    """A case in a bank file, which must have a check."""

    prompt: str = Field(min_length=1, max_length=4_000)
    checks: list[Check] = Field(min_length=1)


class DefectOrigin(StrictModel):
    """The artifact in which the defect that a bank reproduces was found."""

    kind: Literal["review-finding", "rejected-draft"]
    path: str = Field(min_length=1)
    excerpt: str = Field(min_length=1, max_length=200)


class CaseBank(StrictModel):
    """The content of a bank file."""

    format: Literal["pi-simple-sri/case-bank@1"]
    description: str = Field("", max_length=500)
    rubric: str = Field("", min_length=1, max_length=8_000)
    origin: DefectOrigin | None = None
    cases: list[BankCase] = Field(min_length=MIN_CASES, max_length=MAX_CASES)

    @field_validator("cases")
    @classmethod
    def _validate_unique_ids(cls, cases: list[BankCase]) -> list[BankCase]:
        case_id, count = Counter(case.id for case in cases).most_common(1)[0]
        if count > 1:
            raise ValueError(f"the id {case_id} is used more than once")
        return cases

    @model_validator(mode="after")
    def _reject_origin_with_rubric(self) -> Self:
        if self.origin and self.rubric:
            raise ValueError("a bank with an `origin` cannot have a `rubric`")
        return self


def read_case_bank(path: StrPath, defect: bool | None = None) -> CaseBank:
    """Read and validate the bank at `path`.

    The bank must have an `origin` if `defect` is True, and must not if it is False.
    """
    bank = read_document(path, CaseBank)
    if defect and not bank.origin:
        raise InputError(f"{path} has no `origin`.", "Add `origin`, or omit --defect.")
    if defect is False and bank.origin:
        raise InputError(f"{path} has an `origin`.", "Pass --defect, or remove `origin`.")
    if bank.origin:
        find_artifact(bank.origin, path)
    return bank


def find_artifact(origin: DefectOrigin, bank_path: StrPath) -> Path:
    """Resolve `origin.path` against the current directory, then the directory of `bank_path`."""
    for base_directory in (Path.cwd(), Path(bank_path).parent):
        artifact_path = base_directory / os.path.expanduser(origin.path)
        if os.path.exists(artifact_path):
            return artifact_path
    raise InputError(
        f"{bank_path}: the artifact {origin.path} does not exist.", "Correct `origin.path`."
    )
