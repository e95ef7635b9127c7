"""What `evox run` adds to a successful command, in time and in memory."""

from tests.bench.harness import (
    EVOX,
    Measurement,
    measure_in_startups,
    measure_peak_memory,
    time_command,
)


def run_benchmark(context):
    user = context.create_user("runner")

    def measure_overhead(_iteration):
        return time_command([EVOX, "run", "--", "true"], user=user) - time_command(["true"])

    yield Measurement(
        "added to a successful command", measure_in_startups(measure_overhead, 25), limit=3
    )
    for label, size in (("1 MB", 10**6), ("1 GB", 10**9)):
        peak_mib = measure_peak_memory(user, "run", "--", "head", "-c", str(size), "/dev/zero")
        yield Measurement(f"memory with {label} of output", peak_mib, "MiB", 40)
