"""A gene's proof: steps that reproduce the error, apply the fix and confirm it."""

import re
from typing import Annotated, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from evox_git.records.base import StrictModel

Script = Annotated[str, StringConstraints(pattern=r"^[^\x00]*[^\s\x00][^\x00]*$", max_length=8_000)]
Program = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.+-]{0,63}$")]


class ProofFile(StrictModel):
    """A file to create in the working directory."""

    path: Annotated[str, StringConstraints(max_length=200)]
    content: Annotated[str, StringConstraints(max_length=8_000)] = ""

    @field_validator("path")
    @classmethod
    def _validate_relative_path(cls, path: str) -> str:
        if not all(re.fullmatch(r"[\w .+@-]*[\w+@-]", part) for part in path.split("/")):
            raise ValueError("must be a relative path such as src/app.py, without '..'")
        return path


class Proof(StrictModel):
    """The steps run in the order of these fields. Scripts are for POSIX `sh`."""

    needs: Annotated[list[Program], Field(max_length=20)] = []
    files: Annotated[list[ProofFile], Field(max_length=20)] = []
    setup: Script | None = None
    reproduce: Script
    # The part of the gene's error that `reproduce` must print, if the rest of it varies.
    expect: Annotated[str, StringConstraints(min_length=8, max_length=1_000)] | None = None
    fixed_files: Annotated[list[ProofFile], Field(max_length=20)] = []
    apply: Script | None = None
    # Defaults to `reproduce`. Set it if the fix is a different invocation of the tool.
    confirm: Script | None = None

    @model_validator(mode="after")
    def _validate_has_fix(self) -> Self:
        if not (self.fixed_files or self.apply) and self.confirm in (None, self.reproduce):
            raise ValueError(
                "must apply the fix in `fixed_files`, `apply` or a different `confirm`"
            )
        return self
