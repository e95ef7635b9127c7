"""Run the proofs of genes and record the results."""

from collections.abc import Callable, Sequence
from typing import TypedDict

from evox_git.errors import InputError
from evox_git.index.builder import refresh_index
from evox_git.index.gene_lookup import find_verified_gene_id, list_gene_rows
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.pool.fold import GeneState
from evox_git.pool.locations import PoolLocation, resolve_pool
from evox_git.records.verbs import Permission, Verb
from evox_git.store import identity
from evox_git.store.entries import EntryPayload, append_entries
from evox_git.trials import proof_policy
from evox_git.trials.proof_policy import ProvableGene
from evox_git.trials.proofs import ProofReport, prove_gene

DEFAULT_TIMEOUT_SECONDS = 60.0


class ProveResult(TypedDict):
    """The result of `prove`."""

    proofs: list[ProofReport]
    recorded_in: list[str]
    warnings: list[str]


def prove_genes(
    prefixes: Sequence[str] = (),
    *,
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS,
    record: bool = True,
    confirm: Callable[[ProvableGene], bool] | None = None,
    on_progress: Callable[[ProofReport], None] | None = None,
    pool: str | None = None,
    cwd: str | None = None,
) -> ProveResult:
    """Run the proofs of the genes that `prefixes` name, or else of all approved genes.

    Only an approval from a trusted pool or from `pool` lets a proof run unconfirmed. Any other
    proof runs only if its gene is named and `confirm`, which must display it, returns True.
    """
    proof_policy.validate_timeout(timeout_seconds)
    genes = _load_genes(prefixes, pool, cwd)
    warnings: list[str] = []
    if prefixes:
        proof_policy.require_confirmation(genes, confirm)
    else:
        genes, warnings = proof_policy.filter_trusted_genes(genes)
    reports = []
    for gene in genes:
        report = prove_gene(gene.id, gene.fields, timeout_seconds)
        reports.append(report)
        if on_progress:
            on_progress(report)
    pool_names = _record_results(reports, pool, cwd) if record and reports else []
    return {"proofs": reports, "recorded_in": pool_names, "warnings": warnings}


@retry_on_corruption
def _load_genes(prefixes: Sequence[str], pool: str | None, cwd: str | None) -> list[ProvableGene]:
    with PoolSet.open(cwd, pool) as pools:
        if prefixes:
            gene_ids = [find_verified_gene_id(pools, prefix) for prefix in prefixes]
        else:
            root = resolve_pool(pool, cwd).root if pool else None
            rows = list_gene_rows(pools, root=root, state=GeneState.APPROVED)
            gene_ids = [row["id"] for row in rows]
        trusted_roots = proof_policy.list_trusted_roots(pool, cwd)
        trusted_indexes = [index for index in pools.indexes if index.location.root in trusted_roots]
        genes = []
        for gene_id in dict.fromkeys(gene_ids):
            fields = pools.get_gene_fields(gene_id)
            if "proof" in fields:
                decisions = [index.get_decision(gene_id) for index in trusted_indexes]
                problem = proof_policy.find_approval_problem(pools.get_state(gene_id), decisions)
                genes.append(ProvableGene(gene_id, fields, problem))
            elif prefixes:
                raise InputError(f"Gene {gene_id[:12]} has no proof.", "Add one with `evox amend`.")
        return genes


@retry_on_corruption
def _record_results(reports: Sequence[ProofReport], pool: str | None, cwd: str | None) -> list[str]:
    """Append a `prove` entry for each of `reports`. Return the names of the pools written to."""
    with PoolSet.open(cwd, pool) as pools:

        def can_contribute(location: PoolLocation) -> bool:
            trust = refresh_index(pools.get_index(location))
            key = identity.load_or_create_signer().key
            return trust.check_permission(key, Permission.CONTRIBUTE) is None

        result_pool = proof_policy.select_result_pool(pool, cwd, can_contribute)
        payloads = {report["id"]: EntryPayload(result=report["result"]) for report in reports}
        result = append_entries(pools, Verb.PROVE, payloads, result_pool, cwd)
    return sorted({gene["pool"] for gene in result["genes"]})
