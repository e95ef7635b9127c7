"""The duration of a recall process: warm, on a long log, after a pull, and with a cold index."""

import os
import shutil
import statistics
from unittest import mock

from evox_git.api.deposit import deposit
from evox_git.recall.embedding_model import find_model_directory
from tests.bench.harness import (
    EVOX,
    Measurement,
    measure_evox_in_startups,
    measure_in_startups,
    measure_peak_memory,
    measure_ratio,
    time_command,
)
from tests.support.corpus import generate_genes
from tests.support.recall_sets import LabelledSet, generate_log
from tests.support.users import run_git

SMALL_POOL_SIZE = 500
# The largest pool that is embedded or repeatedly indexed.
MAX_REINDEXED_SIZE = 10_000
REPEATS = 15


def run_benchmark(context):
    labelled_set = LabelledSet.load("recall")
    medium_size = max(
        (size for size in context.sizes if size <= MAX_REINDEXED_SIZE), default=SMALL_POOL_SIZE
    )
    for size in sorted({SMALL_POOL_SIZE, *context.sizes}):
        # The owner's ledger has two entries for each gene: `approve` and `share`.
        owner = context.get_pool_owner(size)
        reader = context.create_user(f"reader-{size}")
        run_git(reader.cwd, "clone", "--quiet", owner.cwd, ".")
        shutil.copytree(owner.home / "keys", reader.home / "keys")
        with reader.activate():
            deposit(list(labelled_set.genes.values()), approve=True, shareable=True)
        yield from measure_warm_recall(reader, size, labelled_set)
        if size == max(context.sizes):
            yield measure_recall_after_pull(owner, reader, size)
        if size == medium_size:
            yield from measure_semantic_overhead(reader, size, labelled_set)
    yield measure_cold_recall(context, medium_size)


def time_recall(user, kind, text):
    flag = "--error" if kind == "error" else "--query"
    return time_command([EVOX, "recall", flag, "-"], user=user, stdin=text.encode())


def list_answerable_texts(labelled_set, kind):
    return [query["text"] for query in labelled_set.list_queries(kind) if query["relevant"]]


def measure_queries(user, kind, texts):
    """Return the median duration of recalling the first REPEATS of `texts`, in start-ups."""
    return measure_in_startups(lambda index: time_recall(user, kind, texts[index]), REPEATS)


def measure_warm_recall(reader, size, labelled_set):
    time_recall(reader, "task", "warm")
    limit = 4 if size <= SMALL_POOL_SIZE else 5
    for kind in ("error", "task"):
        ratio = measure_queries(reader, kind, list_answerable_texts(labelled_set, kind))
        yield Measurement(f"warm, {kind}s, {size:,} genes", ratio, limit=limit)
    error = list_answerable_texts(labelled_set, "error")[0]
    log = generate_log(error).encode()
    ratio = measure_evox_in_startups(reader, "recall", "--error", "-", stdin=log)
    yield Measurement(f"warm, a 1 MB log, {size:,} genes", ratio, limit=10)
    peak_mib = measure_peak_memory(reader, "recall", "--error", error)
    yield Measurement(f"memory, {size:,} genes", peak_mib, "MiB", 40)


def measure_recall_after_pull(owner, reader, size):
    def time_first_recall(iteration):
        with owner.activate():
            deposit(generate_genes(10, seed=500 + iteration), approve=True, shareable=True)
        identity = ("-c", "user.name=reader", "-c", "user.email=reader@example.com")
        run_git(reader.cwd, *identity, "pull", "--quiet", "--no-rebase", "--no-edit")
        return time_recall(reader, "error", "sqlite3.OperationalError: database is locked")

    ratio = measure_in_startups(time_first_recall, repeats=3)
    return Measurement(f"after pulling 10 genes into {size:,}", ratio, limit=60)


def measure_semantic_overhead(reader, size, labelled_set):
    texts = list_answerable_texts(labelled_set, "task")[:5]

    def time_tasks():
        return statistics.median(time_recall(reader, "task", text) for text in texts)

    lexical_seconds = time_tasks()
    with mock.patch.dict(os.environ, EVOX_SEMANTIC=""):
        if find_model_directory():
            time_command([EVOX, "semantic"], user=reader)
            overhead_ms = (time_tasks() - lexical_seconds) * 1000
            yield Measurement(f"the semantic extra adds, {size:,} genes", overhead_ms, "ms", 400)


def measure_cold_recall(context, size):
    user = context.create_user("cold-reader")
    run_git(user.cwd, "clone", "--quiet", context.get_pool_owner(size).cwd, ".")

    def time_cold_recall():
        shutil.rmtree(user.home, ignore_errors=True)
        return time_recall(user, "task", "cold")

    ratio = measure_ratio(time_cold_recall, lambda: time_command([EVOX, "verify"], user=user), 3)
    return Measurement(f"cold index, {size:,} genes", ratio, "x verify", 1.5)
