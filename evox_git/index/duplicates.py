"""Find the indexed genes that describe the same problem as a new gene."""

import json
from collections.abc import Iterator
from sqlite3 import Connection

from evox_git.index import postings
from evox_git.records.gene_fields import GeneFields
from evox_git.text.gene_features import GeneFeatures


def find_near_duplicates(db: Connection, fields: GeneFields) -> list[str]:
    """Return the ids of the genes in `db`, in any state, that nearly duplicate `fields`."""
    term_weights = dict.fromkeys(postings.extract_posting_terms(fields), 1.0)
    new_gene = GeneFeatures(fields)
    candidates = postings.find_candidates([db], term_weights, gene_filter=lambda _: True)
    return [gene_id for gene_id, gene in candidates.items() if new_gene.is_near_duplicate(gene)]


def find_genes_containing(db: Connection, word: str) -> Iterator[tuple[str, GeneFields]]:
    """Yield the id and the fields of each gene in `db`, in any state, whose fix contains `word`."""
    query = "SELECT id, fields FROM genes WHERE instr(fields, ?)"
    query += " AND instr(json_extract(fields, '$.fix'), ?)"
    for gene_id, encoded_fields in db.execute(query, [word, word]):
        yield gene_id, json.loads(encoded_fields)
