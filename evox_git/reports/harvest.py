"""List the errors that need a gene, from the journal and from the hosts' transcripts."""

import os
from collections.abc import Sequence
from enum import StrEnum
from typing import TypedDict

from evox_git.errors import InputError
from evox_git.hooks.failure_tracking import is_trivial_error
from evox_git.hosts import transcripts
from evox_git.hosts.events import EventKind, HookEvent
from evox_git.index.pool_set import PoolSet
from evox_git.journal.failures import read_journal_failures
from evox_git.journal.reader import format_timestamp, format_warnings
from evox_git.pool.fold import GeneState
from evox_git.recall.ranking import QueryKind, find_matches, parse_query
from evox_git.reports.error_groups import ErrorGroup, Mark, group_failures
from evox_git.reports.period import Period
from evox_git.reports.transcript_failures import TranscriptCache
from evox_git.text.derivation import derive_fields

DEFAULT_DAYS = 30


class ErrorStatus(StrEnum):
    UNFIXED = "unfixed"
    OVERCOME = "overcome"
    RECURRING = "recurring"
    COVERED = "covered"
    TRIVIAL = "trivial"
    DONE = "done"
    DISMISSED = "dismissed"


_ACTIONABLE_STATUSES = (ErrorStatus.UNFIXED, ErrorStatus.OVERCOME, ErrorStatus.RECURRING)


class SourceSummary(TypedDict):
    """The number of transcripts that were read, and the unreadable lines and files."""

    transcripts: int
    problems: list[str]
    warnings: list[str]


class DraftFields(TypedDict):
    summary: str
    error: str
    signals: list[str]
    avoid: str
    fix: str


class HarvestedError(TypedDict):
    id: str
    status: ErrorStatus
    summary: str
    count: int
    conversations: int
    hosts: list[str]
    first: str
    last: str
    command: str
    worked: str
    gene: str | None
    draft: DraftFields


def load_error_groups(
    paths: Sequence[str], days: int | None
) -> tuple[list[ErrorGroup], SourceSummary]:
    """Group the failures of the last `days` days in the transcript files and directories `paths`.

    Without `paths`, read the journal and all hosts' transcripts, by default for DEFAULT_DAYS.
    """
    if days is None and not paths:
        days = DEFAULT_DAYS
    since = 0 if days is None else Period(days).start_time
    problems: list[str] = []
    failures = [] if paths else read_journal_failures(since, problems)
    files = _find_transcript_files(paths, since, problems)
    cache = TranscriptCache()
    for file in files:
        try:
            failures += (f for f in cache.read_failures(file, problems) if f.timestamp >= since)
        except InputError as error:
            # An unreadable file is an error only if the user named it.
            if file in paths:
                raise
            problems.append(error.cause)
    cache.save_entries()
    return group_failures(failures), {
        "transcripts": len(files),
        "problems": problems,
        "warnings": format_warnings(problems),
    }


def describe_errors(
    pools: PoolSet, groups: Sequence[ErrorGroup], limit: int, include_all: bool
) -> list[HarvestedError]:
    """Describe the first `limit` of `groups` that need a gene or, with `include_all`, of all.

    An error needs no gene if it is marked or trivial, or if a gene of `pools` matches it and it
    does not keep recurring.
    """
    errors: list[HarvestedError] = []
    for group in groups:
        if len(errors) == limit:
            break
        if include_all or group.mark == Mark.OPEN:
            error = describe_error(pools, group)
            if include_all or error["status"] in _ACTIONABLE_STATUSES:
                errors.append(error)
    return errors


def build_draft(group: ErrorGroup) -> DraftFields:
    """Return a draft gene for `group`.

    The gates reject it until its placeholders are replaced: what worked once may not be the fix.
    """
    failure = group.example_failure
    derived = derive_fields(failure.text)
    avoid = "<fill in: what not to do>"
    if failure.command:
        avoid += f"; this failed: {failure.command}"
    fix = "<fill in: the exact command, setting or code that works>"
    if failure.fix_command:
        fix += f"; this ran before it passed: {failure.fix_command}"
    return {
        "summary": derived.summary,
        "error": failure.text,
        "signals": derived.signals,
        "avoid": avoid,
        "fix": fix,
    }


def _find_transcript_files(paths: Sequence[str], since: float, problems: list[str]) -> list[str]:
    if not paths:
        return transcripts.find_user_transcripts(since, problems)
    files = []
    for path in paths:
        if os.path.isdir(path):
            files += transcripts.find_transcripts(path, since, problems)
        else:
            files.append(path)
    return files


def describe_error(pools: PoolSet, group: ErrorGroup) -> HarvestedError:
    """Describe `group`, with the gene of `pools` that matches it and its status."""
    latest = group.latest_failure
    gene_id = _find_matching_gene(pools, latest.text)
    draft = build_draft(group)
    return {
        "id": group.id,
        "status": _get_status(pools, group, gene_id),
        "summary": draft["summary"],
        "count": len(group.failures),
        "conversations": group.conversation_count,
        "hosts": sorted({failure.host for failure in group.failures} - {""}),
        "first": format_timestamp(group.failures[0].timestamp),
        "last": format_timestamp(latest.timestamp),
        "command": latest.command,
        "worked": group.example_failure.fix_command,
        "gene": gene_id,
        "draft": draft,
    }


def _find_matching_gene(pools: PoolSet, error: str) -> str | None:
    """Return the id of the approved or pending gene that best matches `error`."""
    matches = find_matches(
        [index.db for index in pools.indexes],
        parse_query(error, QueryKind.ERROR),
        lambda gene_id: pools.get_state(gene_id) in (GeneState.APPROVED, GeneState.PENDING),
    )
    return matches[0].id if matches else None


def _get_status(pools: PoolSet, group: ErrorGroup, gene_id: str | None) -> ErrorStatus:
    latest = group.latest_failure
    if group.mark != Mark.OPEN:
        return ErrorStatus(group.mark)
    event = HookEvent(EventKind.RESULT, tool=latest.tool, arguments={"command": latest.command})
    if is_trivial_error(event, latest.text):
        return ErrorStatus.TRIVIAL
    if gene_id is None:
        is_resolved = any(failure.is_resolved for failure in group.failures)
        return ErrorStatus.OVERCOME if is_resolved else ErrorStatus.UNFIXED
    if group.has_recurred and pools.get_state(gene_id) == GeneState.APPROVED:
        return ErrorStatus.RECURRING
    return ErrorStatus.COVERED
