"""Search a CI job's log, which can contain many independent errors."""

from evox_git.recall.results import RecalledGene
from evox_git.recall.search import search_genes
from evox_git.text.error_text import is_error_output
from evox_git.text.output import extract_excerpt


def search_log(log: str, cwd: str) -> list[RecalledGene]:
    """Return the trusted pools' genes for `log` as a whole, then those for each error line.

    One search returns only the few best genes, so it would miss the other errors.
    """
    error_lines = filter(is_error_output, extract_excerpt(log))
    genes: dict[str, RecalledGene] = {}
    for error in dict.fromkeys([log, *error_lines]):
        for gene in search_genes(error=error, cwd=cwd, trusted_only=True)["results"]:
            genes.setdefault(gene["id"], gene)
    return list(genes.values())
