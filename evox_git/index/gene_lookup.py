"""Look up, describe and list the genes of a pool set.

`show` and `list` are bound by start-up time, so this module does not import `typing`.
"""

from collections import Counter

from evox_git.errors import NotFoundError
from evox_git.index.gene_withdrawals import format_withdrawal
from evox_git.index.pool_set import PoolSet, get_scenes
from evox_git.pool import locations
from evox_git.records.verbs import Verb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.index.gene_results import GeneDetails, GeneRow, HistoryEntry

_SEARCHED_FIELDS = ("summary", "error", "avoid", "fix", "context", "tool")


def find_gene_id(pools: PoolSet, prefix: str) -> str:
    """Return the gene id that starts with `prefix`.

    A hook may have injected the gene from the default branch of a trusted checkout, which is not in
    `pools`. If no gene matches, add those branches to `pools` and search again.
    """
    try:
        return pools.resolve_gene_id(prefix)
    except NotFoundError:
        for location in locations.list_active_pools(trusted_only=True):
            pools.get_index(location)
    return pools.resolve_gene_id(prefix)


def find_verified_gene_id(pools: PoolSet, prefix: str) -> str:
    """Return the gene id that starts with `prefix`, after checking the gene's files for edits."""
    gene_id = find_gene_id(pools, prefix)
    for _ in pools.read_consistently():
        pools.get_verified_state(gene_id)
    # This raises NotFoundError if an edit has made the gene invalid.
    return pools.resolve_gene_id(gene_id)


def describe_gene(pools: PoolSet, gene_id: str) -> GeneDetails:
    """Return the fields, state, location and history of `gene_id`."""
    fields = pools.get_gene_fields(gene_id)
    history = _build_history(pools, gene_id)
    verb_counts = Counter(entry["verb"] for entry in history)
    inherited_hit_count = sum(
        len(pools.find_entries(Verb.HIT, subject=key)) for key in fields.get("supersedes", ())
    )
    successor_ids: set[str] = set()
    for index in pools.indexes:
        successor_ids.update(index.list_successors(gene_id))
    return {
        **fields,
        "id": gene_id,
        "state": pools.get_state(gene_id),
        **pools.get_gene_location(gene_id),
        "author": pools.get_author_name(fields["signer"]),
        "shareable": Verb.SHARE in verb_counts,
        "hits": verb_counts[Verb.HIT] + inherited_hit_count,
        "negations": verb_counts[Verb.NEGATE],
        "superseded_by": sorted(successor_ids),
        "withdrawals": describe_withdrawals(pools, gene_id),
        "history": history,
    }


def describe_withdrawals(pools: PoolSet, gene_id: str) -> list[str]:
    """Describe the remembered withdrawals that apply to `gene_id` or to its text."""
    return sorted({format_withdrawal(item, gene_id) for item in pools.find_withdrawals(gene_id)})


def _build_history(pools: PoolSet, gene_id: str) -> list[HistoryEntry]:
    """Return the entries on `gene_id`, oldest first, each with the first pool that contains it."""
    pool_names: dict[str, str] = {}
    for index in pools.indexes:
        for entry in index.find_entries(subject=gene_id):
            pool_names.setdefault(entry.id, index.location.name)
    return [
        {
            **entry.payload,
            "verb": entry.verb,
            "at": entry.timestamp,
            "by": pools.get_author_name(entry.signer),
            "in": pool_names[entry.id],
        }
        for entry in pools.find_entries(subject=gene_id)
    ]


def list_gene_rows(
    pools: PoolSet,
    *,
    root: str | None = None,
    state: str | None = None,
    tool: str | None = None,
    scene: str | None = None,
    search: str | None = None,
) -> list[GeneRow]:
    """List the genes that match `state`, `tool`, `scene` and each word of `search`, oldest first.

    With `root`, list only the genes of the pool in that directory.
    """
    pools.refresh_edited_files()
    indexes = [index for index in pools.indexes if root is None or index.location.root == root]
    for _ in pools.read_consistently():
        gene_ids = {gene_id for index in indexes for gene_id in index.list_gene_ids()}
        if search:
            gene_ids = {gene_id for gene_id in gene_ids if _contains_words(pools, gene_id, search)}
        rows = _build_rows(pools, gene_ids, state, tool, scene)
    return sorted(rows, key=lambda row: (row["created"] or "", row["id"]))


def _contains_words(pools: PoolSet, gene_id: str, search: str) -> bool:
    if not pools.find_containing_pools(gene_id):
        return False
    fields = pools.get_gene_fields(gene_id)
    texts = [str(fields.get(name, "")) for name in _SEARCHED_FIELDS]
    text = "\n".join([*texts, *fields.get("signals", ())]).casefold()
    return all(word in text for word in search.casefold().split())


def _build_rows(
    pools: PoolSet, gene_ids: set[str], state: str | None, tool: str | None, scene: str | None
) -> list[GeneRow]:
    rows: list[GeneRow] = []
    hit_counts = Counter(entry.subject for entry in pools.find_entries(Verb.HIT))
    for gene_id in filter(pools.find_containing_pools, gene_ids):
        fields = pools.get_gene_fields(gene_id)
        if tool and fields.get("tool", "").lower() != tool.lower():
            continue
        if scene and scene.lower() not in get_scenes(fields):
            continue
        gene_state = pools.get_state(gene_id)
        if state and gene_state != state:
            continue
        rows.append(
            {
                "id": gene_id,
                "state": gene_state,
                "summary": fields["summary"],
                "tool": fields.get("tool"),
                "created": fields.get("created"),
                "hits": sum(hit_counts[key] for key in (gene_id, *fields.get("supersedes", ()))),
                **pools.get_gene_location(gene_id),
            }
        )
    return rows
