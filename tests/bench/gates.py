"""Benchmark the gates on a typical gene, in a hook, and on adversarial text."""

import json
import sys
import time

from evox_git import gates
from tests.bench.harness import Measurement, measure_in_startups, time_command, time_python_startup
from tests.support import corpus
from tests.support.adversarial_text import SLOWEST_UNITS, build_adversarial_text

ERROR = 'File "/home/x/app/main.py", line 3, in <module>\nValueError: bad input'
GENE_COUNT = 2000


def time_gene_checks(genes):
    """Return the CPU seconds that checking `genes` takes."""
    start_time = time.process_time()
    for gene in genes:
        gates.check_gene(gene)
    return time.process_time() - start_time


def time_adversarial_text(unit, length):
    return time_gene_checks([{"fix": build_adversarial_text(unit, length)}])


def measure_script(script):
    """Return the run time of the Python `script`, in interpreter start-ups."""
    return measure_in_startups(lambda _: time_command([sys.executable, "-c", script]), 15)


def run_benchmark(_context):
    # Warm up: compile the patterns that ordinary genes need.
    time_gene_checks(corpus.generate_genes(500, seed=2))
    genes = list(corpus.generate_genes(GENE_COUNT, seed=3))
    seconds_per_gene = time_gene_checks(genes) / GENE_COUNT
    yield Measurement("check a gene", seconds_per_gene * 1000, "ms", 0.3)
    yield Measurement("check 1,000 genes", seconds_per_gene * 1000 / time_python_startup())

    # A hook has already imported json to read its payload when it masks anything.
    script = f"import json; from evox_git import gates; gates.mask_leaks({json.dumps(ERROR)})"
    masking_time = measure_script(script) - measure_script("import json")
    yield Measurement("import and mask an error", masking_time)

    slowest_unit = max(SLOWEST_UNITS, key=lambda unit: time_adversarial_text(unit, 1 << 15))
    small_seconds = time_adversarial_text(slowest_unit, 1 << 17)
    large_seconds = time_adversarial_text(slowest_unit, 1 << 20)
    yield Measurement("1 MiB of adversarial text", large_seconds / time_python_startup())
    yield Measurement("time per byte, 1 MiB / 128 KiB", large_seconds / small_seconds / 8, "x", 1.5)
