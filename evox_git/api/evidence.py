"""Show the evidence for a gene in this machine's journal."""

from evox_git.index.gene_lookup import find_verified_gene_id
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.reports.evidence import EvidenceSummary, summarize_evidence


class GeneEvidence(EvidenceSummary):
    id: str
    summary: str
    state: str


@retry_on_corruption
def get_evidence(prefix: str, *, pool: str | None = None, cwd: str | None = None) -> GeneEvidence:
    """Return the evidence level and the events of the gene whose id starts with `prefix`."""
    with PoolSet.open(cwd, pool) as pools:
        gene_id = find_verified_gene_id(pools, prefix)
        fields = pools.get_gene_fields(gene_id)
        return {
            "id": gene_id,
            "summary": fields["summary"],
            "state": pools.get_state(gene_id),
            **summarize_evidence(gene_id, fields),
        }
