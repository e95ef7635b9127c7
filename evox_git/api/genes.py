"""Show and list genes. These commands are bound by start-up time, so `typing` is not imported."""

from evox_git.index.gene_lookup import describe_gene, find_verified_gene_id, list_gene_rows
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.pool import locations
from evox_git.recall.feedback import FEEDBACK_VERBS, FeedbackSummary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.index.gene_results import ListGenesResult, ShowResult


@retry_on_corruption
def show(prefix: str, *, pool: str | None = None, cwd: str | None = None) -> ShowResult:
    """Return the fields, state and history of the gene whose id starts with `prefix`."""
    with PoolSet.open(cwd, pool) as pools:
        gene_id = find_verified_gene_id(pools, prefix)
        feedback = FeedbackSummary(pools.find_entries(*FEEDBACK_VERBS, subject=gene_id))
        return {**describe_gene(pools, gene_id), "needs_review": feedback.needs_review}


@retry_on_corruption
def list_genes(
    *,
    state: str | None = None,
    tool: str | None = None,
    scene: str | None = None,
    search: str | None = None,
    pool: str | None = None,
    cwd: str | None = None,
) -> ListGenesResult:
    """List the genes of `pool`, or of all pools in use, that match `state`, `tool` and `scene`.

    Each word of `search` must occur in a gene's text, in any letter case.
    """
    root = locations.resolve_pool(pool, cwd).root if pool else None
    with PoolSet.open(cwd, pool) as pools:
        rows = list_gene_rows(pools, root=root, state=state, tool=tool, scene=scene, search=search)
        return {"genes": rows, "warnings": pools.list_warnings()}
