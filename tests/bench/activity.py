"""Writing to the journal, and the commands that read it, with 100,000 stored events."""

import itertools
import random
import sys
import time
from types import SimpleNamespace
from unittest import mock

from evox_git.journal import event_log
from evox_git.journal.reader import SECONDS_PER_DAY
from tests.bench.harness import (
    Measurement,
    measure_evox_in_startups,
    measure_in_startups,
    time_command,
)
from tests.support.corpus import generate_genes

EVENT_COUNT = 100_000
JOURNAL_SECONDS = 30 * SECONDS_PER_DAY
WRITE_SCRIPT = (
    "from evox_git.journal import event_log; event_log.record_event('injection', genes=['a'])"
)


def run_benchmark(context):
    size = max((size for size in context.sizes if size <= 10_000), default=100)
    owner = context.get_pool_owner(size)
    genes = [owner.run_json("show", gene["id"]) for gene in owner.run_json("list")["genes"][:50]]
    with owner.activate():
        fill_journal(genes)

    write_command = [sys.executable, "-c", WRITE_SCRIPT]
    ratio = measure_in_startups(lambda _: time_command(write_command, user=owner))
    yield Measurement("write an event", ratio, limit=3)
    # Each command, and the arguments that its label omits.
    commands = {
        "timeline": [],
        "evidence": [genes[0]["id"]],
        "harvest": [],
        "report": [],
        "report --days 30": [],
        "report --team --html": [context.directory / "report.html"],
        "info": [],
        "doctor": [],
    }
    for command, arguments in commands.items():
        ratio = measure_evox_in_startups(owner, *command.split(), *arguments, repeats=3)
        yield Measurement(f"{command}, {size:,} genes and {EVENT_COUNT:,} events", ratio)


def fill_journal(genes):
    """Record EVENT_COUNT events over JOURNAL_SECONDS, with errors of the stored `genes`."""
    start_time = time.time() - JOURNAL_SECONDS
    timestamps = (start_time + JOURNAL_SECONDS * n / EVENT_COUNT for n in range(EVENT_COUNT))
    # The generated text has no secrets, and masking it would take most of the run.
    with (
        mock.patch.object(event_log, "sanitize_text", str),
        mock.patch.object(event_log, "time", SimpleNamespace(time=lambda: next(timestamps))),
    ):
        for kind, fields in itertools.islice(generate_events(genes), EVENT_COUNT):
            event_log.record_event(kind, **fields)


def generate_events(genes):
    """Yield the kind and fields of the events of an endless series of conversations."""
    rng = random.Random(1)
    unstored_genes = [gene for gene in generate_genes(500, seed=7) if gene.get("error")]
    stored_genes = [gene for gene in genes if gene.get("error")]
    for number in itertools.count():
        host = rng.choice(["claude-code", "codex", "pi"])
        source = {"host": host, "conversation": f"{number:036}"}
        yield "session-open", source
        yield "prompt", source | {"text": rng.choice(unstored_genes)["summary"]}
        yield "recall", source | {"trigger": "T1", "genes": []}
        gene = rng.choice(rng.choice([stored_genes, unstored_genes]))
        gene_ids = [gene["id"]] if "id" in gene else []
        for call in map(str, range(rng.choice([1, 1, 1, 2]))):
            # Real output differs between runs.
            text = f"{gene['error']}\nFinished in {rng.randrange(10**6)} ms"
            yield "error", source | {"text": text, "tool": "bash", "command": "make", "call": call}
            yield "recall", source | {"trigger": "T3", "genes": gene_ids}
            if gene_ids and call == "0":
                yield "injection", source | {"trigger": "T3", "genes": gene_ids, "call": call}
        if gene_ids and rng.random() < 0.5:
            yield "feedback", {"gene": gene["id"], "verb": rng.choice(["hit"] * 5 + ["negate"])}
        yield "session-close", source | {"outcome": "completed"}
