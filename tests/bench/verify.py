"""A full verification, a pull request on a small and a large pool, and the pre-commit hooks."""

import os
import shutil
import statistics
import subprocess
from functools import partial

from evox_git.api.deposit import deposit
from evox_git.records import yaml_reader
from evox_git.records.canonical import encode_canonical
from evox_git.verification.pre_commit import CHECKS
from tests.bench.harness import EVOX, Measurement, measure_ratio, time_command
from tests.support import corpus
from tests.support.users import CliUser, run_git

DETECT_SECRETS = shutil.which("detect-secrets-hook", path=os.path.dirname(EVOX))
FULL_VERIFY_SIZE = 10_000


def run_benchmark(context):
    min_size = min(context.sizes)
    max_size = max(context.sizes)
    size = max((size for size in context.sizes if size <= FULL_VERIFY_SIZE), default=min_size)
    limit = 0.1 if size == FULL_VERIFY_SIZE else None
    ratio = measure_full_verify(context.get_pool_owner(size), context.directory)
    yield Measurement(f"full verify, {size:,} genes", ratio, "x ssh-keygen a record", limit)

    for state in ("approved", "pending"):
        time_small_pool = prepare_pull_request(context, min_size, state)
        time_large_pool = prepare_pull_request(context, max_size, state)
        name = f"pull request of 10 {state} genes, {max_size:,} genes"
        ratio = measure_ratio(time_large_pool, time_small_pool)
        yield Measurement(name, ratio, f"x at {min_size:,}", limit=3)

    yield from measure_hooks(context.get_pool_owner(min_size))


def measure_full_verify(owner, directory):
    """Return the duration of `evox verify`, relative to one `ssh-keygen -Y verify` per record."""
    record_count = owner.run_json("verify")["records"]
    gene = yaml_reader.parse(next(owner.cwd.glob("genes/*/*.yaml")).read_text(encoding="utf-8"))
    (directory / "signers").write_text(f"owner {gene['signer']}\n", encoding="utf-8")
    (directory / "gene.sig").write_text(gene["signature"] + "\n", encoding="utf-8")
    command = "ssh-keygen -Y verify -f signers -I owner -n evox -s gene.sig".split()
    message = encode_canonical(gene)

    def estimate_ssh_keygen_time():
        durations = [time_command(command, stdin=message, cwd=directory) for _ in range(50)]
        return statistics.median(durations) * record_count

    time_verify = partial(time_command, [EVOX, "verify"], user=owner)
    return measure_ratio(time_verify, estimate_ssh_keygen_time, repeats=3)


def prepare_pull_request(context, size, state):
    """Create a branch that is behind main. Return a function that times `verify --base` on it.

    The branch adds 10 genes in `state`. The verifying user has no index.
    """
    owner = context.get_pool_owner(size)
    clone = context.directory / f"request-{size}-{state}"
    if not clone.exists():
        author = CliUser("author", owner.home, clone)
        run_git(context.directory, "clone", "--quiet", owner.cwd, clone)
        run_git(clone, "switch", "--quiet", "-c", "change")
        deposit_genes(author, 10, seed=2, approve=state == "approved")
        run_git(clone, "switch", "--quiet", "main")
        deposit_genes(author, 1, seed=4, approve=True)
        run_git(clone, "switch", "--quiet", "change")
    reviewer = CliUser("reviewer", context.directory / "no-cache", clone)
    return partial(time_command, [EVOX, "verify", "--base", "main"], user=reviewer)


def measure_hooks(owner):
    """Measure each pre-commit hook on one staged gene, relative to detect-secrets."""
    initial_commit = run_git(owner.cwd, "rev-parse", "HEAD")
    path = deposit_genes(owner, 1, seed=3, approve=False)[0]["path"]
    run_git(owner.cwd, "reset", "--soft", initial_commit)

    # detect-secrets may report the signature as a secret, so any exit code is valid.
    baseline = [DETECT_SECRETS, path]
    exit_code = subprocess.run(baseline, cwd=owner.cwd, capture_output=True).returncode
    time_baseline = partial(time_command, baseline, user=owner, exit_code=exit_code)
    for check in CHECKS:
        time_hook = partial(time_command, [EVOX, "pre-commit", check, path], user=owner)
        ratio = measure_ratio(time_hook, time_baseline, repeats=15)
        yield Measurement(f"{check} hook, one staged gene", ratio, "x detect-secrets", limit=1)
    run_git(owner.cwd, "reset", "--hard", initial_commit)


def deposit_genes(user, count, seed, approve):
    genes = corpus.generate_genes(count, seed=seed)
    with user.activate():
        return deposit(genes, approve=approve, shareable=True)["deposited"]
