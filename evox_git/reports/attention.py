"""List the genes and lessons that wait for a person's action."""

from collections.abc import Sequence
from enum import StrEnum
from typing import TypedDict

from evox_git.index.inventory import map_genes_to_pools
from evox_git.index.pool_set import PoolSet
from evox_git.pool.fold import GeneState
from evox_git.pool.locations import PoolTier
from evox_git.recall.maintenance import list_duplicate_genes, list_stale_genes
from evox_git.reports.feedback import GeneFeedback
from evox_git.skills.catalog.listing import list_candidates
from evox_git.skills.catalog.skill_catalog import SkillCatalog

_MAX_ITEMS = 10


class AttentionKind(StrEnum):
    PENDING = "pending"
    STALE = "stale"
    DUPLICATE = "duplicate"
    NEGATED = "negated"
    LESSON = "lesson"


class AttentionItem(TypedDict):
    """A gene or, for a lesson, a candidate."""

    id: str
    summary: str
    detail: str


class AttentionList(TypedDict):
    """The first `items` of `count`, and the `command` to start with."""

    kind: AttentionKind
    count: int
    items: list[AttentionItem]
    command: str


def list_attention(
    pools: PoolSet, negated_genes: Sequence[GeneFeedback], cwd: str | None
) -> list[AttentionList]:
    """Return the non-empty lists for `pools`. Staleness is judged in the checkout at `cwd`."""
    indexes_by_gene = map_genes_to_pools(pools)
    # Every gene of a community pool is pending, and none waits for the user.
    pending_details = {
        gene_id: f"in pool {index.location.name}"
        for gene_id, index in indexes_by_gene.items()
        if index.location.tier != PoolTier.COMMUNITY
        and pools.get_state(gene_id) == GeneState.PENDING
    }
    negated_details = {
        row["id"]: f"negated {row['negations']:,} of {row['negations'] + row['hits']:,} times"
        for row in negated_genes
        if row["id"] in indexes_by_gene and pools.get_state(row["id"]) == GeneState.APPROVED
    }
    stale_details = {
        gene_id: f"missing: {', '.join(paths)}"
        for gene_id, paths in list_stale_genes(pools, cwd).items()
    }
    duplicate_details = {
        second_id: f"like {first_id[:12]}" for first_id, second_id in list_duplicate_genes(pools)
    }
    show_command = f"evox show {next(iter(negated_details), '')[:12]}"
    lists = [
        _build_gene_list(pools, AttentionKind.PENDING, pending_details, "evox review"),
        _build_gene_list(pools, AttentionKind.STALE, stale_details, "evox lint"),
        _build_gene_list(pools, AttentionKind.DUPLICATE, duplicate_details, "evox lint"),
        _build_gene_list(pools, AttentionKind.NEGATED, negated_details, show_command),
        _build_lesson_list(pools),
    ]
    return [attention_list for attention_list in lists if attention_list["count"]]


def _build_gene_list(
    pools: PoolSet, kind: AttentionKind, details_by_id: dict[str, str], command: str
) -> AttentionList:
    items: list[AttentionItem] = [
        {"id": gene_id, "summary": pools.get_gene_fields(gene_id)["summary"], "detail": detail}
        for gene_id, detail in list(details_by_id.items())[:_MAX_ITEMS]
    ]
    return {"kind": kind, "count": len(details_by_id), "items": items, "command": command}


def _build_lesson_list(pools: PoolSet) -> AttentionList:
    catalog = SkillCatalog(
        pools, [index.location for index in pools.indexes], frontmatter_only=True
    )
    try:
        candidates = list_candidates(catalog, name=None, include_closed=False)["candidates"]
    finally:
        catalog.close_pools()
    items: list[AttentionItem] = [
        {
            "id": row["id"],
            "summary": row["title"] or row["kind"],
            "detail": f"{row['skill']}: {row['state']}",
        }
        for row in candidates[:_MAX_ITEMS]
    ]
    command = "evox skill candidates"
    return {
        "kind": AttentionKind.LESSON,
        "count": len(candidates),
        "items": items,
        "command": command,
    }
