"""Shared benchmark code. Every timing is relative to a baseline measured in the same run."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from evox_git.api.deposit import deposit
from tests.support import corpus
from tests.support.teams import SOURCE
from tests.support.users import CliUser

EVOX = shutil.which("evox", path=os.path.dirname(sys.executable)) or "evox"

# Runs its arguments, then prints their exit code, duration and peak resident set size.
_RESOURCE_USAGE_SCRIPT = """\
import resource, subprocess, sys, time
start = time.perf_counter()
process = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
print(process.returncode, time.perf_counter() - start)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
# ru_maxrss is in bytes on macOS, and in KiB on Linux.
_RSS_UNITS_PER_MIB = 1 << 20 if sys.platform == "darwin" else 1 << 10


class Measurement(NamedTuple):
    """A benchmark result. `limit` is the highest acceptable `value`, if there is a target."""

    name: str
    value: float
    unit: str = "x python"
    limit: float | None = None


class BenchmarkContext:
    """A temporary `directory`, the pool `sizes` to measure, and the pools that benchmarks share."""

    def __init__(self, directory, sizes):
        self.directory = Path(directory)
        self.sizes = sizes
        self._owners_by_size = {}

    def create_user(self, name):
        """Create a CliUser with an empty working directory."""
        (self.directory / name / "work").mkdir(parents=True)
        return CliUser(name, self.directory / name / "home", self.directory / name / "work")

    def get_pool_owner(self, size):
        """Return a user whose working directory is a pool of `size` approved, indexed genes.

        Each pool is built once. A benchmark may add a few records, and must leave it on main.
        """
        if size not in self._owners_by_size:
            owner = self.create_user(f"owner-{size}")
            owner.run_json("init", "--name", "owner", "--source", SOURCE)
            with owner.activate():
                result = deposit(corpus.generate_genes(size, seed=1), approve=True, shareable=True)
            assert not result["refused"], json.dumps(result["refused"][0])
            owner.run_json("recall", "--query", "warm")
            self._owners_by_size[size] = owner
        return self._owners_by_size[size]


def time_command(command, *, user=None, stdin=b"", exit_code=0, cwd=None):
    """Run `command` as `user`, assert its `exit_code`, and return its duration in seconds."""
    env = None
    if user:
        env = {**os.environ, "EVOX_HOME": str(user.home)}
        cwd = cwd or user.cwd
    arguments = [str(argument) for argument in command]
    start = time.perf_counter()
    process = subprocess.run(arguments, input=stdin, capture_output=True, cwd=cwd, env=env)
    elapsed = time.perf_counter() - start
    assert process.returncode == exit_code, (process.stderr + process.stdout).decode()[-2000:]
    return elapsed


def time_python_startup():
    """Return the median duration of `python -c pass` in seconds."""
    return statistics.median(time_command([sys.executable, "-c", "pass"]) for _ in range(5))


def measure_ratio(measure_subject, measure_baseline, repeats=5):
    """Call the two functions alternately, and return the median ratio of their results."""
    return statistics.median(measure_subject() / measure_baseline() for _ in range(repeats))


def measure_in_startups(measure, repeats=5):
    """Return the median of `measure(iteration)` seconds, as a multiple of Python's start-up."""
    return statistics.median(
        measure(iteration) / time_python_startup() for iteration in range(repeats)
    )


def measure_evox_in_startups(user, *arguments, repeats=5, **options):
    """Return the median duration of `evox ARGUMENTS`, as a multiple of Python's start-up."""
    command = [EVOX, *arguments]
    return measure_in_startups(lambda _: time_command(command, user=user, **options), repeats)


def measure_peak_memory(user, *arguments):
    """Return the peak memory of `evox ARGUMENTS` in MiB."""
    _, peak_mib = measure_time_and_memory(user, *arguments)
    return peak_mib


def measure_time_and_memory(user, *arguments, exit_code=0):
    """Return the seconds and peak MiB of `evox ARGUMENTS`. An `exit_code` of None accepts any.

    A child inherits its parent's peak, so a small intermediate process runs evox. POSIX only.
    """
    command = [sys.executable, "-S", "-c", _RESOURCE_USAGE_SCRIPT, EVOX, *arguments]
    with user.activate():
        actual_exit_code, elapsed, peak_rss = subprocess.check_output(command).split()
    if exit_code is not None:
        assert int(actual_exit_code) == exit_code, arguments
    return float(elapsed), int(peak_rss) / _RSS_UNITS_PER_MIB
