"""Select the gene that an experiment injects, and render its text."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Protocol

from evox_git.errors import NotFoundError
from evox_git.records.canonical import compute_digest
from evox_git.trials.experiments.trap import Trap

type ExperimentGene = Mapping[str, object]
"""A gene's `summary`, `avoid` and `fix`, with any other fields that its source provides."""


class GeneSource(StrEnum):
    """The `source` field of a gene in the results."""

    NAMED = "named"
    RECALLED_BY_ERROR = "recalled by the error"
    RECALLED_BY_TASK = "recalled by the task"
    TRAP = "the trap's own"
    DISTILLED = "distilled"


class GeneProvider(Protocol):
    """Access to the user's pools, which this package cannot import."""

    def load_gene(self, prefix: str) -> ExperimentGene:
        """Return the gene whose id starts with `prefix`."""

    def recall_by_error(self, error_text: str) -> ExperimentGene | None:
        """Return the best match for `error_text`, if any."""

    def recall_by_task(self, task: str) -> ExperimentGene | None:
        """Return the best match for `task`, if any."""

    def render_gene(self, gene: ExperimentGene) -> str:
        """Return the text that a hook would inject for `gene`."""


def select_gene(
    provider: GeneProvider, trap_name: str, trap: Trap, gene_prefix: str | None
) -> ExperimentGene:
    """Return the gene that `gene_prefix` names, or else the best available gene for `trap`."""
    if gene_prefix:
        stored_gene = provider.load_gene(gene_prefix)
        names = ("id", "summary", "avoid", "fix", "author", "pool")
        return {name: stored_gene.get(name, "") for name in names} | {"source": GeneSource.NAMED}
    if trap.error and (gene := provider.recall_by_error(trap.error)):
        return {**gene, "source": GeneSource.RECALLED_BY_ERROR}
    # The error identifies the pitfall, whereas the task may match a gene about another pitfall.
    has_specific_gene = bool(trap.error and trap.gene)
    if not has_specific_gene and (gene := provider.recall_by_task(trap.task)):
        return {**gene, "source": GeneSource.RECALLED_BY_TASK}
    if trap.gene:
        fields = trap.gene.model_dump(include={"summary", "avoid", "fix"})
        return {**fields, "source": GeneSource.TRAP}
    raise NotFoundError(
        f"No gene matches the trap {trap_name}.",
        "Name one with --gene, or distill one with --two-round.",
    )


def render_injection(provider: GeneProvider, gene: ExperimentGene) -> str:
    """Render `gene` as a hook would, with default metadata for a gene that is in no pool."""
    defaults = {
        "id": compute_digest({"fix": gene["fix"]}),
        "author": "you",
        "pool": "this experiment",
        "matched": ["the task"],
    }
    return provider.render_gene({**defaults, **gene})
