"""The inverted index: for each term, the genes that contain it.

It narrows a pool of any size to a few candidates, which ranking then scores by their full text.
No result depends on the order in which the genes were indexed.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice

from evox_git.text.gene_features import GeneFeatures
from evox_git.text.terms import compute_coverage, get_weight

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection
    from typing import Any

# Takes a gene id, and returns whether a search may return that gene.
type GeneFilter = Callable[[str], bool]

# Increment it whenever `extract_posting_terms` returns different terms, to rebuild all indexes.
FORMAT_VERSION = "8"
# `genes` is a space-separated list of row numbers in the `genes` table, and `size` is its length.
SCHEMA = "CREATE TABLE postings(term TEXT PRIMARY KEY, size INTEGER NOT NULL, genes TEXT NOT NULL);"
# The postings that one search reads, rarest terms first. This bounds its time in any pool.
MAX_POSTINGS_READ = 2500
# For each pool: the genes that a search returns, and those that it passes to the filter.
MAX_CANDIDATES = 10
MAX_SCANNED_GENES = 200
# A query that has less of a variant's key line is compared with the gene's own `error`.
_MIN_VARIANT_COVERAGE = 0.4

_SELECT_SIZES = "SELECT term, size FROM json_each(?) CROSS JOIN postings ON term = value"
# Ties are ordered by id, because a gene's row number depends on when it was indexed.
_SELECT_GENES = f"""
SELECT id, fields FROM genes WHERE n IN (
    SELECT n FROM genes WHERE n IN (SELECT value FROM json_each(?))
    ORDER BY id LIMIT {MAX_SCANNED_GENES}
) ORDER BY id"""


def list_wordings(fields: Mapping[str, Any]) -> list[GeneFeatures]:
    """Return the gene with `fields`, and a copy for each variant, with that `error`."""
    wordings = [GeneFeatures(fields)]
    for variant in fields.get("error_variants", ()):
        # Imported on demand, because most genes have no variant.
        from evox_git.text.derivation import derive_fields, join_advice

        signals = derive_fields(variant, join_advice(fields)).signals
        wordings.append(GeneFeatures({**fields, "error": variant, "signals": signals}))
    return wordings


def extract_posting_terms(fields: Mapping[str, Any]) -> list[str]:
    """Return the terms and bigrams under which the gene with `fields` is indexed."""
    terms: set[str] = set()
    bigrams: set[str] = set()
    for gene in list_wordings(fields):
        terms |= gene.signal_terms | gene.keyword_terms | gene.subject_terms | gene.tool_terms
        bigrams.update(bigram for line in gene.signals + gene.key_lines for bigram in line.bigrams)
    return [*filter(get_weight, terms), *bigrams]


def add_postings(db: Connection, genes: Iterable[tuple[int, list[str]]]) -> None:
    """Index `genes`, each given as its row number and its posting terms."""
    db.executemany(
        "INSERT INTO postings VALUES (?, ?, ?) ON CONFLICT (term) DO UPDATE"
        " SET size = size + excluded.size, genes = genes || ' ' || excluded.genes",
        ((term, len(numbers), " ".join(numbers)) for term, numbers in _group_by_term(genes)),
    )


def remove_postings(db: Connection, genes: Iterable[tuple[int, list[str]]]) -> None:
    """Remove `genes` from the index, each given as its row number and its posting terms."""
    for term, removed_numbers in _group_by_term(genes):
        if numbers := set(_read_row_numbers(db, term)).difference(removed_numbers):
            row = term, len(numbers), " ".join(numbers)
            db.execute("REPLACE INTO postings VALUES (?, ?, ?)", row)
        else:
            db.execute("DELETE FROM postings WHERE term = ?", [term])


def count_genes_by_term(db: Connection, terms: Iterable[str]) -> dict[str, int]:
    """Return the number of genes that contain each of `terms`, omitting terms with none."""
    return dict(db.execute(_SELECT_SIZES, [json.dumps(sorted(terms))]))


def find_candidates(
    databases: Sequence[Connection],
    term_weights: Mapping[str, float],
    gene_filter: GeneFilter,
    min_score_ratio: float = 0.2,
) -> dict[str, GeneFeatures]:
    """Return the genes of each database that have the most and rarest of `term_weights`, by id.

    Each passes `gene_filter` and has at least `min_score_ratio` of its database's best score.
    """
    candidates: dict[str, GeneFeatures] = {}
    for db in databases:
        scores: list[float] = []
        for score, gene_id, fields_json in islice(_rank_genes(db, term_weights), MAX_SCANNED_GENES):
            if len(scores) == MAX_CANDIDATES or (scores and score < scores[0] * min_score_ratio):
                break
            if gene_filter(gene_id):
                scores.append(score)
                candidates[gene_id] = _select_wording(json.loads(fields_json), term_weights)
    return candidates


def find_genes_with_field(db: Connection, name: str) -> dict[str, Any]:
    """Return the fields of the genes in `db`, in any state, that have the field `name`, by id."""
    query = "SELECT id, fields FROM genes WHERE instr(fields, ?) ORDER BY id"
    genes = {gene_id: json.loads(text) for gene_id, text in db.execute(query, [f'"{name}":'])}
    return {gene_id: fields for gene_id, fields in genes.items() if fields.get(name)}


def _select_wording(fields: Mapping[str, Any], query_terms: Mapping[str, float]) -> GeneFeatures:
    """Return the gene with `fields` in the wording whose error is most like the query."""
    if "error_variants" not in fields:
        return GeneFeatures(fields)

    def get_coverage(gene: GeneFeatures) -> float:
        coverages = (
            compute_coverage(line.terms.intersection(query_terms), line.terms)
            for line in gene.key_lines[:1]
        )
        return max([_MIN_VARIANT_COVERAGE, *coverages])

    return max(list_wordings(fields), key=get_coverage)


def _group_by_term(genes: Iterable[tuple[int, list[str]]]) -> list[tuple[str, list[str]]]:
    numbers_by_term = defaultdict(list)
    for row_number, terms in genes:
        number = str(row_number)
        for term in terms:
            numbers_by_term[term].append(number)
    return [(term, numbers_by_term[term]) for term in sorted(numbers_by_term)]


def _rank_genes(
    db: Connection, term_weights: Mapping[str, float]
) -> Iterator[tuple[float, str, str]]:
    """Yield the score, id and JSON fields of each gene, best first."""
    scores = _score_genes(db, term_weights)
    best_first = sorted(scores, key=scores.__getitem__, reverse=True)
    for rank, (score, group) in enumerate(groupby(best_first, scores.__getitem__)):
        tied_numbers = list(group)
        if rank > 0 and len(tied_numbers) > MAX_SCANNED_GENES:
            return
        rows = db.execute(_SELECT_GENES, [f"[{','.join(tied_numbers)}]"]).fetchall()
        for gene_id, fields_json in rows:
            yield score, gene_id, fields_json


def _score_genes(db: Connection, term_weights: Mapping[str, float]) -> dict[str, float]:
    """Return the score of each gene that contains a term, by row number."""
    gene_counts = count_genes_by_term(db, [term for term, weight in term_weights.items() if weight])
    scores: dict[str, float] = defaultdict(float)
    postings_read = 0
    for gene_count, term in sorted((count, term) for term, count in gene_counts.items()):
        postings_read += gene_count
        if postings_read > MAX_POSTINGS_READ:
            break
        term_score = term_weights[term] / gene_count**0.3
        for number in _read_row_numbers(db, term):
            scores[number] += term_score
    return scores


def _read_row_numbers(db: Connection, term: str) -> list[str]:
    numbers: str = db.execute("SELECT genes FROM postings WHERE term = ?", [term]).fetchall()[0][0]
    return numbers.split()
