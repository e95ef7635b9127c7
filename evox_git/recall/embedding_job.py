"""Embed all genes that have no vector, for `evox semantic` or in a background process."""

import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import batched

from evox_git import home
from evox_git.background import run_detached
from evox_git.errors import StorageError
from evox_git.files import DEFAULT_LOCK_TIMEOUT, acquire_lock
from evox_git.index.pool_set import PoolSet
from evox_git.pool.locations import PoolLocation
from evox_git.recall.embedder import Embedder
from evox_git.recall.embedding_model import find_model_directory
from evox_git.recall.vector_cache import VectorCache


def embed_genes(
    pools: PoolSet,
    on_progress: Callable[[int, int], None] | None = None,
    timeout_seconds: float = DEFAULT_LOCK_TIMEOUT,
) -> int:
    """Embed the genes of `pools` that have no vector, and return their number.

    `on_progress` receives the completed and total counts for each pool. Raise StorageError if
    another process is still embedding after `timeout_seconds`.
    """
    embedded_count = 0
    home.create_home()
    with acquire_lock(home.get_cache_path("vectors", "filling.lock"), timeout_seconds):
        vector_cache = VectorCache(Embedder(find_model_directory() or ""))
        for index in pools.indexes:
            total = 0
            for completed, total in vector_cache.embed_missing_genes(index.db):
                if on_progress:
                    on_progress(completed, total)
            embedded_count += total
    return embedded_count


def start_embedding_process(pools: PoolSet) -> None:
    """Run `embed_genes` for `pools` in a background process."""
    arguments: list[str] = []
    for index in pools.indexes:
        arguments += (index.location.name, index.location.kind, index.location.root)
    run_detached(__name__, *arguments)


def main() -> None:
    locations = [PoolLocation(*fields) for fields in batched(sys.argv[1:], 3, strict=True)]
    # Exit at once if another process is already embedding.
    with suppress(StorageError), PoolSet(locations) as pools:
        embed_genes(pools, timeout_seconds=0)


if __name__ == "__main__":
    main()
