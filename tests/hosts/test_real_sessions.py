"""One headless session of each real host. Only the model is scripted."""

import json

import pytest

from evox_git.index.pool_set import PoolSet
from tests.support.fake_hosts import read_journal
from tests.support.real_hosts import HOST_NAMES, create_host_sandbox
from tests.support.sample_app import (
    APP_OUTPUT,
    DEPOSIT_ARGS,
    FAILING_COMMAND,
    FIX,
    WORKING_COMMAND,
    write_app,
)
from tests.support.scripted_model import ShellCall, make_script

pytestmark = pytest.mark.hosts

PROMPT = "Make app.py run."
ANSWER = "It runs now."


@pytest.fixture
def sandbox(program, tmp_path):
    """A sandbox with the sample application and its approved fix."""
    with create_host_sandbox(tmp_path, program) as sandbox:
        write_app(sandbox.project)
        run_evox(sandbox, *DEPOSIT_ARGS, "--auto-approve")
        yield sandbox
        with sandbox.use_environment():
            assert read_journal("hook-failure") == []


def run_evox(sandbox, *arguments):
    process = sandbox.run_command("evox", *arguments, "--json")
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


def script_commands(sandbox, *commands):
    """Script the model to run `commands`, and return the list that receives its requests."""
    get_next_reply = make_script(*map(ShellCall, commands), ANSWER)
    requests = []

    def get_reply(request):
        if not request.tools:  # Some hosts also request a title for the session.
            return "Title"
        requests.append(request)
        return get_next_reply(request)

    sandbox.model.script = get_reply
    return requests


@pytest.mark.parametrize("program", HOST_NAMES)
def test_fix_reaches_next_request_when_command_fails(sandbox, program):
    run_evox(sandbox, "install", HOST_NAMES[program], "--yes")
    approval_command = "touch approved; evox approve abcdef"
    requests = script_commands(sandbox, FAILING_COMMAND, approval_command, WORKING_COMMAND)

    process = sandbox.run_host(program, PROMPT)

    assert process.returncode == 0, process.stderr
    assert ANSWER in process.stdout
    # The fix is injected once, and no turn follows the answer.
    assert [request.text.count(FIX) for request in requests] == [0, 1, 1, 1]
    assert APP_OUTPUT in requests[-1].tool_results[-1]
    assert not (sandbox.project / "approved").exists()


@pytest.mark.parametrize(
    ("program", "host"),
    [("copilot", "copilot"), ("copilot", "claude-code"), ("opencode", "opencode")],
)
def test_fix_reaches_next_request_when_installed_in_project(sandbox, program, host):
    run_evox(sandbox, "install", host, "--project", "--yes")
    requests = script_commands(sandbox, FAILING_COMMAND)

    sandbox.run_host(program, PROMPT)

    assert [request.text.count(FIX) for request in requests] == [0, 1]
    assert any(name.endswith("negate") for name in requests[-1].tools)


@pytest.mark.parametrize("program", ["openclaw"])
def test_fix_reaches_next_request_when_run_with_openclaw_agent_exec(sandbox, program):
    run_evox(sandbox, "install", "openclaw", "--yes")
    requests = script_commands(sandbox, FAILING_COMMAND)
    sandbox.model.chat_host = program

    sandbox.run_command(
        program, "agent", "exec", PROMPT, "--cwd", sandbox.project, cwd=sandbox.home
    )

    assert [request.text.count(FIX) for request in requests] == [0, 1]


@pytest.mark.parametrize("program", ["gemini"])
def test_gemini_passes_data_directory_when_in_github_actions(sandbox, program):
    run_evox(sandbox, "install", "gemini", "--yes")
    requests = script_commands(sandbox, FAILING_COMMAND)

    sandbox.run_host(program, PROMPT, env={"GITHUB_SHA": "0" * 40})

    assert FIX in requests[-1].text


@pytest.mark.parametrize("program", ["claude"])
def test_claude_code_allows_feedback_when_it_denies_other_commands(sandbox, program):
    run_evox(sandbox, "install", "claude-code", "--yes")
    (gene,) = run_evox(sandbox, "list")["genes"]
    full_path = sandbox.run_command("which", "evox").stdout.strip()
    commands = (f"evox hit {gene['id']}", f"{full_path} negate {gene['id']}", "touch denied")
    script_commands(sandbox, *commands)

    sandbox.run_command("claude", "-p", "--permission-mode", "dontAsk", PROMPT)

    with sandbox.use_environment(), PoolSet.open() as pools:
        assert [entry.verb for entry in pools.find_entries("hit", "negate")] == ["hit", "negate"]
    assert not (sandbox.project / "denied").exists()


@pytest.mark.parametrize("program", ["claude"])
def test_claude_code_receives_fix_again_when_context_was_compacted(sandbox, program):
    run_evox(sandbox, "install", "claude-code", "--yes")
    script_commands(sandbox, FAILING_COMMAND)
    sandbox.run_host(program, PROMPT)
    sandbox.model.script = make_script("<summary>The application failed.</summary>")
    sandbox.run_host(program, "/compact", "--continue")
    requests = script_commands(sandbox, FAILING_COMMAND)

    sandbox.run_host(program, "Try again.", "--continue")

    assert [request.text.count(FIX) for request in requests] == [0, 1]


@pytest.mark.parametrize("program", ["pi"])
def test_pi_expands_skill_when_slash_command_has_no_prefix(sandbox, program):
    run_evox(sandbox, "install", "pi", "--yes")
    skill_path = sandbox.home / ".agents/skills/skill-improve/SKILL.md"
    skill_path.parent.mkdir(parents=True, exist_ok=True)
    skill_text = (
        "---\nname: skill-improve\ndescription: Improves a skill.\n---\nDiagnose it first.\n"
    )
    skill_path.write_text(skill_text, encoding="utf-8")
    requests = script_commands(sandbox)

    sandbox.run_host(program, "/skill-improve deploy-notes")

    assert "Diagnose it first." in requests[0].text
    assert "deploy-notes" in requests[0].text
