"""The queries that a `Change` makes on its pool."""

from evox_git.pool.fold import SignedEntry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.records.gene_fields import GeneFields


class PoolState:
    """The state of an empty pool. `PoolIndex` overrides these methods for an existing pool."""

    def get_latest_timestamp(self, subject: str) -> str | None:
        """Return the timestamp of the latest entry on `subject`."""
        return None

    def get_author_key(self, gene_id: str) -> str | None:
        """Return the key that signed the gene `gene_id`."""
        return None

    def get_record_path(self, gene_id: str) -> str | None:
        """Return the path of the gene `gene_id`, or None if the pool does not contain it."""
        return None

    def find_gene_by_digest(self, digest: str) -> str | None:
        """Return the id of a gene whose text digest is `digest`."""
        return None

    def get_gene_fields(self, gene_id: str) -> GeneFields | None:
        """Return the fields of the gene `gene_id`."""
        return None

    def get_decision(self, gene_id: str) -> SignedEntry | None:
        """Return the latest approval or quarantine of `gene_id`."""
        return None

    def list_superseded_ids(self, gene_id: str) -> list[str]:
        """Return the genes that `gene_id` supersedes, even transitively, if it is approved."""
        return []

    def count_files(self, directory: str) -> int:
        """Return the number of files directly in `directory`."""
        return 0
