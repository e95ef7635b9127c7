"""The installed Pi, OpenClaw and Hermes plugins, loaded and called as those hosts document."""

import ast
import json
import runpy
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from evox_git.installer import command_lines
from tests.support.sample_app import DEPOSIT_ARGS, ERROR, FAILING_COMMAND, FIX

# Loads the plugin at the URL in the first argument. Every other argument is a [handler name, event]
# pair, and the handler's result is printed.
JAVASCRIPT_HOST = """
const [url, ...calls] = process.argv.slice(1);
const { default: plugin } = await import(url);
const handlers = {};
const register = plugin.register ?? plugin;
register({
  on: (name, handler) => (handlers[name] = handler),
  registerAgentToolResultMiddleware: (handler) => (handlers.middleware = handler),
});
const ui = { confirm: async () => process.env.USER_CONFIRMS === "True" };
const context = { sessionId: "one", hasUI: true, ui };
for (const [name, event] of calls.map((call) => JSON.parse(call))) {
  console.log(JSON.stringify((await handlers[name](event, context)) ?? null));
}
"""
ERROR_CONTENT = [{"type": "text", "text": ERROR}]
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")


@pytest.fixture
def approved_gene(user, monkeypatch):
    monkeypatch.setenv("EVOX_HOOKS", "followup")
    user.run_json(*DEPOSIT_ARGS, "--auto-approve")


def install_plugin(user, host):
    """Install evox in `host`, and return the path of the plugin's entry point."""
    return Path(user.run_json("install", host, "--yes")["changes"][0]["path"])


def call_javascript_plugin(path, *calls):
    command = ["node", "--input-type=module", "-e", JAVASCRIPT_HOST, path.as_uri()]
    output = subprocess.check_output([*command, *map(json.dumps, calls)])
    return [json.loads(line) for line in output.splitlines()]


def call_pi_plugin(path):
    """Report a failed command and then a stop, and return the two results."""
    call = {"toolName": "bash", "input": {"command": FAILING_COMMAND}}
    return call_javascript_plugin(
        path.copy(path.with_suffix(".mjs")),
        ("tool_result", {**call, "content": ERROR_CONTENT, "isError": True}),
        ("agent_before_settle", {"outcome": "completed"}),
    )


def call_openclaw_plugin(path):
    """Report a failed command and then a stop, and return the two results."""
    result = {"content": ERROR_CONTENT, "details": {"exitCode": 1}}
    call = {"toolName": "exec", "args": {"command": FAILING_COMMAND}, "result": result}
    return call_javascript_plugin(
        path, ("middleware", call), ("before_agent_finalize", {"stopHookActive": False})
    )


def load_hermes_plugin(path):
    """Return the plugin's handlers by event name."""
    handlers = {}
    runpy.run_path(str(path))["register"](SimpleNamespace(register_hook=handlers.__setitem__))
    return handlers


def call_hermes_plugin(path):
    """Report a failed command and then a stop, and return the two results."""
    handlers = load_hermes_plugin(path)
    result = json.dumps({"output": ERROR, "exit_code": 1})
    call = {"tool_name": "terminal", "args": {"command": FAILING_COMMAND}, "result": result}
    return [
        handlers["transform_tool_result"](session_id="one", status="ok", **call),
        handlers["pre_verify"](session_id="one", attempt=0, changed_paths=[path]),
    ]


@needs_node
def test_pi_plugin_forwards_fix_and_feedback_request(user, approved_gene):
    tool_result, stop_result = call_pi_plugin(install_plugin(user, "pi"))
    assert tool_result["content"][0]["text"] == ERROR
    assert FIX in tool_result["content"][1]["text"]
    assert stop_result["continue"]
    assert "evox hit" in stop_result["entries"][0]["content"]


@needs_node
@pytest.mark.parametrize("is_confirmed", [True, False])
def test_pi_plugin_blocks_approval_unless_user_confirms(user, monkeypatch, is_confirmed):
    monkeypatch.setenv("USER_CONFIRMS", str(is_confirmed))
    path = install_plugin(user, "pi")
    call = {"toolName": "bash", "input": {"command": "evox approve abcdef"}}
    (result,) = call_javascript_plugin(path.copy(path.with_suffix(".mjs")), ("tool_call", call))
    assert (result is None) == is_confirmed


@needs_node
def test_openclaw_plugin_forwards_fix_and_feedback_request(user, approved_gene):
    tool_result, stop_result = call_openclaw_plugin(install_plugin(user, "openclaw"))
    assert tool_result["result"]["content"][0]["text"] == ERROR
    assert FIX in tool_result["result"]["content"][1]["text"]
    assert stop_result["action"] == "revise"
    assert "evox hit" in stop_result["reason"]


def test_hermes_plugin_forwards_fix_and_feedback_request(user, approved_gene):
    tool_result, stop_result = call_hermes_plugin(install_plugin(user, "hermes"))
    assert json.loads(tool_result)["exit_code"] == 1
    assert FIX in json.loads(tool_result)["evox"]
    assert stop_result["action"] == "block"
    assert "evox hit" in stop_result["message"]


def test_hermes_plugin_repeats_fix_when_history_has_new_summary(user, approved_gene):
    handlers = load_hermes_plugin(install_plugin(user, "hermes"))

    def submit_prompt(prompt, history_text):
        history = [{"role": "user", "content": history_text}]
        fields = {"user_message": f"{prompt} {ERROR}", "conversation_history": history}
        return str(handlers["pre_llm_call"](session_id="one", **fields))

    assert FIX in submit_prompt("Fix", "Hello.")
    assert FIX in submit_prompt("Again:", "[CONTEXT COMPACTION] A summary.")
    assert FIX not in submit_prompt("Still:", "[CONTEXT COMPACTION] A summary.")


def test_hermes_plugin_has_python_311_syntax(user):
    source = install_plugin(user, "hermes").read_text(encoding="utf-8")
    module = ast.parse(source, feature_version=(3, 11))
    assert "register" in [node.name for node in module.body if isinstance(node, ast.FunctionDef)]


@pytest.mark.parametrize(
    ("host", "call_plugin"),
    [
        pytest.param("openclaw", call_openclaw_plugin, marks=needs_node),
        ("hermes", call_hermes_plugin),
    ],
)
def test_plugin_returns_nothing_when_evox_is_missing(
    user, monkeypatch, tmp_path, host, call_plugin
):
    monkeypatch.setattr(command_lines, "find_executable", lambda: tmp_path / "evox")
    assert call_plugin(install_plugin(user, host)) == [None, None]
