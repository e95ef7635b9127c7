"""Hooks and warm recalls are bound by start-up time, so each imported module is a decision."""

import json
import subprocess
import sys

import pytest

from tests.support.users import GENES

# Top-level modules that may load beyond those of a bare interpreter and `json`.
IDLE_HOOK_MODULES = {"evox_git", "__future__", "collections", "contextlib", "gc", "io", "zlib"}
IDLE_HOOK_MODULES |= {"fcntl", "msvcrt"}  # file locks on POSIX and on Windows
RECALLING_HOOK_MODULES = {*IDLE_HOOK_MODULES, "Stemmer", "_sqlite3", "math", "_math_integer"}
RECALL_COMMAND_MODULES = {*RECALLING_HOOK_MODULES, "argparse", "gettext", "importlib"}
SCRIPT = """
import json, sys
initial_modules = set(sys.modules)
from evox_git.cli.main import main
main(sys.argv[1:])
print(json.dumps(sorted({name.partition(".")[0] for name in sys.modules.keys() - initial_modules})))
"""
ERROR = GENES["yaml"]["error"]
TOOL_CALL = {"tool_name": "Bash", "tool_use_id": "1", "tool_input": {"command": "python app.py"}}


def run_with_import_report(user, arguments, event=None):
    """Return the command's output and the top-level modules that it imported."""
    payload = json.dumps({"session_id": "session", "cwd": str(user.cwd), **(event or {})})
    with user.activate():
        command = [sys.executable, "-c", SCRIPT, *arguments]
        stdout = subprocess.check_output(command, input=payload, encoding="utf-8")
    output, _, modules = stdout.rstrip().rpartition("\n")
    # Cython registers pseudo-modules, named after its version, when PyStemmer loads.
    return output, {name for name in json.loads(modules) if "cython" not in name}


@pytest.fixture(autouse=True)
def warm_index(user, pool):
    user.deposit("yaml", "--shareable")
    user.deposit("locked")
    event = {
        "hook_event_name": "UserPromptSubmit",
        "prompt": "Fix the build.",
        "session_id": "warm",
    }
    run_with_import_report(user, ["hook", "claude-code"], event)


@pytest.mark.parametrize("hook_name", ["PreToolUse", "PostToolUse"])
def test_hook_imports_only_allowed_modules_when_idle(user, hook_name):
    event = {"hook_event_name": hook_name, **TOOL_CALL, "tool_response": {"stdout": "ok"}}
    # The first call after a change to a pool caches its triggers.
    run_with_import_report(user, ["hook", "claude-code"], {**event, "session_id": "warm"})
    output, modules = run_with_import_report(user, ["hook", "claude-code"], event)
    assert output == ""
    assert modules - IDLE_HOOK_MODULES == set()


@pytest.mark.parametrize(
    "event",
    [
        {"hook_event_name": "PostToolUseFailure", **TOOL_CALL, "error": ERROR},
        {"hook_event_name": "UserPromptSubmit", "prompt": f"Why do I get {ERROR}?"},
    ],
)
def test_hook_imports_only_allowed_modules_when_it_recalls(user, event):
    output, modules = run_with_import_report(user, ["hook", "claude-code"], event)
    assert "PyYAML" in output
    assert modules - RECALLING_HOOK_MODULES == set()


def test_recall_imports_only_allowed_modules_when_index_is_warm(user):
    output, modules = run_with_import_report(user, ["recall", "--error", ERROR])
    assert "PyYAML" in output
    assert modules - RECALL_COMMAND_MODULES == set()
