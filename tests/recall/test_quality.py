"""Recall on the labelled sets. The minimums are at or just below the figures in docs/recall.md."""

from statistics import fmean

import pytest

from evox_git.recall.lint import lint_gene
from tests.support.recall_sets import (
    GENE_SET_NAMES,
    LabelledSet,
    build_index,
    compute_calibration,
    generate_log,
    search_ids,
)

# The fractions of right answers to errors and to tasks.
MIN_ACCURACY = {
    "recall": (0.90, 0.74),
    "recall-toolchains": (0.97, 0.83),
    "recall-servers": (0.95, 0.79),
    "recall-field": (0.91, 0.64),
    "recall-short": (0.90, 0.90),
}


@pytest.mark.parametrize("name", MIN_ACCURACY)
def test_recall_meets_accuracy_and_junk_limits(name):
    metrics = LabelledSet.load(name).compute_metrics()
    min_error_accuracy, min_task_accuracy = MIN_ACCURACY[name]
    assert metrics["error_right"] >= min_error_accuracy
    assert metrics["task_right"] >= min_task_accuracy
    assert metrics["error_junk"] <= 0.05
    assert metrics["task_junk"] <= 0.055


def test_recall_meets_accuracy_and_junk_limits_when_tasks_are_titles():
    metrics = LabelledSet.load("recall-titles").compute_metrics()
    assert metrics["task_right"] >= 0.83
    assert metrics["task_junk"] <= 0.08


@pytest.mark.parametrize(("length", "max_junk"), [("short", 0.005), ("long", 0.01)])
def test_recall_returns_nothing_when_prompt_is_ordinary(length, max_junk):
    labelled_set = LabelledSet.load_prompts(length).with_genes_of("recall-field")
    assert labelled_set.compute_metrics()["task_junk"] <= max_junk


@pytest.mark.parametrize("task", ["Handle GBK encoded file errors", "read a GBK file"])
def test_recall_finds_starter_encoding_gene_when_task_names_gbk(task):
    genes = LabelledSet.load_prompts("short").genes
    gene_ids = search_ids(build_index(genes), task, "task")
    assert ["gb18030" in genes[gene_id]["fix"] for gene_id in gene_ids] == [True]


@pytest.mark.parametrize("count", [300, pytest.param(10_000, marks=pytest.mark.slow)])
def test_recall_keeps_accuracy_when_unrelated_genes_are_added(count):
    labelled_set = LabelledSet.load("recall")
    expected = labelled_set.compute_metrics()
    actual = labelled_set.with_unrelated_genes(count, seed=1).compute_metrics()
    for name in ("error_right", "error_junk", "task_right", "task_junk"):
        assert actual[name] == pytest.approx(expected[name], abs=0.03)


def test_recall_answers_and_abstains_when_pool_has_three_genes():
    labelled_set = LabelledSet.load("recall")
    genes, pool_count = list(labelled_set.genes.items()), 40
    pools = [dict(genes[start::pool_count][:3]) for start in range(pool_count)]
    databases = [build_index(pool) for pool in pools]
    is_found = {"error": [], "task": []}
    is_empty = []
    for number, query in enumerate(labelled_set.queries):
        relevant_ids = set(query["relevant"])
        pool_indexes = [index for index, pool in enumerate(pools) if pool.keys() & relevant_ids]
        if pool_indexes:
            gene_ids = search_ids(databases[pool_indexes[0]], query["text"], query["kind"])
            is_found[query["kind"]].append(not relevant_ids.isdisjoint(gene_ids))
        else:
            gene_ids = search_ids(databases[number % pool_count], query["text"], query["kind"])
            is_empty.append(gene_ids == [])
    assert fmean(is_found["error"]) > 0.8
    assert fmean(is_found["task"]) > 0.5
    assert fmean(is_empty) > 0.97


def test_score_estimates_probability_of_match():
    calibration = compute_calibration([LabelledSet.load("recall")])
    for (low, high), (correct_count, total_count) in calibration.items():
        assert low <= correct_count / total_count <= high + 0.05


def test_recall_finds_errors_in_middle_of_long_log():
    labelled_set = LabelledSet.load("recall-toolchains")
    db = build_index(labelled_set.genes)
    is_found = [
        search_ids(db, generate_log(query["text"], line_count=2000)) == query["relevant"]
        for query in labelled_set.list_queries("error")
        if query["relevant"]
    ]
    assert fmean(is_found) > 0.9
    assert search_ids(db, generate_log("")) == []


@pytest.mark.parametrize("name", GENE_SET_NAMES)
def test_recall_finds_each_gene_by_its_error(name):
    labelled_set = LabelledSet.load(name)
    for genes in (labelled_set.genes, labelled_set.with_derived_signals().genes):
        missed_ids = [
            gene_id
            for gene_id, gene in genes.items()
            if any(finding.rule == "own-error-missed" for finding in lint_gene(gene))
        ]
        assert missed_ids == []


def test_recall_finds_task_in_long_prompt():
    metrics = LabelledSet.load("recall-toolchains").with_long_prompts().compute_metrics()
    assert metrics["task_junk"] <= 0.05
    assert metrics["task_found"] >= 0.45
