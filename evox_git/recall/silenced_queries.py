"""The queries to which the user has found a gene not relevant. They stay on this machine."""

import json

from evox_git import home
from evox_git.files import acquire_lock, write_atomically

_FILE_NAME = "not-relevant.json"
_MAX_QUERIES_PER_GENE = 20
# After a gene id, it forms the key of the hashes of commands and paths.
_TARGETS_SUFFIX = ":targets"


def load_silenced_queries() -> dict[str, list[str]]:
    """Return the masked queries, by gene id. A corrupt file silences nothing."""
    try:
        with open(home.get_data_path(_FILE_NAME), "rb") as file:
            return dict(json.loads(file.read()))
    except OSError, ValueError, TypeError:
        return {}


def add_silenced_query(gene_id: str, text: str) -> None:
    """Stop returning `gene_id` for the query `text`, which must be masked."""
    home.create_home()
    with acquire_lock(home.get_data_path("not-relevant.lock")):
        queries = load_silenced_queries()
        texts = dict.fromkeys([*queries.get(gene_id, ()), text])
        queries[gene_id] = list(texts)[-_MAX_QUERIES_PER_GENE:]
        write_atomically(home.get_data_path(_FILE_NAME), json.dumps(queries).encode(), mode=0o600)


def list_silenced_targets(gene_ids: list[str]) -> list[str]:
    """Return the hashes of the commands and paths that do not trigger `gene_ids`."""
    queries = load_silenced_queries()
    return [target for gene_id in gene_ids for target in queries.get(gene_id + _TARGETS_SUFFIX, ())]


def add_silenced_target(gene_id: str, target: str) -> None:
    """Stop triggering `gene_id` for the command or path whose hash is `target`."""
    add_silenced_query(gene_id + _TARGETS_SUFFIX, target)
