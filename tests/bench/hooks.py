"""The run time of complete hook processes, with a large pool and a journal of 100,000 events."""

import json
import statistics
from functools import partial
from typing import NamedTuple

from evox_git.index.pool_set import PoolSet
from evox_git.journal import event_log
from evox_git.pool import locations
from tests.bench.harness import EVOX, Measurement, measure_in_startups, time_command
from tests.support.recall_sets import LabelledSet
from tests.support.users import GENES

JOURNAL_EVENT_COUNT = 100_000
REPEAT_COUNT = 15
ERROR = f"""Traceback (most recent call last):
  File "/home/dev/project/app.py", line 1, in <module>
    import yaml
{GENES["yaml"]["error"]}"""
LONG_OUTPUT = "compiling a unit\n" * 600_000 + ERROR
TASK = "Install the PyYAML distribution and load the yaml module"


class Case(NamedTuple):
    name: str
    payload: dict
    # The maximum run time in interpreter start-ups.
    limit: int | None
    # The trigger whose search the journal must record.
    trigger: str | None = None


def _build_tool_payload(hook_name, command, **fields):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "call"}
    return {"hook_event_name": hook_name, **call, **fields}


def _build_error_payload(command, error):
    return _build_tool_payload("PostToolUseFailure", command, error=error)


def _build_prompt_payload(prompt):
    return {"hook_event_name": "UserPromptSubmit", "prompt": prompt}


CASES = [
    Case("nothing to do, before a tool", _build_tool_payload("PreToolUse", "git status"), 3),
    Case(
        "nothing to do, after a tool",
        _build_tool_payload("PostToolUse", "ls", tool_response="a.py"),
        3,
    ),
    Case("nothing to do, at a stop", {"hook_event_name": "Stop"}, 3),
    Case("T1, a task", _build_prompt_payload(TASK), 5, "T1"),
    Case("T1, small talk", _build_prompt_payload("Thanks, please continue"), 5, "T1"),
    Case("nothing to do, before an install", _build_tool_payload("PreToolUse", "uv add yaml"), 3),
    Case("T3, an error", _build_error_payload("python app.py", ERROR), 5, "T3"),
    Case("T3, 10 MB of output", _build_error_payload("make", LONG_OUTPUT), None, "T3"),
]


def run_benchmark(context):
    for size in context.sizes:
        user = context.get_pool_owner(size)
        gene_id = user.deposit("yaml", "--shareable")["id"]
        with user.activate():
            _prepare_home()
        for case_id, case in enumerate(CASES):
            time_hook = partial(_time_hook, user, case.payload, case_id)
            time_hook("warm")
            ratio = measure_in_startups(time_hook, REPEAT_COUNT)
            with user.activate():
                _verify_journal(f"{case_id}-0", case.trigger, gene_id)
            yield Measurement(f"{case.name}, {size:,} genes", ratio, limit=case.limit)
        yield from _measure_varied_queries(user, size)


def _measure_varied_queries(user, size):
    """Measure longer and less regular texts than `CASES`, which cost more to mask and match."""
    queries = LabelledSet.load("recall").queries[::5]
    for kind in ("error", "task"):
        texts = [query["text"] for query in queries if query["kind"] == kind]
        ratios = []
        for index, text in enumerate(texts):
            if kind == "error":
                payload = _build_error_payload("make test", text)
            else:
                payload = _build_prompt_payload(text)
            time_hook = partial(_time_hook, user, payload, f"{kind}-{index}")
            ratios.append(measure_in_startups(time_hook, 3))
        deciles = statistics.quantiles(ratios, n=10)
        name = f"{len(texts)} varied {kind}s, {size:,} genes"
        yield Measurement(f"{name}, median", deciles[4], limit=5)
        yield Measurement(f"{name}, 90th percentile", deciles[8], limit=5)


def _time_hook(user, payload, case_id, repetition):
    stdin = json.dumps({"session_id": f"{case_id}-{repetition}", **payload}).encode()
    return time_command([EVOX, "hook", "claude-code"], user=user, stdin=stdin)


def _prepare_home():
    for index in range(JOURNAL_EVENT_COUNT):
        conversation = f"old-{index // 50}"
        event_log.record_event("recall", host="pi", conversation=conversation, genes=["0" * 64])
    # Build the index now. A hook would build it in the background and return no results.
    with PoolSet(locations.list_active_pools(trusted_only=True)):
        pass


def _verify_journal(conversation, trigger, gene_id):
    """Check that the hook did its work, because one that fails or finds nothing is also fast."""
    assert not list(event_log.read_events("hook-failure"))
    searches = [
        event
        for event in event_log.read_events("recall")
        if event.get("trigger") and event.get("conversation") == conversation
    ]
    assert {event["trigger"] for event in searches} == ({trigger} if trigger else set())
    if trigger == "T3":
        assert gene_id in searches[0]["genes"]
