"""Build the JSON result for a recalled gene."""

from evox_git.index.pool_set import PoolSet
from evox_git.recall.feedback import FeedbackSummary
from evox_git.scope.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.recall.results import RecalledGene


def describe_gene(
    pools: PoolSet,
    project: Project,
    gene_id: str,
    feedback: FeedbackSummary,
    score: float,
    matched: list[str],
) -> RecalledGene:
    """Return the result for `gene_id`, with its scope and staleness as seen from `project`."""
    fields = pools.get_gene_fields(gene_id)
    location = pools.get_gene_location(gene_id)
    gene: RecalledGene = {
        "id": gene_id,
        "summary": fields["summary"],
        "avoid": fields.get("avoid", ""),
        "fix": fields["fix"],
        "score": score,
        "matched": matched,
        "author": pools.get_author_name(fields["signer"]),
        "pool": location["pool"],
        "path": location["path"],
        "proof": feedback.proof_result,
        "needs_review": feedback.needs_review,
    }
    if "applies_to" in fields:
        from evox_git.scope.description import describe_scope

        gene["scope"] = describe_scope(fields, project)
    if missing_paths := project.list_missing_references(fields):
        gene["stale"] = missing_paths
    return gene
