"""Check for genes that are pending, stale or often negated, or that cannot match any query."""

from collections.abc import Iterator, Sequence

from evox_git.doctor.diagnostics import Diagnostic, create_warning
from evox_git.errors import InputError
from evox_git.index.inventory import map_genes_to_pools
from evox_git.index.pool_set import PoolSet
from evox_git.pool.fold import GeneState
from evox_git.pool.locations import PoolLocation
from evox_git.recall.feedback import FeedbackSummary
from evox_git.recall.lint import lint_gene
from evox_git.recall.maintenance import list_stale_genes
from evox_git.records.verbs import Verb
from evox_git.reports.feedback import list_negated_genes, summarize_by_gene
from evox_git.scope.lock_parsers import read_lock_file
from evox_git.scope.project import Project

# A single negation may be a mistake or a special case.
_MIN_NEGATIONS = 2
_MAX_LISTED_IDS = 5
# Linting one gene costs about as much as one recall.
_MAX_LINTED_GENES = 500


def check_genes(
    locations: Sequence[PoolLocation], warnings: list[str], cwd: str | None = None
) -> Iterator[Diagnostic]:
    """Check the genes at `locations` and the project at `cwd`. Add to `warnings` if not all are."""
    with PoolSet(locations) as pools:
        states = {gene_id: pools.get_state(gene_id) for gene_id in map_genes_to_pools(pools)}
        approved_ids = [gene_id for gene_id in states if states[gene_id] == GeneState.APPROVED]
        pending_ids = [gene_id for gene_id in states if states[gene_id] == GeneState.PENDING]
        if pending_ids:
            message = (
                f"{len(pending_ids):,} gene(s) are not recalled until approved: "
                f"{_format_ids(pending_ids)}."
            )
            yield create_warning("pending-genes", message, "evox review")
        elif not approved_ids:
            yield create_warning("no-genes", "There is no gene to recall.", "evox starter")
        yield from _check_negations(pools, set(approved_ids))
        yield from _check_signals(pools, approved_ids + pending_ids, warnings)
        for gene_id, paths in list_stale_genes(pools, cwd).items():
            message = f"Gene {gene_id[:12]} is stale: this checkout lacks {', '.join(paths)}."
            yield create_warning("stale-gene", message, f"evox show {gene_id[:12]}")
    yield from _check_lock_files(Project(cwd))


def _check_lock_files(project: Project) -> Iterator[Diagnostic]:
    for path in project.packages.paths:
        try:
            read_lock_file(path)
        except InputError as error:
            message = f"A lock file is unreadable, so its versions exclude no gene. {error}"
            yield create_warning("unreadable-lock-file", message, "evox doctor")


def _check_negations(pools: PoolSet, approved_ids: set[str]) -> Iterator[Diagnostic]:
    feedback_by_gene = summarize_by_gene(pools.find_entries(Verb.HIT, Verb.NEGATE))
    for feedback in list_negated_genes(feedback_by_gene.values()):
        gene_id, hits, negations = feedback["id"], feedback["hits"], feedback["negations"]
        if gene_id not in approved_ids:
            continue
        summary = FeedbackSummary(pools.find_entries(Verb.HIT, Verb.NEGATE, subject=gene_id))
        # `needs_review` counts each key once, so it misses repeated negations by one user.
        if summary.needs_review or negations >= max(_MIN_NEGATIONS, hits):
            reason = f"negated {negations} of {negations + hits} times"
            yield create_warning(
                "often-negated",
                f"Gene {gene_id[:12]} was {reason}, and is still recalled.",
                f'evox quarantine {gene_id[:12]} --reason "{reason}"',
            )


def _check_signals(
    pools: PoolSet, gene_ids: list[str], warnings: list[str]
) -> Iterator[Diagnostic]:
    genes = {gene_id: pools.get_gene_fields(gene_id) for gene_id in gene_ids}
    oldest_first = sorted(genes, key=lambda gene_id: (genes[gene_id]["created"], gene_id))
    if len(genes) > _MAX_LINTED_GENES:
        warnings.append(
            f"Only the newest {_MAX_LINTED_GENES} genes were linted; `evox lint` checks all."
        )
    newest_ids = oldest_first[-_MAX_LINTED_GENES:]
    failing_ids = [gene_id for gene_id in newest_ids if lint_gene(genes[gene_id])]
    if failing_ids:
        message = (
            f"{len(failing_ids):,} gene(s) have signals that cannot match: "
            f"{_format_ids(failing_ids)}."
        )
        yield create_warning("never-matching", message, "evox lint")


def _format_ids(gene_ids: Sequence[str]) -> str:
    text = ", ".join(gene_id[:12] for gene_id in sorted(gene_ids)[:_MAX_LISTED_IDS])
    return f"{text} and others" if len(gene_ids) > _MAX_LISTED_IDS else text
