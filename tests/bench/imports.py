"""Import a signed pi-evox-lab bundle into an empty personal pool, and export it again."""

import hashlib

from tests.bench.harness import (
    EVOX,
    Measurement,
    measure_evox_in_startups,
    measure_in_startups,
    time_command,
)
from tests.support import corpus
from tests.support.predecessor import build_unsigned_gene, sign_gene, write_json_lines

# The limit on the import time, in interpreter start-ups, by gene count.
LIMITS = {2_000: 280, 20_000: 2_800}
REPEAT_COUNT = 3


def run_benchmark(context):
    for gene_count in LIMITS:
        if gene_count <= max(context.sizes):
            yield from _measure_bundle(context, gene_count)


def _measure_bundle(context, gene_count):
    bundle = context.directory / f"bundle-{gene_count}.jsonl"
    write_json_lines(bundle, _generate_records(gene_count))
    users = [context.create_user(f"importer-{gene_count}-{index}") for index in range(REPEAT_COUNT)]
    import_arguments = ["import", bundle, "--tier", "official"]
    import_time = measure_in_startups(
        lambda index: time_command([EVOX, *import_arguments], user=users[index]), len(users)
    )
    yield Measurement(f"import of {gene_count:,} genes", import_time, limit=LIMITS[gene_count])

    commands = {
        "first recall after import": ["recall", "--query", "warm"],
        "repeated import": import_arguments,
        "export": ["export"],
    }
    for name, arguments in commands.items():
        duration = measure_evox_in_startups(users[0], *arguments, repeats=1)
        yield Measurement(f"{name} of {gene_count:,} genes", duration)


def _generate_records(gene_count):
    yield {"type": "GeneBundle", "count": gene_count}
    template = build_unsigned_gene()
    for gene in corpus.generate_genes(gene_count, seed=8):
        digest = hashlib.sha256(gene["summary"].encode()).hexdigest()
        overrides = {
            "id": f"gene_manual_{digest[:8]}",
            "asset_id": f"sha256:{digest}",
            "summary": gene["summary"],
            "signals_match": gene["signals"],
            "strategy": [f"AVOID: {gene['avoid']} FIX: {gene['fix']}"],
        }
        yield sign_gene(template | overrides)
