"""Find the records that existed before a key was compromised.

Git history is the evidence, because an attacker can backdate a record's own timestamp.
"""

import re
from datetime import datetime, timedelta

from evox_git.errors import InputError
from evox_git.git.repository import Repository
from evox_git.pool import layout, revocation
from evox_git.pool.locations import PoolLocation
from evox_git.pool.sources import FileSource, GitTreeSource
from evox_git.pool.trust import TrustChain
from evox_git.records import clock
from evox_git.verification.record_files import validate_files

# Only year-first dates are accepted, because every other order is ambiguous.
_DATE_PATTERN = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(.*)", re.DOTALL)
# Commit times have a resolution of one second, and record timestamps of one millisecond.
_END_OF_SECOND = timedelta(milliseconds=999)


def read_claims(trust: TrustChain, source: FileSource) -> list[revocation.PermissionClaim]:
    """Return the claims of the rulings in `trust`, and of the genes and entries in `source`."""
    results = validate_files(trust, source, source.list_files("genes", "ledger"))
    return list(revocation.list_claims(trust, results))


def find_records_before(
    location: PoolLocation, trust: TrustChain, date_or_commit: str
) -> tuple[str, set[str]]:
    """Return `date_or_commit` as a timestamp, and the ids of the records committed by then."""
    repository = location.open_repository()
    if cutoff := _parse_date(date_or_commit):
        commit = _find_last_commit_before(repository, cutoff)
    elif commit := repository.resolve_commit(date_or_commit):
        cutoff = repository.get_commit_time(commit) + _END_OF_SECOND
    else:
        raise InputError(
            f"The --compromised-since value `{date_or_commit[:40]}` is not a date or a commit.",
            "Write a date as 2027-01-31 or 2027-01-31T14:00Z, or give the last trusted commit.",
        )
    record_ids = set()
    if commit:
        record_ids = _list_record_ids(trust, GitTreeSource(repository, commit, location.prefix))
        repository.close()
    return clock.format_timestamp(cutoff), record_ids


def _list_record_ids(trust: TrustChain, source: FileSource) -> set[str]:
    """Return the ids of the genes, ledger files and rulings in `source` that are valid."""
    record_ids = {claim.id for claim in read_claims(trust, source)}
    # The claims include every ruling in `trust`, even those that `source` does not contain.
    ruling_paths = [file.path for file in source.list_files(layout.RULINGS_DIRECTORY)]
    for ruling in trust.rulings:
        if not any(layout.is_named_after(path, ruling.id) for path in ruling_paths):
            record_ids.discard(ruling.id)
    return record_ids


def _parse_date(text: str) -> datetime | None:
    """Parse a date with an optional time. Without a UTC offset, it is in the local time zone."""
    match = _DATE_PATTERN.match(text.strip())
    if not match:
        return None
    year, month, day, time = match.groups()
    try:
        return datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}{time.upper()}").astimezone()
    except ValueError:
        return None


def _find_last_commit_before(repository: Repository, cutoff: datetime) -> str | None:
    if repository.run("rev-parse", "--is-shallow-repository") == "true":
        raise InputError(
            f"{repository.directory} is a shallow clone, and a date requires the full history.",
            "Run `git fetch --unshallow`.",
        )
    branch = repository.find_default_branch() or "HEAD"
    # Start at the oldest commit, so that a backdated commit cannot validate its ancestors.
    output = repository.run("rev-list", "--first-parent", "--reverse", "--timestamp", branch)
    last_commit = None
    for line in output.splitlines():
        commit_time, commit = line.split()
        if int(commit_time) > cutoff.timestamp():
            break
        last_commit = commit
    return last_commit
