"""The run time of hooks with 10,000 scoped genes, 1,000 triggers and a lock file of 2 MB."""

import json
from functools import partial

from evox_git.api.deposit import deposit
from evox_git.journal import event_log
from tests.bench.harness import EVOX, Measurement, measure_in_startups, time_command
from tests.support import corpus
from tests.support.projects import create_repository
from tests.support.users import GENES

GENE_COUNT = 10_000
TRIGGER_COUNT = 1_000
PACKAGE_COUNT = 2_000
LOCK_FILE_SIZE = 2 << 20
REPEAT_COUNT = 15
IDLE_LIMIT = 3
RECALL_LIMIT = 4.5


def run_benchmark(context):
    user = context.create_user("scope")
    user.cwd = create_repository(user.cwd / "app", {"uv.lock": _generate_lock_file()})
    genes = list(_generate_scoped_genes())
    with user.activate():
        result = deposit(genes, approve=True)
    assert not result["refused"], result["refused"][0]
    user.deposit("yaml", "--repository", ".", "--package", "package-1 >=2,<3")
    user.run_json("recall", "--query", "warm")

    other_error = next(gene["error"] for gene in genes[::2] if "error" in gene)
    task = "Install the PyYAML distribution and load the yaml module"
    cases = [
        ("idle, before a command", _build_call("Bash", command="git status"), False),
        ("idle, before an edit", _build_call("Edit", file_path=str(user.cwd / "a.py")), False),
        ("a command trigger", _build_call("Bash", command="uv run tool0x deploy --force"), True),
        ("a path trigger", _build_call("Edit", file_path=str(user.cwd / "area-2/a.sql")), True),
        ("an error", _build_failure(GENES["yaml"]["error"]), True),
        ("an error like many others", _build_failure(other_error), True),
        ("a task", {"hook_event_name": "UserPromptSubmit", "prompt": task}, True),
    ]
    for name, payload, is_recalling in cases:
        time_hook = partial(_time_hook, user, payload, name)
        time_hook("warm")
        ratio = measure_in_startups(time_hook, REPEAT_COUNT)
        with user.activate():
            # A hook that fails or finds nothing is also fast.
            assert not list(event_log.read_events("hook-failure"))
            conversations = {e.get("conversation") for e in event_log.read_events("injection")}
        assert (f"{name}-0" in conversations) == is_recalling, name
        yield Measurement(name, ratio, limit=RECALL_LIMIT if is_recalling else IDLE_LIMIT)


def _generate_lock_file():
    padding = "0" * (LOCK_FILE_SIZE // PACKAGE_COUNT)
    return "".join(
        f'[[package]]\nname = "package-{number}"\nversion = "2.1.0"\nhash = "{padding}"\n'
        for number in range(PACKAGE_COUNT)
    )


def _generate_scoped_genes():
    """Yield genes of which every second one applies in the project."""
    for number, gene in enumerate(corpus.generate_genes(GENE_COUNT, seed=1)):
        version_range = "<2" if number % 2 else ">=2,<3"
        packages = {f"package-{number % PACKAGE_COUNT}": version_range}
        gene["applies_to"] = {"repositories": ["."], "packages": packages}
        if number < TRIGGER_COUNT and number % 4 < 2:
            gene["triggers"] = {"commands": [f"tool{number}x deploy --force"]}
        elif number < TRIGGER_COUNT:
            gene["triggers"] = {"paths": [f"area-{number}/**/*.sql"]}
        yield gene


def _build_call(tool_name, **tool_input):
    return {"hook_event_name": "PreToolUse", "tool_name": tool_name, "tool_input": tool_input}


def _build_failure(error):
    call = _build_call("Bash", command="make test")
    return {**call, "hook_event_name": "PostToolUseFailure", "error": error}


def _time_hook(user, payload, name, repetition):
    event = {"session_id": f"{name}-{repetition}", "cwd": str(user.cwd), "tool_use_id": "call"}
    stdin = json.dumps(event | payload).encode()
    return time_command([EVOX, "hook", "claude-code"], user=user, stdin=stdin)
