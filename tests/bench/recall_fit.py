"""Fit the ranking weights to the labelled sets: python -m tests.bench.recall_fit [--held-out]

This rewrites evox_git/recall/weights.py, and needs the `semantic` extra and its model. The weights
maximize the likelihood of the labels, where a query's candidates compete with each other and with
the empty answer. The sign of each feature's weight is fixed in advance.
With --held-out it writes nothing, and scores each set with weights fitted to the other sets.
"""

import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

from evox_git.recall import weights
from evox_git.recall.ranking import parse_query
from tests.support.recall_sets import (
    PROMPT_FILES,
    SET_NAMES,
    LabelledSet,
    accept_any_gene,
    build_index,
    create_semantic_parser,
)

# The ordinary prompts are negative examples.
TRAINING_NAMES = (*SET_NAMES, *PROMPT_FILES)
# How often the examples of a set count, if not once. Most real prompts need no gene.
SET_COUNTS = {
    "error": {"recall": 3, "recall-servers": 2, "recall-field": 4},
    "task": {"recall": 3, "long": 4, "short": 2},
}
# The base log-odds of each match type, which may have either sign.
INTERCEPTS = {"message", "sibling", "signals", "description", "task", "report.task"}
NEGATIVE_PREFIXES = ("other_", "missing_", "unexplained_", "no_", "asks_", "passages")
# The sets contain too few cases to estimate these penalties, so each has a minimum size.
UPPER_BOUNDS = {
    "missing_signals": -1.0,
    "other_code": -1.5,
    "other_ecosystem": -1.5,
    "other_name": -1.0,
    "other_operation": -5.0,
}
# A user who gives all of a gene's keywords expects that gene, whatever the labels suggest.
# So does one whose gene has no error, and whose output has its error class and a rare word of it.
LOWER_BOUNDS = {"keywords": 1.0, "class_with_word": 2.25}
L2_PENALTIES = {"error": 0.3, "task": 0.2}
INTERCEPT_L2_PENALTY = 0.001
# The fraction of labels that cannot be predicted from the text, and must not distort the weights.
LABEL_NOISE = 0.02
# A gene's odds are the maximum over its evidence. The p-norm is a differentiable approximation.
NORM_ORDER = 3
ITERATIONS = 60


class Example(NamedTuple):
    """One piece of evidence for one candidate gene of one query."""

    gene_id: str
    is_relevant: bool
    features: dict


def collect_examples(labelled_sets, kind, parse):
    """Yield the list of examples of each query of the given `kind`."""
    for labelled_set in labelled_sets:
        db = build_index(labelled_set.genes)
        for row in labelled_set.list_queries(kind):
            query = parse(row["text"], kind)
            # The semantic weights apply only to sentences.
            if parse is parse_query or query.is_sentence:
                candidates = query.find_candidates([db], accept_any_gene)
                yield [
                    Example(gene_id, gene_id in row["relevant"], evidence.features)
                    for gene_id, evidence in query.collect_evidence(candidates)
                    if gene_id not in row["also_ok"]
                ]


def get_bounds(name):
    """Return the lower and upper bounds of the weight `name`."""
    feature = name.rpartition(".")[2]
    if name in INTERCEPTS:
        return -np.inf, np.inf
    if feature.startswith(NEGATIVE_PREFIXES):
        return -np.inf, UPPER_BOUNDS.get(feature, 0)
    return LOWER_BOUNDS.get(feature, 0), np.inf


def list_variants(name, kind):
    """Return the set `name` and its variants that resemble real pools and prompts."""
    if name in PROMPT_FILES:
        return [LabelledSet.load_prompts(name)] if kind == "task" else []
    labelled_set = LabelledSet.load(name)
    # Its signals are derived from the errors, so no real gene would have them without the errors.
    if kind == "error" and name == "recall-field":
        return [labelled_set]
    if kind == "error":
        return [labelled_set, labelled_set.with_derived_signals(), labelled_set.without_errors()]
    if name == "recall":
        large_set = labelled_set.with_unrelated_genes(1500, seed=7)
        return [labelled_set, large_set, labelled_set.with_long_prompts()]
    if name == "recall-titles":
        return [labelled_set, labelled_set.with_derived_signals()]
    return [labelled_set]


@cache
def load_examples(name, kind, parse):
    """Return the examples of each query of the set `name`. Extracting them is the slow step."""
    return list(collect_examples(list_variants(name, kind), kind, parse))


def list_training_queries(set_names, kind, parse):
    """Return the examples of each query of `set_names`, repeated as SET_COUNTS specifies."""
    return [
        query
        for name in set_names
        for query in load_examples(name, kind, parse) * SET_COUNTS[kind].get(name, 1)
    ]


def fit_weights(set_names, kind, parse=parse_query):
    """Return the weights for queries of the given `kind`."""
    return fit_examples(list_training_queries(set_names, kind, parse), L2_PENALTIES[kind])


def fit_examples(queries, l2_penalty):
    """Return the weights that fit `queries`, lists of examples, by projected Newton steps."""
    examples = [example for query in queries for example in query]
    names = sorted({name for example in examples for name in example.features})
    features = np.array([[e.features.get(name, 0) for name in names] for e in examples], float)

    # A candidate is one gene for one query.
    candidates = {}
    candidate_of_example = np.array(
        [
            candidates.setdefault((index, example.gene_id, example.is_relevant), len(candidates))
            for index, query in enumerate(queries)
            for example in query
        ]
    )
    query_of_candidate = np.array([query_index for query_index, _, _ in candidates])
    relevance = np.array([is_relevant for _, _, is_relevant in candidates])

    def sum_by_query(values):
        """Return, for each candidate, the sum of `values` over the candidates of its query."""
        return np.bincount(query_of_candidate, values, len(queries))[query_of_candidate]

    is_answerable = sum_by_query(relevance) > 0
    lower_bounds, upper_bounds = np.array([get_bounds(name) for name in names]).T
    penalties = np.array([INTERCEPT_L2_PENALTY if n in INTERCEPTS else l2_penalty for n in names])

    def compute_derivatives(coefficients):
        """Return the gradient of the loss, and an approximation of its Hessian."""
        powers = np.exp(NORM_ORDER * np.clip(features @ coefficients, -40, 40))
        power_sums = np.bincount(candidate_of_example, powers)
        example_shares = powers / power_sums[candidate_of_example]
        odds = power_sums ** (1 / NORM_ORDER)
        total_odds = 1 + sum_by_query(odds)
        correct_odds = np.where(is_answerable, sum_by_query(odds * relevance), 1)
        label_confidence = 1 / (1 + LABEL_NOISE * total_odds / correct_odds)
        probabilities = odds / total_odds
        residuals = (probabilities - odds * relevance / correct_odds) * label_confidence
        variances = (probabilities * (1 - probabilities))[candidate_of_example] * example_shares
        gradient = features.T @ (residuals[candidate_of_example] * example_shares)
        hessian = (features.T * variances) @ features + np.diag(penalties + 1)
        return gradient + penalties * coefficients, hessian

    coefficients = np.clip(np.zeros(len(names)), lower_bounds, upper_bounds)
    for _ in range(ITERATIONS):
        gradient, hessian = compute_derivatives(coefficients)
        is_free = np.where(gradient > 0, coefficients > lower_bounds, coefficients < upper_bounds)
        coefficients[is_free] -= (
            np.linalg.solve(hessian[is_free][:, is_free], gradient[is_free]) / 2
        )
        coefficients = np.clip(coefficients, lower_bounds, upper_bounds)
    return dict(zip(names, coefficients.round(2).tolist(), strict=True))


def fit_tables(set_names, semantic_parser):
    """Return each table of `weights`, by name, fitted to the sets `set_names`."""
    return {
        "ERROR_WEIGHTS": fit_weights(set_names, "error"),
        "TASK_WEIGHTS": fit_weights(set_names, "task"),
        "SEMANTIC_WEIGHTS": fit_weights(set_names, "task", semantic_parser),
    }


def print_held_out_metrics(set_names, semantic_parser):
    """Print the metrics of each of `set_names` with weights fitted to the other sets."""
    for name in set_names:
        # The short prompts are part of the field set.
        held_out = {name, "short"} if name == "recall-field" else {name}
        other_names = [other for other in TRAINING_NAMES if other not in held_out]
        with ExitStack() as stack:
            for table_name, table in fit_tables(other_names, semantic_parser).items():
                stack.enter_context(mock.patch.dict(getattr(weights, table_name), table))
            for held_out_name in sorted(held_out):
                if held_out_name in PROMPT_FILES:
                    labelled = LabelledSet.load_prompts(held_out_name).with_genes_of("recall-field")
                else:
                    labelled = LabelledSet.load(held_out_name)
                print(held_out_name, labelled.compute_metrics())
                print(f"{held_out_name}, semantic", labelled.compute_metrics(semantic_parser))


def print_cross_validated_noise():
    """Print the metrics of each half of the long prompts with weights fitted to the other half."""
    prompts = LabelledSet.load_prompts("long").with_genes_of("recall-field")
    other_queries = list_training_queries([*SET_NAMES, "short"], "task", parse_query)
    prompt_queries = load_examples("long", "task", parse_query)
    for half in (0, 1):
        queries = other_queries + prompt_queries[1 - half :: 2] * 2 * SET_COUNTS["task"]["long"]
        with mock.patch.dict(weights.TASK_WEIGHTS, fit_examples(queries, L2_PENALTIES["task"])):
            metrics = prompts._replace(queries=prompts.queries[half::2]).compute_metrics()
        print(f"long, half {half + 1}", metrics)


def write_weights(semantic_parser):
    source = f'"""{weights.__doc__}"""\n'
    for table_name, table in fit_tables(TRAINING_NAMES, semantic_parser).items():
        rows = "".join(f'    "{name}": {weight},\n' for name, weight in table.items())
        source += f"\n{table_name} = {{\n{rows}}}\n"
    Path(weights.__file__).write_text(source, encoding="utf-8")


def main():
    if sys.argv[1:] == ["--held-out"]:
        print_held_out_metrics([*SET_NAMES, "long"], create_semantic_parser())
        print_cross_validated_noise()
    else:
        write_weights(create_semantic_parser())


if __name__ == "__main__":
    main()
