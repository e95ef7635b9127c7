"""The withdrawal log: every withdrawal that this machine has verified, and what lifted it.

A pool's state is a function of its current files, so a withdrawal disappears with them. The log is
in the data directory, and outlives pools and the cache. Hooks import this module.
"""

import _sqlite3 as sqlite3  # see `index.pool_index`
import os
from collections import namedtuple
from collections.abc import Iterable, Sequence
from contextlib import suppress

from evox_git import home
from evox_git.files import DEFAULT_LOCK_TIMEOUT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

_LOG_FILE = "withdrawals.db"
_CORRUPTION_ERRORS = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS withdrawals(
    id TEXT, kind TEXT, subject TEXT, text_key TEXT, pool_id TEXT, pool_name TEXT,
    is_trusted INTEGER, author_key TEXT, PRIMARY KEY (subject, id, pool_id, is_trusted)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS withdrawals_by_text ON withdrawals(text_key);
CREATE TABLE IF NOT EXISTS lifts(
    id TEXT, subject TEXT, pool_id TEXT, is_trusted INTEGER,
    PRIMARY KEY (id, subject, pool_id, is_trusted)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS shared_genes(
    gene_id TEXT, pool_id TEXT, PRIMARY KEY (gene_id, pool_id)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS aliases(alias TEXT, gene_id TEXT, PRIMARY KEY (alias, gene_id))
WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS revisions(source TEXT PRIMARY KEY, revision TEXT) WITHOUT ROWID;
PRAGMA user_version = 1;
COMMIT;
"""
_FIND_QUERY = """
SELECT * FROM withdrawals AS w
WHERE (
    subject = :subject OR text_key = nullif(:text_key, '')
    OR subject IN (SELECT gene_id FROM aliases WHERE alias IN (:subject, :digest))
    OR (subject IN (SELECT gene_id FROM aliases WHERE alias = :text_key) AND text_key != '')
) AND NOT EXISTS (
    SELECT 1 FROM lifts WHERE id = w.id AND subject IN (w.subject, :subject)
    AND (is_trusted OR (pool_id = w.pool_id AND NOT w.is_trusted))
)
"""


class Withdrawal:
    """The decision `id` of a pool, which withdraws `subject` and any text with `text_key`.

    `is_trusted` is false for a community pool. `author_key` is set if the subject's author signed
    an entry on it for that pool, which proves that it is not a third party's copy.
    """

    # In the order of the table's columns.
    __slots__ = (  # noqa: RUF023
        "id",
        "kind",
        "subject",
        "text_key",
        "pool_id",
        "pool_name",
        "is_trusted",
        "author_key",
    )

    def __init__(
        self,
        id: str,
        kind: str,
        subject: str,
        text_key: str,
        pool_id: str,
        pool_name: str,
        is_trusted: bool,
        author_key: str = "",
    ) -> None:
        self.id = id
        self.kind = kind
        self.subject = subject
        self.text_key = text_key
        self.pool_id = pool_id
        self.pool_name = pool_name
        self.is_trusted = bool(is_trusted)
        self.author_key = author_key

    def to_row(self) -> tuple[str | bool, ...]:
        return tuple(getattr(self, name) for name in self.__slots__)


# A decision on `subject` that names a withdrawal. A community pool lifts only its own withdrawals.
Lift = namedtuple("Lift", "withdrawal_id subject pool_id is_trusted")


class WithdrawalLog:
    """The user's withdrawal log. Use it as a context manager.

    A corrupt file is renamed and replaced. If the file is not writable, a copy in memory is used.
    In both cases `get_revision` then tells callers to add the pools' current withdrawals again.
    """

    def __init__(self, timeout_seconds: float = DEFAULT_LOCK_TIMEOUT) -> None:
        self._path = home.get_data_path(_LOG_FILE)
        self._timeout_seconds = timeout_seconds
        self._connection: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_details: object) -> None:
        self.close()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _connect(self, path: str) -> sqlite3.Connection:
        self._connection = db = sqlite3.connect(
            path, timeout=self._timeout_seconds, isolation_level=None
        )
        if not db.execute("PRAGMA user_version").fetchall()[0][0]:
            db.executescript(_SCHEMA)
        return db

    def _recover(self, error: Exception) -> sqlite3.Connection:
        """Return a usable connection after `error`. Re-raise a timeout."""
        error_name = getattr(error, "sqlite_errorname", "")
        if error_name.startswith("SQLITE_BUSY"):
            raise error
        if error_name.startswith(_CORRUPTION_ERRORS):
            self.close()
            with suppress(OSError, sqlite3.OperationalError):
                os.replace(self._path, f"{self._path}.corrupt")
                return self._connect(self._path)
        copy = sqlite3.connect(":memory:", isolation_level=None)
        if self._connection:
            with suppress(sqlite3.DatabaseError):
                self._connection.backup(copy)
        self.close()
        copy.executescript(_SCHEMA)
        self._connection = copy
        return copy

    def _query(self, query: str, parameters: Sequence[str] | dict[str, str] = ()) -> list[Any]:
        try:
            if not self._connection and not os.path.exists(self._path):
                return []
            db = self._connection or self._connect(self._path)
            return db.execute(query, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            return self._recover(error).execute(query, parameters).fetchall()

    def _write(self, *statements: tuple[str, Sequence[Sequence[object]]]) -> None:
        """Run each statement for each of its rows, in one transaction."""

        def run_statements(db: sqlite3.Connection) -> None:
            db.execute("BEGIN IMMEDIATE")
            with db:
                for statement, rows in statements:
                    db.executemany(statement, rows)

        try:
            home.create_home()
            run_statements(self._connection or self._connect(self._path))
        except (OSError, sqlite3.DatabaseError) as error:
            run_statements(self._recover(error))

    def find(self, subject: str, text_key: str = "", digest: str = "") -> list[Withdrawal]:
        """Return the unlifted withdrawals of `subject`, its `text_key` or its text `digest`."""
        rows = self._query(
            _FIND_QUERY, {"subject": subject, "text_key": text_key, "digest": digest}
        )
        return [Withdrawal(*row) for row in rows]

    def contains(self, withdrawal: Withdrawal) -> bool:
        query = "SELECT 1 FROM withdrawals WHERE subject = ? AND id = ? AND pool_id = ?"
        return bool(self._query(query, (withdrawal.subject, withdrawal.id, withdrawal.pool_id)))

    def add(self, withdrawals: Iterable[Withdrawal], lifts: Iterable[Lift] = ()) -> None:
        """Store `withdrawals` and `lifts`, unless they are stored already."""
        self._write(
            (
                "INSERT OR IGNORE INTO withdrawals VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [withdrawal.to_row() for withdrawal in withdrawals],
            ),
            ("INSERT OR IGNORE INTO lifts VALUES (?, ?, ?, ?)", list(lifts)),
        )

    def lift(self, lifts: Iterable[Lift]) -> None:
        self.add((), lifts)

    def remove_lifts(self, lifts: Iterable[Lift]) -> None:
        """Delete `lifts`, whose decisions are no longer valid in their pools."""
        statement = "DELETE FROM lifts WHERE (id, subject, pool_id, is_trusted) = (?, ?, ?, ?)"
        self._write((statement, list(lifts)))

    def add_aliases(self, aliases: Iterable[tuple[str, str]]) -> None:
        """Store (alias, gene id) pairs. A withdrawal of the gene then also applies to the alias.

        An alias is a text key of the gene, its text digest, or the id of its original.
        """
        self._write(("INSERT OR IGNORE INTO aliases VALUES (?, ?)", list(aliases)))

    def add_shared_genes(self, pool_id: str, gene_ids: Iterable[str]) -> None:
        """Record that the user sent `gene_ids` to the pool `pool_id`, or accepted them from it.

        That pool can then withdraw them, even if it is a community pool.
        """
        rows = [(gene_id, pool_id) for gene_id in gene_ids]
        self._write(("INSERT OR IGNORE INTO shared_genes VALUES (?, ?)", rows))

    def is_shared(self, pool_id: str, gene_id: str) -> bool:
        query = "SELECT 1 FROM shared_genes WHERE gene_id = ? AND pool_id = ?"
        return bool(self._query(query, (gene_id, pool_id)))

    def get_revision(self, source: str) -> str | None:
        """Return the revision of `source` whose withdrawals were added last."""
        rows = self._query("SELECT revision FROM revisions WHERE source = ?", (source,))
        return rows[0][0] if rows else None

    def set_revision(self, source: str, revision: str) -> None:
        self._write(("REPLACE INTO revisions VALUES (?, ?)", [(source, revision)]))
