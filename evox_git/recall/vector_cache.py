"""An append-only file of gene vectors. A gene id is a content hash, so no entry becomes stale."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from sqlite3 import Connection

import numpy as np

from evox_git import home
from evox_git.errors import StorageError
from evox_git.files import acquire_lock
from evox_git.index.postings import FORMAT_VERSION, MAX_SCANNED_GENES
from evox_git.recall.embedder import DIMENSIONS, Embedder, Vector
from evox_git.text.gene_features import GeneFeatures

BATCH_SIZE = 300
# A row's key is the first 16 hexadecimal digits of the gene id.
_ROW_TYPE = np.dtype([("key", "<u8"), ("vector", "i1", DIMENSIONS)])


class VectorCache:
    """The vectors that `embedder` has computed.

    A search embeds up to `max_inline_genes` new genes. With more, it clears `is_complete`, and
    `embed_missing_genes` must embed them.
    """

    def __init__(self, embedder: Embedder, max_inline_genes: int = BATCH_SIZE) -> None:
        self.embedder = embedder
        self.is_complete = True
        self._max_inline_genes = max_inline_genes
        self._path = home.get_cache_path("vectors", f"{embedder.model_key}-{FORMAT_VERSION}.bin")
        try:
            row_count = os.path.getsize(self._path) // _ROW_TYPE.itemsize
            self._rows = np.fromfile(self._path, _ROW_TYPE, row_count)
        except OSError:
            self._rows = np.empty(0, _ROW_TYPE)

    def get_vector(self, gene_id: str, gene: GeneFeatures) -> Vector:
        """Return the cached vector for `gene_id`, or embed `gene` if there is none."""
        (indexes,) = np.nonzero(self._rows["key"] == np.uint64(int(gene_id[:16], 16)))
        return self._rows["vector"][indexes[0]] if len(indexes) else self.embedder.embed_gene(gene)

    def find_nearest_genes(self, db: Connection, vector: Vector) -> Iterator[tuple[str, str]]:
        """Yield the id and JSON fields of the genes in `db`, most similar to `vector` first."""
        pool_keys = _read_keys(db)
        missing_keys = pool_keys[~np.isin(pool_keys, self._rows["key"])]
        if len(missing_keys) > self._max_inline_genes:
            self.is_complete = False
        elif len(missing_keys):
            self._embed_genes(db, missing_keys)
        is_in_pool = np.isin(self._rows["key"], pool_keys)
        keys = self._rows["key"][is_in_pool]
        similarities = np.einsum("ij,j", self._rows["vector"], vector, dtype=np.int32)[is_in_pool]
        for index in np.lexsort((keys, -similarities))[:MAX_SCANNED_GENES]:
            yield from _read_genes(db, keys[index])

    def embed_missing_genes(self, db: Connection) -> Iterator[tuple[int, int]]:
        """Embed the genes in `db` that have no vector, yielding the completed and total counts."""
        missing_keys = np.setdiff1d(_read_keys(db), self._rows["key"])
        for start in range(0, len(missing_keys), BATCH_SIZE):
            batch = missing_keys[start : start + BATCH_SIZE]
            self._embed_genes(db, batch)
            yield start + len(batch), len(missing_keys)

    def _embed_genes(self, db: Connection, keys: np.ndarray) -> None:
        rows = [
            (key, self.embedder.embed_gene(GeneFeatures(json.loads(fields_json))))
            for key in keys
            for _, fields_json in _read_genes(db, key)[:1]
        ]
        new_rows = np.array(rows, _ROW_TYPE)
        self._rows = np.concatenate([self._rows, new_rows], dtype=_ROW_TYPE)
        # If the cache is not writable, the next query embeds these genes again.
        with (
            suppress(OSError, StorageError),
            acquire_lock(f"{self._path}.lock"),
            open(self._path, "ab") as file,
        ):
            # Remove a partial row left by an interrupted write.
            file.truncate(file.tell() - file.tell() % _ROW_TYPE.itemsize)
            file.write(new_rows.tobytes())


def _read_keys(db: Connection) -> np.ndarray:
    query = "SELECT coalesce(group_concat(substr(id, 1, 16), ''), '') FROM genes"
    (hex_digits,) = db.execute(query).fetchall()[0]
    return np.frombuffer(bytes.fromhex(hex_digits), ">u8").astype(np.uint64)


def _read_genes(db: Connection, key: int) -> list[tuple[str, str]]:
    """Return the id and JSON fields of each gene whose id starts with `key`."""
    query = "SELECT id, fields FROM genes WHERE id >= ?1 AND id < ?1 || 'g' ORDER BY id"
    return db.execute(query, [f"{key:016x}"]).fetchall()
