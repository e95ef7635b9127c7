"""Set up the `semantic` extra: its model, and a vector for each gene."""

from collections.abc import Callable
from typing import TypedDict

from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.recall.embedding_model import download_model, find_model_directory, require_enabled


class EmbeddingResult(TypedDict):
    model: str | None
    embedded: int


@retry_on_corruption
def prepare_embeddings(
    *,
    pool: str | None = None,
    cwd: str | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> EmbeddingResult:
    """Download the model if necessary, and embed the genes that have no vector.

    `on_progress` receives the completed and total counts for each pool.
    """
    require_enabled()
    # Imported after the check, because it needs the extra's libraries.
    from evox_git.recall.embedding_job import embed_genes

    if not find_model_directory():
        download_model()
    with PoolSet.open(cwd, pool) as pools:
        return {"model": find_model_directory(), "embedded": embed_genes(pools, on_progress)}
