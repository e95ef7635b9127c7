"""The file in which a user shares holdout counts. It contains no text, name, gene id or time."""

import json
import os
from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from evox_git.errors import InputError
from evox_git.files import decode_user_text, write_atomically
from evox_git.journal.state import get_topic_state
from evox_git.reports.effect.counts import GroupCounts, Stratum

_FORMAT = "evox-holdout-counts@1"
_MAX_FILE_BYTES = 2**18
_MAX_COUNT = 10**12
_STATE_TOPIC = "holdout"


class CountsFile(BaseModel, strict=True):
    """`source` is a random id of the journal, so that two exports of it are not both counted."""

    format: Literal["evox-holdout-counts@1"]
    source: Annotated[str, Field(pattern="^[0-9a-f]{16}$")]
    strata: list[Stratum]

    @model_validator(mode="after")
    def check_consistency(self) -> Self:
        for stratum in self.strata:
            is_consistent = all(map(_is_consistent, (stratum["injected"], stratum["withheld"])))
            if not is_consistent or not 1 <= stratum["percent"] <= 100:
                raise ValueError(f"the counts for percent {stratum['percent']} are impossible")
        return self


def write_counts_file(path: str, strata: list[Stratum]) -> None:
    """Write `strata` to `path`, replacing only an earlier export of the same journal."""
    with get_topic_state(_STATE_TOPIC) as values:
        source = values.setdefault("source", os.urandom(8).hex())
    if os.path.lexists(path) and not _is_own_export(path, source):
        raise InputError(
            f"{path} exists and is not your counts file.", "Give --counts another path."
        )
    text = json.dumps({"format": _FORMAT, "source": source, "strata": strata}, indent=2)
    write_atomically(path, f"{text}\n".encode())


def read_counts_files(paths: Sequence[str], skip_own: bool) -> list[list[Stratum]]:
    """Return the strata of each source in `paths`, from its file with the most conversations."""
    files = sorted(map(_read_counts_file, paths), key=_count_conversations)
    strata_by_source = {file.source: file.strata for file in files}
    if skip_own:
        strata_by_source.pop(get_topic_state(_STATE_TOPIC).read_values().get("source", ""), None)
    return list(strata_by_source.values())


def _read_counts_file(path: str) -> CountsFile:
    next_step = "Give a file that `evox report --counts FILE` wrote."
    with open(path, "rb") as file:
        data = file.read(_MAX_FILE_BYTES + 1)
    if len(data) > _MAX_FILE_BYTES:
        raise InputError(f"{path} exceeds the limit of {_MAX_FILE_BYTES:,} bytes.", next_step)
    try:
        return CountsFile.model_validate_json(decode_user_text(data, source=path))
    except ValidationError as error:
        detail = error.errors()[0]
        location = ".".join(map(str, detail["loc"])) or "the document"
        cause = f"{path} is not a counts file: {location}: {detail['msg']}."
        raise InputError(cause, next_step) from error


def _is_own_export(path: str, source: str) -> bool:
    try:
        return _read_counts_file(path).source == source
    except InputError:
        return False


def _count_conversations(file: CountsFile) -> int:
    return sum(s["injected"]["conversations"] + s["withheld"]["conversations"] for s in file.strata)


def _is_consistent(counts: GroupCounts) -> bool:
    size = counts["conversations"]
    return (
        0 <= counts["recurred"] <= size <= _MAX_COUNT
        and 0 <= counts["unrecovered"] <= size
        and 0 <= counts["failed_calls"] <= counts["failed_calls_squared"] <= _MAX_COUNT
        and counts["failed_calls"] ** 2 <= size * counts["failed_calls_squared"]
    )
