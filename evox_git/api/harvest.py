"""List, mark and draft genes for the errors that need a gene.

In each function, `paths` are transcript files or directories to read instead of the journal and
the hosts' transcripts, and `days` limits the age of the errors.
"""

from collections.abc import Mapping, Sequence

from evox_git.errors import InputError
from evox_git.index.inventory import list_all_locations
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.reports.error_groups import Mark, find_group, save_marks
from evox_git.reports.harvest import (
    HarvestedError,
    SourceSummary,
    build_draft,
    describe_errors,
    load_error_groups,
)

DEFAULT_ERROR_COUNT = 10


class HarvestResult(SourceSummary):
    errors: list[HarvestedError]
    more: bool


class MarkResult(SourceSummary):
    marked: dict[str, Mark]


class HarvestedDraftResult(SourceSummary):
    path: str
    draft: Mapping[str, object]


@retry_on_corruption
def harvest_errors(
    paths: Sequence[str] = (),
    *,
    days: int | None = None,
    last: int = DEFAULT_ERROR_COUNT,
    include_all: bool = False,
    cwd: str | None = None,
) -> HarvestResult:
    """Return the `last` most widespread errors that need a gene or, with `include_all`, of all."""
    if last < 1:
        raise InputError(f"--last is {last}.", "Give 1 or more.")
    groups, sources = load_error_groups(paths, days)
    with PoolSet(list_all_locations(cwd)) as pools:
        errors = describe_errors(pools, groups, last + 1, include_all)
    return {"errors": errors[:last], "more": len(errors) > last, **sources}


def mark_errors(
    marks: Mapping[str, Mark], paths: Sequence[str] = (), *, days: int | None = None
) -> MarkResult:
    """Store `marks`, whose keys are prefixes of error ids."""
    groups, sources = load_error_groups(paths, days)
    marks_by_id = {find_group(groups, prefix).id: mark for prefix, mark in marks.items()}
    save_marks(marks_by_id)
    return {"marked": marks_by_id, **sources}


def draft_gene(
    prefix: str, paths: Sequence[str] = (), *, days: int | None = None, cwd: str | None = None
) -> HarvestedDraftResult:
    """Write a draft file in `cwd` for the error whose id starts with `prefix`."""
    # Imported on demand: the record models are slow to load, and only a draft needs them.
    from evox_git.api.drafts import draft

    groups, sources = load_error_groups(paths, days)
    fields = build_draft(find_group(groups, prefix))
    result = draft(fields["error"], cwd=cwd, avoid=fields["avoid"], fix=fields["fix"])
    return {"path": result["path"], "draft": result["draft"], **sources}
