"""The Python API, the MCP server, and the commands that the `commands` benchmark omits."""

import json
import os
import subprocess
import time

from evox_git.api.recall import recall
from tests.bench.harness import (
    EVOX,
    Measurement,
    measure_evox_in_startups,
    measure_in_startups,
    time_python_startup,
)
from tests.support.teams import SOURCE
from tests.support.users import GENES

ERROR = GENES["locked"]["error"]


def run_benchmark(context):
    for size in context.sizes:
        owner = context.get_pool_owner(size)
        gene_id = owner.deposit("locked", "--shareable")["id"]
        with owner.activate():
            api_recall = measure_in_startups(lambda _: time_call(recall, error=ERROR))
        yield Measurement(f"API recall, {size:,} genes", api_recall)
        yield from measure_mcp_server(owner, size)

        commands = {
            "policy": [],
            "pool list": [],
            "harvest": [],
            "doctor": [],
            "skill list": [],
            "install pi": [],
            "completion bash": [],
            "init": ["../other", "--source", SOURCE],
            "starter": [],
            "waive": [gene_id, "email", "--reason", "A sample."],
        }
        for command, arguments in commands.items():
            value = measure_evox_in_startups(owner, *command.split(), *arguments, repeats=1)
            yield Measurement(f"{command}, {size:,} genes", value)


def time_call(function, *args, **kwargs):
    """Return the duration of `function(*args, **kwargs)` in seconds."""
    start = time.perf_counter()
    function(*args, **kwargs)
    return time.perf_counter() - start


def measure_mcp_server(owner, size):
    with subprocess.Popen(
        [EVOX, "mcp"],
        cwd=owner.cwd,
        env={**os.environ, "EVOX_HOME": str(owner.home)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as server:
        initialize_params = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "bench", "version": "1"},
        }
        startup_seconds = time_call(send_request, server, "initialize", initialize_params)
        send_message(server, method="notifications/initialized")
        yield Measurement(f"MCP start, {size:,} genes", startup_seconds / time_python_startup())

        params = {"name": "recall", "arguments": {"error": ERROR}}
        value = measure_in_startups(lambda _: time_call(send_request, server, "tools/call", params))
        yield Measurement(f"MCP recall, {size:,} genes", value)


def send_message(server, **message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)


def send_request(server, method, params):
    """Send a JSON-RPC request to the `server` process, and wait for a successful response."""
    send_message(server, id=1, method=method, params=params)
    result = json.loads(server.stdout.readline())["result"]
    assert not result.get("isError"), result
