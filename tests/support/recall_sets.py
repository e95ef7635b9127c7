"""The labelled recall sets, and in-memory indexes of their genes."""

import hashlib
import json
import random
import sqlite3
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from evox_git.api.starter import list_pack_files
from evox_git.index import postings
from evox_git.recall.embedding_model import find_model_directory
from evox_git.recall.ranking import find_matches, parse_query, rank_candidates
from evox_git.store.drafts import extract_unsigned_fields, read_draft_files
from evox_git.text.derivation import derive_fields, join_advice
from tests.data.recall.score_recall import read_rows, score_answers
from tests.support import corpus

DATA_DIRECTORY = Path(__file__).parent.parent / "data"
# The sets with their own genes.
GENE_SET_NAMES = ("recall", "recall-toolchains", "recall-servers", "recall-field")
# The sets that have only queries, and the sets whose genes they use.
_GENE_SOURCES = {
    "recall-short": ("recall",),
    "recall-titles": ("recall-toolchains", "recall-servers"),
}
SET_NAMES = (*GENE_SET_NAMES, *_GENE_SOURCES)
# Ordinary prompts, none of which needs a gene.
PROMPT_FILES = {"short": "recall-field/everyday.jsonl", "long": "recall-prompts/prompts.jsonl"}
_SCORE_RANGES = ((0.1, 0.5), (0.5, 0.9), (0.9, 1.0))
_GENERIC_INSTRUCTIONS = (
    "We are preparing the next release of the billing service this week",
    "Follow the conventions in the contributing guide, and keep every change small",
    "The maintainers prefer descriptive names to comments",
    "When you are done, tell me what still needs a decision from the product owner",
    "Leave the marketing pages and the translations alone",
    "The design notes are in the wiki, though parts of them are out of date",
    "Ask before you add a feature that the ticket does not mention",
    "A customer is waiting for this, so a simple solution is better than a clever one",
)


def build_index(genes):
    """Return an in-memory database with the tables that ranking reads, for `genes` by id."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE genes(n INTEGER PRIMARY KEY, id UNIQUE, fields)")
    db.execute(postings.SCHEMA)
    rows = [(n, gene_id, json.dumps(gene)) for n, (gene_id, gene) in enumerate(genes.items())]
    db.executemany("INSERT INTO genes VALUES (?, ?, ?)", rows)
    postings.add_postings(db, enumerate(map(postings.extract_posting_terms, genes.values())))
    return db


def accept_any_gene(_gene_id):
    return True


def search_ids(db, text, kind="error", gene_filter=accept_any_gene):
    """Return the ids of the genes in `db` that match `text`, a query of the given `kind`."""
    return [match.id for match in find_matches([db], parse_query(text, kind), gene_filter)]


class LabelledSet(NamedTuple):
    """Gene fields by id, and queries with their `relevant` and `also_ok` gene ids."""

    genes: dict
    queries: list

    @classmethod
    def load(cls, name):
        """Load the set `name`. Each gene's id is 16 digits of a hash, a hyphen and its key."""
        rows = [
            row
            for source in _GENE_SOURCES.get(name, [name])
            for row in read_rows(DATA_DIRECTORY / source / "genes.jsonl")
        ]
        ids_by_key = {row["key"]: _compute_id(row["key"], row) for row in rows}
        queries = read_rows(DATA_DIRECTORY / name / "queries.jsonl")
        for query in queries:
            for label in ("relevant", "also_ok"):
                query[label] = [ids_by_key[key] for key in query[label]]
        return cls({ids_by_key[row["key"]]: _extract_fields(row) for row in rows}, queries)

    @classmethod
    def load_prompts(cls, length):
        """Load the starter pack, and the ordinary prompts of `length`, a key of PROMPT_FILES."""
        drafts = read_draft_files(list_pack_files())
        genes = [extract_unsigned_fields(draft.content) for _, draft in drafts]
        queries = [
            {"kind": "task", "text": row["text"], "relevant": [], "also_ok": []}
            for row in read_rows(DATA_DIRECTORY / PROMPT_FILES[length])
            if row["kind"] == "prompt"
        ]
        return cls({_compute_id("starter", gene): gene for gene in genes}, queries)

    def with_genes_of(self, name):
        """Return a copy that also has the genes of the set `name`."""
        return self._replace(genes=self.genes | self.load(name).genes)

    def with_unrelated_genes(self, count, seed):
        """Return a copy with `count` more genes, generated from `seed`."""
        unrelated = {_compute_id("unrelated", g): g for g in corpus.generate_genes(count, seed)}
        return self._replace(genes=self.genes | unrelated)

    def with_derived_signals(self):
        """Return a copy in which each gene with an error has the signals derived from it."""
        derived = {
            gene_id: {**gene, "signals": derive_fields(gene["error"], join_advice(gene)).signals}
            for gene_id, gene in self.genes.items()
            if "error" in gene
        }
        return self._replace(genes=self.genes | derived)

    def without_errors(self):
        """Return a copy in which no gene has an `error`."""
        genes = {
            gene_id: {name: value for name, value in gene.items() if name != "error"}
            for gene_id, gene in self.genes.items()
        }
        return self._replace(genes=genes)

    def with_long_prompts(self):
        """Return a copy with each task mixed with instructions and two tasks without an answer."""
        rng = random.Random(1)
        tasks = self.list_queries("task")
        unanswerable_texts = [task["text"] for task in tasks if not task["relevant"]]
        long_tasks = []
        for task in tasks:
            sentences = rng.sample(_GENERIC_INSTRUCTIONS, 4) + rng.sample(unanswerable_texts, 2)
            sentences.append(task["text"])
            rng.shuffle(sentences)
            long_tasks.append({**task, "text": ". ".join(["Here is the plan", *sentences])})
        return self._replace(queries=long_tasks + self.list_queries("error"))

    def list_queries(self, kind):
        return [query for query in self.queries if query["kind"] == kind]

    def rank_queries(self, parse=parse_query):
        """Yield each query with all its matches. `parse` takes a query's text and kind."""
        db = build_index(self.genes)
        for query in self.queries:
            yield query, rank_candidates([db], parse(query["text"], query["kind"]), accept_any_gene)

    def compute_metrics(self, parse=parse_query):
        """Return the metrics of `score_answers` for the five best results of each query."""
        answers = [
            [match.id for match in matches if not match.suppression_reason][:5]
            for _, matches in self.rank_queries(parse)
        ]
        return score_answers(self.queries, answers)


def load_genes_by_key(name="recall"):
    """Return the fields of each gene of the set `name`, by its readable key."""
    rows = read_rows(DATA_DIRECTORY / name / "genes.jsonl")
    return {row["key"]: _extract_fields(row) for row in rows}


def compute_calibration(labelled_sets):
    """Map each score range to the numbers of correct and of all best matches that score in it."""
    correct_counts, total_counts = Counter(), Counter()
    for labelled_set in labelled_sets:
        for query, matches in labelled_set.rank_queries():
            for low, high in _SCORE_RANGES:
                if matches and low < matches[0].score <= high:
                    total_counts[low, high] += 1
                    if matches[0].id in query["relevant"] + query["also_ok"]:
                        correct_counts[low, high] += 1
    return {bounds: (correct_counts[bounds], total_counts[bounds]) for bounds in _SCORE_RANGES}


def create_semantic_parser():
    """Return a replacement for `parse_query` that uses the embedding model as recall does."""
    # Imported on demand, because they need the `semantic` extra.
    from evox_git.recall.embedder import Embedder
    from evox_git.recall.semantic_query import SemanticQuery
    from evox_git.recall.vector_cache import VectorCache

    vector_cache = VectorCache(Embedder(find_model_directory()), max_inline_genes=20_000)

    def parse_semantic_query(text, kind):
        query = parse_query(text, kind)
        return SemanticQuery(text, vector_cache) if kind == "task" and query.is_sentence else query

    return parse_semantic_query


def generate_log(error, line_count=16_500):
    """Return build, test and service output with `error` in the middle: 1 MB by default."""
    rng = random.Random(1)
    templates = (
        "2026-03-02 14:{0:02}:07,{1} INFO {2}: {3} {2} batch {1} done in 0.{0}s",
        "tests/test_{2}.py::test_{3}_error_{1} PASSED                 [ {0}%]",
        "cc -O2 -Wall -c -o src/{2}_{1}.o src/{2}_{1}.c",
    )
    lines = [
        rng.choice(templates).format(n % 60, n, rng.choice(corpus.NOUNS), rng.choice(corpus.VERBS))
        for n in range(line_count)
    ]
    lines.insert(line_count // 2, error)
    return "\n".join(lines)


def _extract_fields(row):
    """Return the fields of the gene in `row`, with derived signals if it has none."""
    fields = {name: value for name, value in row.items() if value and name != "key"}
    if "signals" not in fields:
        fields["signals"] = derive_fields(fields["error"], join_advice(fields)).signals
    return fields


def _compute_id(key, gene):
    return f"{hashlib.sha256(json.dumps(gene).encode()).hexdigest()[:16]}-{key}"
