"""List the genes that a pull added or decided on. The cost depends on the change only."""

from contextlib import closing, suppress
from typing import TypedDict

from evox_git.errors import InputError
from evox_git.files import decode_text
from evox_git.git.repository import Repository
from evox_git.index.pool_index import PoolIndex
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.pool import fold
from evox_git.pool.discovery import find_pool_prefix
from evox_git.pool.file_lookup import extract_id_prefix
from evox_git.pool.fold import GeneState
from evox_git.pool.locations import PULLED_REF, PoolKind, PoolLocation
from evox_git.records import yaml_reader
from evox_git.records.base import validate_fields
from evox_git.records.ledger import LedgerFile

_NEW = "new"
# Withdrawals come first, because a long list is truncated.
_CHANGE_ORDER = (
    GeneState.QUARANTINED,
    GeneState.SUPERSEDED,
    _NEW,
    GeneState.APPROVED,
    GeneState.PENDING,
)


class GeneArrival(TypedDict):
    """A gene that a pull changed. `change` is `new` or else the gene's state in the pool."""

    id: str
    summary: str
    change: str


def find_pulled_commit(location: PoolLocation) -> str | None:
    """Return the last fetched commit of the pool at `location`, or None before the first pull."""
    if not location.exists():
        return None
    with closing(location.open_repository(offline=True)) as repository:
        ref = PULLED_REF if location.kind == PoolKind.PULLED else repository.find_default_branch()
        return repository.resolve_commit(ref) if ref else None


@retry_on_corruption
def list_gene_arrivals(
    location: PoolLocation, previous_commit: str | None, commit: str
) -> list[GeneArrival]:
    """Return the genes of `location` that changed from `previous_commit` to `commit`."""
    if not previous_commit or previous_commit == commit:
        return []
    with closing(location.open_repository()) as repository:
        id_prefixes, decided_ids = _read_added_records(repository, previous_commit, commit)
    with PoolSet([location]) as pools:
        index = pools.get_index(location)
        added_ids = {gene_id for prefix in id_prefixes for gene_id in index.find_gene_ids(prefix)}
        gene_ids = added_ids | decided_ids
        for gene_id in list(filter(pools.find_containing_pools, gene_ids)):
            predecessor_ids = pools.get_gene_fields(gene_id).get("supersedes", ())
            gene_ids.update(filter(index.list_successors, predecessor_ids))
        arrivals: list[GeneArrival] = [
            {
                "id": gene_id,
                "summary": pools.get_gene_fields(gene_id)["summary"],
                "change": _describe_change(index, gene_id, gene_id in added_ids),
            }
            for gene_id in sorted(filter(pools.find_containing_pools, gene_ids))
        ]
    return sorted(arrivals, key=lambda arrival: _CHANGE_ORDER.index(arrival["change"]))


def _read_added_records(
    repository: Repository, previous_commit: str, commit: str
) -> tuple[set[str], set[str]]:
    """Return the id prefixes of the added genes, and the subjects of the added decisions."""
    prefix = find_pool_prefix(repository, commit) or ""
    options = ("-r", "-z", "--name-only", "--diff-filter=A")
    paths = repository.query_list(
        "diff-tree", *options, previous_commit, commit, "--", f"{prefix}genes", f"{prefix}ledger"
    )
    id_prefixes: set[str] = set()
    decided_ids: set[str] = set()
    for path in paths:
        if path.startswith(f"{prefix}genes/"):
            id_prefixes.add(extract_id_prefix(path))
            continue
        with suppress(InputError):  # the pull reports invalid files
            fields = yaml_reader.parse(decode_text(repository.read_object(f"{commit}:{path}")))
            decided_ids.update(
                entry.subject
                for entry in validate_fields(LedgerFile, fields).entries
                if entry.verb in fold.DECISION_STATES
            )
    return id_prefixes - {""}, decided_ids


def _describe_change(index: PoolIndex, gene_id: str, is_added: bool) -> str:
    is_superseded = bool(index.list_successors(gene_id))
    state = fold.compute_gene_state(index.get_decision(gene_id), is_superseded)
    return _NEW if is_added and state == GeneState.APPROVED else state
