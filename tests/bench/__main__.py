"""Run the benchmarks: python -m tests.bench [NAME...] [--sizes 100 10000 100000]

Each module in this package that has a `run_benchmark(context)` generator is one benchmark.
"""

import argparse
import importlib
import os
import pkgutil
import tempfile

import tests.bench
from tests.bench.harness import BenchmarkContext, time_python_startup


def list_module_names():
    modules = pkgutil.iter_modules(tests.bench.__path__)
    return [module.name for module in modules if module.name != "__main__"]


def format_measurement(measurement):
    text = f"{measurement.name}: {measurement.value:.4g} {measurement.unit}"
    if measurement.limit is None:
        return text
    status = "met" if measurement.value <= measurement.limit else "MISSED"
    return f"{text}  (at most {measurement.limit:g}: {status})"


def main():
    module_names = list_module_names()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(module_names))
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 10_000, 100_000])
    args = parser.parse_args()

    os.environ["EVOX_SEMANTIC"] = "off"
    print(f"python -c pass: {time_python_startup() * 1000:.1f} ms")
    with tempfile.TemporaryDirectory() as directory:
        # Commands such as `harvest` must not read the developer's hosts and transcripts.
        os.environ.setdefault("HF_HOME", os.path.expanduser("~/.cache/huggingface"))
        os.environ.update(HOME=directory, USERPROFILE=directory)
        context = BenchmarkContext(directory, args.sizes)
        for name in args.names or module_names:
            module = importlib.import_module(f"tests.bench.{name}")
            if hasattr(module, "run_benchmark"):
                for measurement in module.run_benchmark(context):
                    print(f"{name}: {format_measurement(measurement)}", flush=True)


main()
