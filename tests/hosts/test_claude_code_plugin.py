"""The Claude Code plugin in this repository's marketplace."""

import json
from pathlib import Path

import pytest

from evox_git import __version__
from tests.support.real_hosts import create_host_sandbox
from tests.support.sample_app import DEPOSIT_ARGS, FAILING_COMMAND, FIX, write_app
from tests.support.scripted_model import ShellCall, ToolCall, make_script

REPOSITORY = Path(__file__).parents[2]
PLUGIN_DIRECTORY = REPOSITORY / ".claude-plugin/evox"


def test_plugin_has_package_version():
    manifest = json.loads((PLUGIN_DIRECTORY / ".claude-plugin/plugin.json").read_bytes())
    assert manifest["version"] == __version__


@pytest.mark.skipif("sys.platform == 'win32'", reason="the plugin's commands are for a POSIX shell")
def test_plugin_has_same_hooks_as_project_install(user):
    user.run_json("install", "claude-code", "--project", "--yes")
    settings = json.loads((user.cwd / ".claude/settings.json").read_bytes())
    plugin_settings = json.loads((PLUGIN_DIRECTORY / "hooks/hooks.json").read_bytes())
    assert plugin_settings["hooks"] == settings["hooks"]


@pytest.mark.hosts
def test_session_receives_fix_when_plugin_is_installed_from_marketplace(tmp_path):
    with create_host_sandbox(tmp_path, "claude") as sandbox:
        write_app(sandbox.project)
        for command in (
            ("evox", *DEPOSIT_ARGS, "--auto-approve"),
            ("claude", "plugin", "validate", REPOSITORY),
            ("claude", "plugin", "marketplace", "add", REPOSITORY),
            ("claude", "plugin", "install", "evox@evox-git"),
        ):
            process = sandbox.run_command(*command)
            assert process.returncode == 0, process.stdout + process.stderr
        tool = "mcp__plugin_evox_evox__recall"
        recall_call = ToolCall(tool, {"query": "Bake bread."})
        sandbox.model.script = make_script(ShellCall(FAILING_COMMAND), recall_call, "Done.")
        sandbox.run_host("claude", "Make app.py run.", "--allowedTools", tool)

    assert FIX in sandbox.model.requests[1].text
    assert "No known fix matches." in sandbox.model.requests[2].tool_results[1]
