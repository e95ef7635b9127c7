"""The commands, on a pool that has one year of a 50-member team's ledger."""

import random
import shutil
from datetime import UTC, datetime, timedelta

from evox_git.index.pool_set import PoolSet
from evox_git.pool import layout, locations
from evox_git.pool.change import Change
from evox_git.records import clock
from evox_git.records.keys import SeedSigner
from evox_git.store.transaction import open_transaction
from tests.bench.harness import (
    EVOX,
    Measurement,
    measure_in_startups,
    measure_time_and_memory,
    time_command,
    time_python_startup,
)
from tests.support import corpus
from tests.support.users import run_git

MEMBER_COUNT = 50
WORKING_DAYS = 250
MAX_GROWTH_FACTOR = 11


def run_benchmark(context):
    costs = {}
    for size in context.sizes:
        owner = context.create_user(f"team-{size}")
        shutil.copytree(context.get_pool_owner(size).home / "keys", owner.home / "keys")
        run_git(owner.cwd, "clone", "--quiet", context.get_pool_owner(size).cwd, ".")
        gene_ids = list(owner.get_gene_states())
        add_year_of_entries(owner, gene_ids)

        remote = owner.cwd.with_name("remote.git")
        run_git(owner.cwd, "clone", "--quiet", "--bare", ".", remote)
        run_git(owner.cwd, "remote", "set-url", "origin", remote)
        run_git(owner.cwd, "fetch", "--quiet")
        owner.run_json("show", gene_ids[0])  # Update the index before the measurements.

        yield from measure_incremental_commands(owner, size, gene_ids)
        yield from measure_whole_pool_commands(owner, size, costs)


def add_year_of_entries(owner, gene_ids):
    """Add a ledger file for each member and working day, with a session and a feedback entry."""
    rng = random.Random(1)
    signers = [SeedSigner(rng.randbytes(32)) for _ in range(MEMBER_COUNT)]
    location = locations.get_checkout(owner.cwd)
    with (
        owner.activate(),
        PoolSet([location]) as pools,
        open_transaction(pools, location) as transaction,
    ):
        for number, signer in enumerate(signers):
            enrolment = {"member": f"m{number}", "role": "contributor", "key": signer.key}
            transaction.add_link({"add": enrolment})
        for day in range(WORKING_DAYS):
            start = datetime.now(UTC) - timedelta(days=365 - day * 365 // WORKING_DAYS)
            for signer in signers:
                add_session_file(transaction, signer, start, gene_ids, rng)
        transaction.title = "A year of work"


def add_session_file(transaction, signer, start, gene_ids, rng):
    """Add a ledger file by `signer` to `transaction`, with a session that begins at `start`."""
    session_id = rng.randbytes(32).hex()
    gene_id = rng.choice(gene_ids)
    feedback_verb = rng.choice(["hit", "hit", "hit", "hit", "negate"])
    open_time, feedback_time, close_time = (
        clock.format_timestamp(start + timedelta(minutes=minutes)) for minutes in range(3)
    )
    change = Change(transaction.trust, transaction.state, signer)
    change.add_entry("open", session_id, {"genes": [gene_id]}, open_time)
    change.add_entry(feedback_verb, gene_id, {}, feedback_time)
    change.add_entry("close", session_id, {"outcome": "done"}, close_time)
    change.finalize()

    ((path, content),) = change.files.items()
    id_prefix = path.removesuffix(".yaml").rpartition("-")[2]
    directory, label = layout.get_ledger_directory_and_label(close_time)
    transaction.add_record(directory, label, id_prefix, content)


def measure_incremental_commands(owner, size, gene_ids):
    """Measure the commands that read or write a few records. `n` is the iteration number."""
    new_genes = corpus.generate_genes(20, seed=99)
    commands_with_target = {
        "deposit": lambda n: ["deposit", "--shareable", *format_gene_flags(new_genes[n])],
        "approve": lambda n: ["approve", gene_ids[n], "--skip-evidence"],
        "hit": lambda n: ["hit", gene_ids[n]],
        "show": lambda n: ["show", gene_ids[n]],
        "session open": lambda n: ["session", "open", new_genes[n]["summary"]],
    }
    other_commands = {
        "deposit, personal": lambda n: ["deposit", *format_gene_flags(new_genes[n + 10])],
        "recall": lambda n: ["recall", "--query", new_genes[n]["summary"]],
        "negate": lambda n: ["negate", gene_ids[n]],
        "quarantine": lambda n: ["quarantine", gene_ids[n + 10], "--reason", "It is wrong."],
        "amend": lambda n: ["amend", gene_ids[n + 20], "--fix", f"Run make -j{n + 2} again."],
        "session audit": lambda n: ["session", "audit", "--close"],
        "draft": lambda n: ["draft", "--error", "fatal: bad object", "--out", f"../draft-{n}.yaml"],
        "check": lambda n: ["check", "../draft-0.yaml"],
        "evidence": lambda n: ["evidence", gene_ids[n]],
        "member add": lambda n: ["member", "add", f"new{n}", SeedSigner(bytes([n]) * 32).key],
        "member list": lambda n: ["member", "list"],
        "share": lambda n: ["share"],
        "pull": lambda n: ["pull", owner.run_json("pool", "trust")["name"]],
        "whoami": lambda n: ["whoami"],
        "config": lambda n: ["config"],
        "timeline": lambda n: ["timeline"],
    }
    limit = 60 if size <= 10_000 else 120
    for name, build_arguments in commands_with_target.items():
        value = measure_command(owner, build_arguments, repeats=5)
        yield Measurement(f"{name}, {size:,} genes", value, limit=limit)
    for name, build_arguments in other_commands.items():
        exit_code = 1 if name == "check" else 0  # The draft is incomplete.
        value = measure_command(owner, build_arguments, repeats=3, exit_code=exit_code)
        yield Measurement(f"{name}, {size:,} genes", value)


def measure_command(user, build_arguments, repeats, exit_code=0):
    def time_iteration(iteration):
        return time_command([EVOX, *build_arguments(iteration)], user=user, exit_code=exit_code)

    return measure_in_startups(time_iteration, repeats)


def format_gene_flags(gene):
    fields = ("summary", "avoid", "fix", "error")
    return [f"--{field}={gene[field]}" for field in fields if gene.get(field)]


def measure_whole_pool_commands(owner, size, costs):
    """Measure the commands that read every record, and store the results in `costs[name, size]`."""
    commands = {
        "verify": ["verify"],
        "list": ["list"],
        "report": ["report", "--team"],
        "lint": ["lint"],
        "info": ["info"],
        "export": ["export", "--out", f"../bundle-{size}.jsonl"],
        "cold index": ["recall", "--query", "anything"],
    }
    for name, arguments in commands.items():
        if name == "cold index":
            shutil.rmtree(owner.home / "cache")
        exit_code = None if name == "lint" else 0
        elapsed, peak_mib = measure_time_and_memory(owner, *arguments, exit_code=exit_code)
        cost = {"time": elapsed / time_python_startup(), "memory": peak_mib}
        costs[name, size] = cost
        yield Measurement(f"{name}, {size:,} genes", cost["time"])
        yield Measurement(f"{name}, {size:,} genes", peak_mib, "MiB")
        for resource, smaller_pool_cost in costs.get((name, size // 10), {}).items():
            growth = cost[resource] / smaller_pool_cost
            label = f"{name}, {resource} for ten times the genes"
            yield Measurement(label, growth, "x", MAX_GROWTH_FACTOR)
