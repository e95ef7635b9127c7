"""Update an index. Recall imports this module only after a watched path has changed.

1. Load the trust chain. If it revokes anything since the last update, empty the index.
2. In each changed directory, find the files that were added, modified or removed.
3. Delete the rows of modified and removed files, and validate the added and modified ones.
4. Recompute the state that depends on several files.
"""

import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from evox_git.errors import InputError
from evox_git.git.repository import Repository
from evox_git.index.pool_index import IndexNotReadyError, PoolIndex, has_sqlite_error_code
from evox_git.index.rows import FileRows, build_rows
from evox_git.index.schema import INDEX_VERSION, Origin
from evox_git.index.snapshot import PoolSnapshot
from evox_git.index.writer import IndexWriter, list_trust_record_ids
from evox_git.parallel import map_parallel
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.pool.sources import (
    DirectoryListing,
    FileInfo,
    GitTreeSource,
    compute_blob_id,
    read_record_bytes,
)
from evox_git.pool.trust import TrustChain
from evox_git.pool.validation import validate_record

# About half a second of work. A hook leaves a larger update to a background process.
MAX_INLINE_UPDATE_FILES = 1_000
_INDEXED_DIRECTORIES = ("genes", "ledger")
_PROGRESS_INTERVAL = 200
_STORAGE_ERRORS = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR")
# Not zero, because pre-commit and the user can run different versions of evox.
_OTHER_VERSION_RETENTION_SECONDS = 7 * 24 * 3600


def refresh_index(
    index: PoolIndex, thorough: bool = False, repository: Repository | None = None
) -> TrustChain:
    """Update `index` and return the pool's trust chain.

    With `thorough`, also detect files that were edited in place. Pass `repository` if the caller
    has the pool's repository open already.
    """
    try:
        return _update_in_transaction(index, thorough, repository)
    except sqlite3.OperationalError as error:
        if not has_sqlite_error_code(error, *_STORAGE_ERRORS):
            raise
    # A read-only or full cache makes the command slower, but must not make it fail.
    index.switch_to_memory()
    return _update_in_transaction(index, thorough, repository)


def _update_in_transaction(
    index: PoolIndex, thorough: bool, repository: Repository | None
) -> TrustChain:
    index.db.execute("PRAGMA synchronous = OFF")
    index.db.execute("PRAGMA cache_size = -64000")  # KiB, allocated on demand
    index.db.execute("BEGIN IMMEDIATE")
    with index.db, PoolSnapshot(index.location, index.indexed_commit, repository) as snapshot:
        return _update_rows(index, snapshot, thorough)


def _update_rows(index: PoolIndex, snapshot: PoolSnapshot, thorough: bool) -> TrustChain:
    trust, trust_errors = snapshot.load_trust()
    writer = IndexWriter(index, trust)
    previous_ids = index.trust_record_ids
    if not _only_grants_rights(trust, set(previous_ids)):
        writer.reset_tables()
        _delete_other_versions(index)
    has_trust_changed = previous_ids != list_trust_record_ids(trust)

    origins = [Origin.WORK_TREE]
    if has_trust_changed or snapshot.commit != index.indexed_commit:
        origins.append(Origin.BRANCH)
    pending_files: dict[Origin, list[FileInfo]] = {origin: [] for origin in origins}
    for origin, files in pending_files.items():
        for listing in _list_changed_directories(index, snapshot, origin, thorough):
            files += writer.update_directory(origin, listing, retry_invalid=has_trust_changed)
            if not index.blocking and len(files) > MAX_INLINE_UPDATE_FILES:
                raise IndexNotReadyError
    writer.delete_orphaned_records()
    for origin, files in pending_files.items():
        if origin == Origin.BRANCH:
            files = [file for file in files if not writer.copy_work_tree_row(file)]
        writer.insert_files(origin, _validate_files(snapshot, origin, trust, files))
    writer.update_derived_state()
    writer.store_metadata(snapshot, trust_errors)
    return trust


def _only_grants_rights(trust: TrustChain, previous_ids: set[str]) -> bool:
    """Return whether each record valid under the trust records `previous_ids` is still valid."""
    if not previous_ids or not previous_ids.issubset(list_trust_record_ids(trust)):
        return False
    if any(r.id not in previous_ids and r.record.verb != "waive" for r in trust.rulings):
        return False
    new_links = [link.record for link in trust.links if link.id not in previous_ids]
    # Under this policy, enrolling an outside author can turn an approval into a self-approval.
    if new_links and (trust.policy.approve, trust.policy.contribute) == ("peer", "anyone"):
        return False
    previous_keys = {
        link.record.add.key for link in trust.links if link.record.add and link.id in previous_ids
    }
    return all(link.add and link.add.key not in previous_keys for link in new_links)


def _delete_other_versions(index: PoolIndex) -> None:
    """Delete the indexes of other evox versions that have not been updated for a week."""
    if not index.database_path:
        return
    for path in Path(index.database_path).parent.glob("*.db"):
        with suppress(OSError):
            is_expired = time.time() - path.stat().st_mtime > _OTHER_VERSION_RETENTION_SECONDS
            if is_expired and not path.name.endswith(f"-{INDEX_VERSION}.db"):
                path.unlink()


def _list_changed_directories(
    index: PoolIndex, snapshot: PoolSnapshot, origin: Origin, thorough: bool
) -> Iterator[DirectoryListing]:
    # A version of None forces the directory to be listed.
    versions: dict[str, str | None] = dict.fromkeys(_INDEXED_DIRECTORIES)
    query = "SELECT path, version FROM directories WHERE origin = ?"
    versions.update(index.db.execute(query, (origin,)))
    if thorough and origin == Origin.WORK_TREE:
        versions = dict.fromkeys(versions)
    else:
        query = "SELECT directory FROM files WHERE error IS NOT NULL AND +origin = ?"
        versions.update(dict.fromkeys(index.query_column(query, origin)))
    source = snapshot.sources.get(origin)
    if not source:
        return (DirectoryListing(directory, "", []) for directory in versions)
    if origin == Origin.BRANCH and isinstance(source, GitTreeSource):
        source.previous_revision = index.indexed_commit
    return source.list_changed_directories(versions)


def _validate_files(
    snapshot: PoolSnapshot, origin: Origin, trust: TrustChain, files: list[FileInfo]
) -> Iterator[FileRows]:
    def validate_file(item: tuple[FileInfo, bytes | InputError]) -> FileRows:
        file, content = item
        blob_id = compute_blob_id(content, snapshot.object_format)
        return build_rows(file, blob_id, validate_record(trust, file.path, content))

    items = ((file, read_record_bytes(snapshot.sources[origin], file)) for file in files)
    total = len(files)
    shows_progress = total > MAX_INLINE_UPDATE_FILES and sys.stderr.isatty()
    for count, rows in enumerate(map_parallel(validate_file, items, total), 1):
        if shows_progress and (count % _PROGRESS_INTERVAL == 0 or count == total):
            message = f"\rIndexing {snapshot.location.name}: {count:,} of {total:,} files"
            print(message, end="\n" if count == total else "", file=sys.stderr, flush=True)
        yield rows


if __name__ == "__main__":  # the background update that `PoolSet` starts
    name, kind, root = sys.argv[1:]
    refresh_index(PoolIndex(PoolLocation(name, PoolKind(kind), root)))
