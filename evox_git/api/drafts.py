"""Create a draft file from error output."""

import os
from pathlib import Path
from typing import TypedDict

from evox_git.records.base import RecordFields
from evox_git.store.drafts import build_draft_fields, write_draft_file


class DraftResult(TypedDict):
    """The `path` of a new draft file, and the fields that it contains."""

    path: str
    draft: RecordFields


def draft(
    error: str, out: str | None = None, cwd: str | None = None, **gene_fields: str | None
) -> DraftResult:
    """Write a draft for the output `error` to the file `out`, or to a new file in `cwd`.

    `gene_fields` has values for other gene fields, such as `tool`.
    """
    fields = build_draft_fields({**gene_fields, "error": error})
    path = write_draft_file(fields, Path(cwd or os.getcwd()), out)
    return {"path": str(path), "draft": fields}
