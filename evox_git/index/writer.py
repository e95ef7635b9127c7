"""Insert and delete the rows of an index."""

import json
from collections.abc import Collection, Iterable

from evox_git.index import postings
from evox_git.index.pool_index import PoolIndex
from evox_git.index.rows import EntryRow, FileRows, GeneTableRow, get_directory
from evox_git.index.schema import SCHEMA, Origin
from evox_git.index.snapshot import PoolSnapshot, sanitize_path
from evox_git.index.withdrawal_reader import compute_withdrawal_revision
from evox_git.pool import fold
from evox_git.pool.findings import Finding
from evox_git.pool.fold import GeneState
from evox_git.pool.sources import DirectoryListing, FileInfo
from evox_git.pool.trust import TrustChain
from evox_git.pool.validation import check_self_approval
from evox_git.records.verbs import Verb

_POSTINGS_BATCH_SIZE = 10_000


def list_trust_record_ids(trust: TrustChain) -> list[str]:
    """Return the ids of the links and rulings of `trust`."""
    return [record.id for record in (*trust.links, *trust.rulings)]


class IndexWriter:
    """One update of `index`. Use it inside a write transaction."""

    def __init__(self, index: PoolIndex, trust: TrustChain) -> None:
        self._index = index
        self._db = index.db
        self._trust = trust
        self._removed_record_ids: set[str] = set()
        # Genes whose file or ledger entries were added or removed.
        self._changed_gene_ids: set[str] = set()

    def reset_tables(self) -> None:
        """Drop every table and create the schema."""
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        for table in self._index.query_column(query):
            self._db.execute(f'DROP TABLE IF EXISTS "{table}"')
        for statement in SCHEMA.split(";"):  # `executescript` would commit the transaction
            self._db.execute(statement)
        self._db.execute("PRAGMA user_version = 1")

    def update_directory(
        self, origin: Origin, listing: DirectoryListing, retry_invalid: bool
    ) -> list[FileInfo]:
        """Delete the rows of files that differ from `listing`, and return the files to validate.

        With `retry_invalid`, files that failed validation before are returned too.
        """
        directory = sanitize_path(listing.directory)
        key = (origin, directory)
        if listing.version or "/" not in directory:  # a missing top-level directory stays watched
            self._db.execute("REPLACE INTO directories VALUES (?, ?, ?)", (*key, listing.version))
        else:
            self._db.execute("DELETE FROM directories WHERE origin = ? AND path = ?", key)
        pending_files = {sanitize_path(file.path): file for file in listing.files}
        selection = "FROM files WHERE origin = ? AND directory = ?"
        rows = self._db.execute(f"SELECT path, version, record, error {selection}", key).fetchall()
        for path, version, record_id, error in rows:
            is_unchanged = path in pending_files and pending_files[path].version == version
            if is_unchanged and not (error and retry_invalid):
                del pending_files[path]
                continue
            self._db.execute(f"DELETE {selection} AND path = ?", (*key, path))
            if record_id:
                self._removed_record_ids.add(record_id)
        return list(pending_files.values())

    def delete_orphaned_records(self) -> None:
        """Delete the genes and entries that no file contains any more."""
        removed_postings = []
        for record_id in self._removed_record_ids:
            if self._has_file(record_id):
                continue
            query = "SELECT subject FROM entries WHERE record = ?"
            self._changed_gene_ids.update([record_id], self._index.query_column(query, record_id))
            query = "SELECT n, fields FROM genes WHERE id = ?"
            for row_id, fields in self._db.execute(query, (record_id,)):
                removed_postings.append(
                    (row_id, postings.extract_posting_terms(json.loads(fields)))
                )
            self._db.execute("DELETE FROM genes WHERE id = ?", (record_id,))
            self._db.execute("DELETE FROM supersedes WHERE id = ?", (record_id,))
            self._db.execute("DELETE FROM entries WHERE record = ?", (record_id,))
        if removed_postings:
            postings.remove_postings(self._db, removed_postings)

    def _has_file(self, record_id: str) -> bool:
        query = "SELECT 1 FROM files WHERE record = ? LIMIT 1"
        return bool(self._index.query_value(query, record_id))

    def copy_work_tree_row(self, file: FileInfo) -> bool:
        """Index the branch's `file` from an identical work tree file. Return whether one exists."""
        if not file.is_regular or self._index.origin == Origin.BRANCH:
            return False
        directory, path = get_directory(file.path), sanitize_path(file.path)
        cursor = self._db.execute(
            "INSERT INTO files SELECT ?, directory, path, blob, blob, record, error FROM files"
            " WHERE origin = ? AND directory = ? AND path = ? AND blob = ?",
            (Origin.BRANCH, Origin.WORK_TREE, directory, path, file.version),
        )
        return cursor.rowcount > 0

    def insert_files(self, origin: Origin, files: Iterable[FileRows]) -> None:
        """Insert `files`. A record that another file contains too is stored once."""
        new_postings = []
        for file, gene, entries in files:
            if file.record_id and not self._has_file(file.record_id):
                if gene:
                    new_postings.append((self._insert_gene(gene), gene.terms))
                else:
                    self._insert_entries(entries)
            self._db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", (origin, *file))
            if len(new_postings) == _POSTINGS_BATCH_SIZE:
                postings.add_postings(self._db, new_postings)
                new_postings = []
        if new_postings:
            postings.add_postings(self._db, new_postings)

    def _insert_gene(self, gene: GeneTableRow) -> int:
        values = (gene.id, gene.signer, gene.digest, gene.text_key, gene.fields)
        statement = "INSERT INTO genes VALUES (NULL, ?, ?, ?, ?, ?)"
        row_id = self._db.execute(statement, values).lastrowid
        assert row_id is not None
        if gene.predecessors:
            self._db.execute("INSERT INTO supersedes VALUES (?, ?)", (gene.id, gene.predecessors))
        self._changed_gene_ids.add(gene.id)
        return row_id

    def _insert_entries(self, entries: list[EntryRow]) -> None:
        self._db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, 0)", entries)
        self._changed_gene_ids.update(entry.subject for entry in entries)

    def update_derived_state(self) -> None:
        """Recompute what depends on several files: void approvals and successors."""
        if not self._changed_gene_ids:
            return
        if self._trust.policy.approve == "peer":
            for gene_id in self._changed_gene_ids:
                self._void_self_approvals(gene_id)
        successors = fold.map_successors(self._index.load_predecessors(), self._is_approved)
        pairs = [
            (gene_id, successor) for gene_id in successors for successor in successors[gene_id]
        ]
        self._replace_rows("successors", pairs)

    def _is_approved(self, gene_id: str) -> bool:
        decision = self._index.get_decision(gene_id)
        return fold.compute_gene_state(decision, superseded=False) == GeneState.APPROVED

    def _void_self_approvals(self, gene_id: str) -> None:
        self._db.execute("UPDATE entries SET void = 0 WHERE subject = ? AND void", (gene_id,))
        author_key = self._index.get_author_key(gene_id) or ""
        for entry in list(self._index.find_entries(Verb.APPROVE, subject=gene_id)):
            if check_self_approval(self._trust, entry, author_key):
                query = "UPDATE entries SET void = 1 WHERE subject = ? AND id = ? AND record = ?"
                self._db.execute(query, (gene_id, entry.id, entry.record_id))

    def store_metadata(self, snapshot: PoolSnapshot, trust_errors: list[Finding]) -> None:
        """Store the trust chain's state and the paths whose change makes the index stale."""
        if snapshot.is_on_disk:
            # Invalid files are watched too, so that repairing one in place is detected.
            for query in (
                "SELECT path, version FROM directories WHERE +origin = ?",
                "SELECT path, version FROM files WHERE error IS NOT NULL AND +origin = ?",
            ):
                for path, stat_key in self._db.execute(query, (Origin.WORK_TREE,)):
                    snapshot.watch_path(path, stat_key)
        self._replace_rows("purged", [(record_id,) for record_id in self._trust.purged_ids])
        withheld_ids = snapshot.list_withheld_ids(self._trust)
        self._replace_rows("withheld", [(gene_id,) for gene_id in withheld_ids])
        metadata = {
            "compromised_keys": sorted(self._trust.compromised_keys),
            "withdrawal_revision": compute_withdrawal_revision(self._index, self._trust),
            "pool": self._trust.pool_id,
            "history": list_trust_record_ids(self._trust),
            "commit": snapshot.commit,
            "prefix": snapshot.prefix,
            "is_outdated": snapshot.is_outdated,
            "is_on_disk": snapshot.is_on_disk,
            "trust_errors": [(sanitize_path(error.path), error.message) for error in trust_errors],
        }
        self._replace_rows(
            "metadata", [(key, json.dumps(value)) for key, value in metadata.items()]
        )
        self._replace_rows("watched_paths", snapshot.watched_paths.items())
        self._replace_rows("member_names", self._trust.member_names.items())

    def _replace_rows(self, table: str, rows: Collection[tuple[str, ...]]) -> None:
        self._db.execute(f"DELETE FROM {table}")
        if rows:
            placeholders = ",".join("?" for _ in next(iter(rows)))
            self._db.executemany(f"INSERT INTO {table} VALUES ({placeholders})", rows)
