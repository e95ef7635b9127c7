"""Read the SQLite index of one pool, using only the standard library.

An index holds only records that passed validation and the gates. It is stored in the user's cache
and can be deleted at any time. In queries, `+column` stops SQLite from indexing on that column.
"""

import _sqlite3 as sqlite3  # the `sqlite3` package imports `datetime`, which adds 5% to a recall
import json
import os
from collections.abc import Iterator
from contextlib import suppress

from evox_git import home
from evox_git.files import DEFAULT_LOCK_TIMEOUT
from evox_git.index.schema import INDEX_VERSION, Origin
from evox_git.pool import fold
from evox_git.pool.fold import SignedEntry
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.pool.state import PoolState
from evox_git.stat_keys import get_stat_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from evox_git.records.gene_fields import GeneFields

_NON_BLOCKING_TIMEOUT = 0.3


class IndexNotReadyError(Exception):
    """Updating the index would take longer than a hook may wait."""


def get_lock_timeout(blocking: bool) -> float:
    """Return the seconds to wait for a database that another process has locked."""
    return DEFAULT_LOCK_TIMEOUT if blocking else _NON_BLOCKING_TIMEOUT


def has_sqlite_error_code(error: BaseException | None, *codes: str) -> bool:
    """Return whether `error` is an SQLite error whose name starts with one of `codes`."""
    return getattr(error, "sqlite_errorname", "").startswith(codes)


class PoolIndex(PoolState):
    """The index of the pool at `location`.

    If `blocking` is false, an update that would have to wait raises IndexNotReadyError.
    """

    def __init__(self, location: PoolLocation, blocking: bool = True) -> None:
        self.location = location
        self.blocking = blocking
        self.origin = Origin.WORK_TREE if location.has_work_tree else Origin.BRANCH
        path = home.get_cache_path("index", f"{location.kind}-{location.key}-{INDEX_VERSION}.db")
        self.database_path: str | None = path
        try:
            if not os.path.exists(path):
                home.create_home()
                os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
            timeout = get_lock_timeout(blocking)
            self.db = sqlite3.connect(path, timeout=timeout, isolation_level=None)
        except OSError, sqlite3.OperationalError:
            self._connect_in_memory()

    def _connect_in_memory(self) -> None:
        self.database_path = None
        self.db = sqlite3.connect(":memory:", isolation_level=None)

    def switch_to_memory(self) -> None:
        """Replace the database with an empty one in memory, for a cache that is not writable."""
        self.db.close()
        self._connect_in_memory()

    def discard(self) -> None:
        """Close the database and delete its file."""
        self.db.close()
        if self.database_path:
            with suppress(OSError):
                os.remove(self.database_path)

    def query_value(self, query: str, *parameters: object) -> Any:
        """Return the first column of the first row of `query`, or None if it has no rows."""
        rows = self.db.execute(query, parameters).fetchall()
        return rows[0][0] if rows else None

    def query_column(self, query: str, *parameters: object) -> list[Any]:
        """Return the first column of every row of `query`."""
        return [row[0] for row in self.db.execute(query, parameters)]

    def get_metadata(self, key: str) -> Any:
        value = self.query_value("SELECT value FROM metadata WHERE key = ?", key)
        return json.loads(value) if value else None

    @property
    def is_built(self) -> bool:
        return bool(self.query_value("PRAGMA user_version"))

    @property
    def pool_id(self) -> str:
        """The pool's id; empty if it has no valid initial link."""
        return str(self.get_metadata("pool"))

    @property
    def trust_record_ids(self) -> list[str]:
        """The ids of the links and rulings that the records were validated against."""
        return list(self.get_metadata("history")) if self.is_built else []

    @property
    def indexed_commit(self) -> str | None:
        """The commit of the default branch that was indexed last."""
        return self.get_metadata("commit") if self.is_built else None

    @property
    def is_outdated(self) -> bool:
        """Whether a partial clone lacks files of the default branch's latest commit."""
        is_user_clone = self.location.kind in (PoolKind.BRANCH, PoolKind.CHECKOUT)
        return is_user_clone and bool(self.get_metadata("is_outdated"))

    def is_current(self) -> bool:
        """Return whether no watched directory, ref or trust file changed since the last update."""
        if not self.is_built:
            return False
        rows = self.db.execute("SELECT path, stat_key FROM watched_paths").fetchall()
        return all(get_stat_key(path) == stat_key for path, stat_key in rows)

    def is_intact(self, record_id: str | None = None) -> bool:
        """Return whether the files of `record_id`, or all files, are unchanged since validation.

        An edit in place does not change the directory's stat key, so `is_current` misses it.
        """
        query = "SELECT path, version FROM files WHERE +origin = ?"
        if record_id:
            cursor = self.db.execute(f"{query} AND record = ?", (Origin.WORK_TREE, record_id))
        else:
            cursor = self.db.execute(query, (Origin.WORK_TREE,))
        root = self.location.root
        if all(get_stat_key(f"{root}/{path}") == version for path, version in cursor.fetchall()):
            return True
        return not self.get_metadata("is_on_disk")  # a sparse checkout is read from HEAD

    def list_invalid_files(self) -> list[tuple[str, str]]:
        """Return the path and the error message of each file that failed validation."""
        query = "SELECT path, error FROM files WHERE error IS NOT NULL AND +origin = ?"
        record_errors = self.db.execute(query, (self.origin,)).fetchall()
        trust_errors = [(path, message) for path, message in self.get_metadata("trust_errors")]
        return sorted(trust_errors + record_errors)

    def count_files(self, directory: str) -> int:
        query = "SELECT count(*) FROM files WHERE origin = ? AND directory = ?"
        return int(self.query_value(query, self.origin, directory))

    def list_gene_ids(self) -> list[str]:
        """Return the ids of the genes that the pool contains."""
        query = "SELECT id FROM genes JOIN files ON record = id WHERE origin = ?"
        return self.query_column(query, self.origin)

    def find_gene_ids(self, prefix: str = "") -> list[str]:
        """Return the ids that start with `prefix`, including genes only on the default branch."""
        upper_bound = prefix + "g"  # sorts after every hexadecimal digit
        query = "SELECT id FROM genes WHERE id >= ? AND id < ?"
        return self.query_column(query, prefix, upper_bound)

    def get_gene_fields(self, gene_id: str) -> GeneFields | None:
        encoded_fields = self.query_value("SELECT fields FROM genes WHERE id = ?", gene_id)
        return json.loads(encoded_fields) if encoded_fields else None

    def get_record_path(self, gene_id: str) -> str | None:
        query = "SELECT min(path) FROM files WHERE record = ? AND +origin = ?"
        path: str | None = self.query_value(query, gene_id, self.origin)
        return path

    def find_gene_by_digest(self, digest: str) -> str | None:
        gene_ids = self.query_column("SELECT id FROM genes WHERE digest = ?", digest)
        return min(filter(self.get_record_path, gene_ids), default=None)

    def get_text_key(self, gene_id: str) -> str:
        """Return the key by which withdrawals match the text of `gene_id`; empty if unknown."""
        return self.query_value("SELECT text_key FROM genes WHERE id = ?", gene_id) or ""

    def get_text_digest(self, gene_id: str) -> str:
        """Return the digest of all the text of `gene_id`; empty if unknown."""
        return self.query_value("SELECT digest FROM genes WHERE id = ?", gene_id) or ""

    def find_genes_by_text_key(self, text_key: str) -> list[str]:
        return self.query_column("SELECT id FROM genes WHERE text_key = ?", text_key)

    def load_predecessors(self) -> dict[str, list[str]]:
        """Return the `supersedes` field of each gene that has one."""
        rows = self.db.execute("SELECT id, predecessors FROM supersedes")
        return {gene_id: json.loads(encoded_ids) for gene_id, encoded_ids in rows}

    def get_author_key(self, gene_id: str) -> str | None:
        key: str | None = self.query_value("SELECT signer FROM genes WHERE id = ?", gene_id)
        return key

    def get_member_name(self, key: str) -> str | None:
        name: str | None = self.query_value("SELECT name FROM member_names WHERE key = ?", key)
        return name

    def find_entries(
        self, *verbs: str, subject: str | None = None, signer: str | None = None
    ) -> Iterator[SignedEntry]:
        """Yield the valid entries that match, unordered, once for each file that contains them."""
        conditions = ["NOT void"]
        parameters = list(verbs)
        if verbs:
            verb_column = "+verb" if subject else "verb"  # the subject is more selective
            conditions.append(f"{verb_column} IN ({','.join('?' for _ in verbs)})")
        for column, value in (("subject", subject), ("signer", signer)):
            if value:
                conditions.append(f"{column} = ?")
                parameters.append(value)
        return self.query_entries(" AND ".join(conditions), *parameters)

    def query_entries(self, condition: str, *parameters: object) -> Iterator[SignedEntry]:
        """Yield the rows of the table `entries` that satisfy the SQL `condition`."""
        query = "SELECT id, record, signer, verb, subject, at, payload FROM entries WHERE "
        for row in self.db.execute(query + condition, parameters):
            entry_id, record_id, entry_signer, verb, entry_subject, timestamp, payload = row
            payload = json.loads(payload) if payload else {}
            yield SignedEntry(
                entry_id, record_id, entry_signer, verb, entry_subject, timestamp, payload
            )

    def get_latest_timestamp(self, subject: str) -> str | None:
        query = "SELECT max(at) FROM entries WHERE subject = ?"
        timestamp: str | None = self.query_value(query, subject)
        return timestamp

    def get_decision(self, gene_id: str) -> SignedEntry | None:
        """Return the latest approval or quarantine of `gene_id`."""
        return fold.find_latest_entry(self.find_entries(*fold.DECISION_STATES, subject=gene_id))

    def list_successors(self, gene_id: str) -> list[str]:
        return self.query_column("SELECT successor FROM successors WHERE id = ?", gene_id)

    def list_superseded_ids(self, gene_id: str) -> list[str]:
        return self.query_column("SELECT id FROM successors WHERE successor = ?", gene_id)

    def is_withheld(self, gene_id: str) -> bool:
        """Return whether a possible new name of the default branch withdraws `gene_id`."""
        return bool(self.query_value("SELECT 1 FROM withheld WHERE id = ?", gene_id))

    def is_purged(self, record_id: str) -> bool:
        return bool(self.query_value("SELECT 1 FROM purged WHERE id = ?", record_id))
