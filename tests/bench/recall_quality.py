"""The accuracy of recall in small and large pools, compared with simpler ranking methods."""

import os
import re
import sqlite3
from operator import itemgetter
from unittest import mock

from evox_git.recall.embedding_model import find_model_directory
from evox_git.text.terms import split_words
from evox_git.text.vocabulary import STOP_WORDS
from tests.bench.harness import Measurement
from tests.data.recall.score_recall import score_answers
from tests.support.recall_sets import (
    SET_NAMES,
    LabelledSet,
    compute_calibration,
    create_semantic_parser,
)

# The maximum fractions of wrong answers and of answers with junk, on the main set.
LIMITS = {"error": (0.10, 0.04), "task": (0.28, 0.05)}
SEMANTIC_LIMITS = {"error": (0.10, 0.04), "task": (0.20, 0.05)}
UNRELATED_GENE_COUNT = 10_000


def run_benchmark(context):
    with mock.patch.dict(
        os.environ, EVOX_SEMANTIC="", EVOX_HOME=str(context.directory / "vectors")
    ):
        semantic_parser = create_semantic_parser() if find_model_directory() else None
        for name in SET_NAMES:
            yield from measure_set(name, semantic_parser)
    calibration = compute_calibration(map(LabelledSet.load, SET_NAMES))
    for (low, high), (correct_count, total_count) in calibration.items():
        label = f"correct first results scoring {low} to {high}"
        yield Measurement(label, correct_count, f"of {total_count}")


def measure_set(name, semantic_parser):
    labelled_set = LabelledSet.load(name)
    has_limits = name == SET_NAMES[0]
    metrics = labelled_set.compute_metrics()
    yield from convert_metrics(name, metrics, LIMITS if has_limits else None)
    if semantic_parser:
        yield from convert_metrics(
            f"{name}, semantic",
            labelled_set.compute_metrics(semantic_parser),
            SEMANTIC_LIMITS if has_limits else None,
        )

    large_metrics = labelled_set.with_unrelated_genes(
        UNRELATED_GENE_COUNT, seed=1
    ).compute_metrics()
    variants = {
        "derived signals": labelled_set.with_derived_signals().compute_metrics(),
        "genes without errors": labelled_set.without_errors().compute_metrics(),
        "long prompts": labelled_set.with_long_prompts().compute_metrics(),
        "pi-evox-lab's formula": score_predecessor(labelled_set),
        "BM25 at its best threshold": score_bm25(labelled_set),
        f"{UNRELATED_GENE_COUNT:,} unrelated genes added": large_metrics,
    }
    for label, variant_metrics in variants.items():
        yield from convert_metrics(f"{name}, {label}", variant_metrics)
    change = max(abs(large_metrics[key] - metrics[key]) for key in metrics if "found" not in key)
    limit = 0.03 if has_limits else None
    yield Measurement(f"{name}: largest change from unrelated genes", change, "", limit)


def convert_metrics(label, metrics, limits=None):
    """Yield the fractions of wrong answers and of junk in `metrics` as measurements."""
    for kind in ("error", "task"):
        max_wrong, max_junk = limits[kind] if limits else (None, None)
        wrong = round(1 - metrics[f"{kind}_right"], 3)
        yield Measurement(f"{label}: {kind}s not right", wrong, "", max_wrong)
        yield Measurement(f"{label}: {kind}s with junk", metrics[f"{kind}_junk"], "", max_junk)


def extract_predecessor_tokens(text):
    words = set(re.findall(r"[a-z0-9_./-]{3,}", text.lower())).difference(STOP_WORDS)
    return words.union(re.findall(r"(?=([\u4e00-\u9fa5]{2}))", text))


def score_predecessor(labelled_set):
    """Return the metrics of pi-evox-lab's formula, without its error families and Chinese aliases.

    A gene needs 2 points: 3 for each signal that is a token of the query, and 1 for each token
    that its advice shares with the query. The stop words are those of evox-git.
    """
    advice_tokens = {
        gene_id: extract_predecessor_tokens(f"{gene['avoid']} {gene['fix']}"[:600])
        for gene_id, gene in labelled_set.genes.items()
    }
    answers = []
    for query in labelled_set.queries:
        max_length = 200 if query["kind"] == "error" else 500
        tokens = extract_predecessor_tokens(query["text"][:max_length])
        points = {
            gene_id: 3 * sum(signal.lower() in tokens for signal in gene["signals"])
            + len(tokens & advice_tokens[gene_id])
            for gene_id, gene in labelled_set.genes.items()
        }
        best_ids = sorted(points, key=points.get, reverse=True)[:5]
        answers.append([gene_id for gene_id in best_ids if points[gene_id] >= 2])
    return score_answers(labelled_set.queries, answers)


def score_bm25(labelled_set):
    """Return the metrics of the first result of SQLite's BM25, at each kind's best threshold."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE genes USING fts5(id UNINDEXED, text, tokenize=porter)")
    for gene_id, gene in labelled_set.genes.items():
        text = " ".join(part if isinstance(part, str) else " ".join(part) for part in gene.values())
        db.execute("INSERT INTO genes VALUES (?, ?)", [gene_id, " ".join(split_words(text))])

    select_best = "SELECT -rank, id FROM genes WHERE text MATCH ? ORDER BY rank LIMIT 1"
    best_results = []
    for query in labelled_set.queries:
        # "_" keeps the expression valid for a query without words.
        expression = " OR ".join(f'"{word}"' for word in {*split_words(query["text"]), "_"})
        best_results.append(db.execute(select_best, [expression]).fetchone() or (0, None))

    metrics_by_threshold = []
    for threshold, _ in best_results:
        answers = [[gene_id] if score > threshold else [] for score, gene_id in best_results]
        metrics_by_threshold.append(score_answers(labelled_set.queries, answers))
    best_metrics = {}
    for kind in ("error", "task"):
        metrics = max(metrics_by_threshold, key=itemgetter(f"{kind}_right"))
        best_metrics |= {key: value for key, value in metrics.items() if key.startswith(kind)}
    return best_metrics
