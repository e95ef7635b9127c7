"""The prompt and stop triggers (T1, T5), and the handling of events common to all triggers."""

import pytest

from tests.support.fake_hosts import NO_OUTPUT, Cursor, Hermes, OpenClaw, Pi, read_journal
from tests.support.sample_app import FAILING_COMMAND, find_offered_command
from tests.support.users import GENES

YAML = GENES["yaml"]


def test_task_injects_fix_once_and_requests_no_feedback_when_outcome_is_observed(user, host):
    user.deposit("yaml")

    assert host.submit_prompt("Make app.py run.") == NO_OUTPUT
    output = host.run_command(FAILING_COMMAND, YAML["error"], 1)
    assert YAML["fix"] in output.text
    assert not output.blocked
    assert host.run_command(FAILING_COMMAND, YAML["error"], 1) == NO_OUTPUT
    assert host.run_command("pip install PyYAML && python3 app.py", "ok") == NO_OUTPUT
    assert host.stop_turn() == NO_OUTPUT

    expected_kinds = ["session-open", "error", "injection", "error", "fix", "session-close"]
    events = read_journal(*set(expected_kinds))
    assert [event["kind"] for event in events] == expected_kinds
    assert events[1]["text"] == YAML["error"]
    assert {(event["host"], event["conversation"]) for event in events} == {(host.name, "one")}


def test_stop_requests_feedback_once_when_no_outcome_is_observed(user, host, monkeypatch):
    monkeypatch.setenv("EVOX_HOOKS", "followup")
    gene_id = user.deposit("yaml")["id"]
    host.run_command(FAILING_COMMAND, YAML["error"], 1)

    request = host.stop_turn()

    assert request.blocked
    expected_command = f"evox hit {gene_id[:12]} --host {host.name}"
    assert find_offered_command(request.text, "hit") == expected_command
    assert host.stop_turn() == NO_OUTPUT


def test_stop_keeps_final_answer_when_run_is_headless(user, claude, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    user.deposit("yaml")
    assert claude.run_command(FAILING_COMMAND, YAML["error"], 1).text
    assert claude.stop_turn() == NO_OUTPUT


def test_error_injects_fix_again_when_context_was_compacted(user, claude):
    user.deposit("yaml")
    claude.run_command(FAILING_COMMAND, YAML["error"], 1)
    claude.send_event("PreCompact", trigger="auto")
    assert YAML["fix"] in claude.run_command(FAILING_COMMAND, YAML["error"], 1).text


def test_prompt_opens_no_session_when_it_is_host_notice(claude):
    claude.submit_prompt("Tidy the changelog.")
    claude.submit_prompt("<task-notification>\n<status>completed</status>\n</task-notification>")
    assert len(read_journal("session-open")) == 1


def test_prompt_injects_gene_once_per_conversation(host, add_search_result):
    add_search_result(0.7, "the fix")

    assert "the fix" in host.submit_prompt("The task.").text
    assert host.submit_prompt("Another task.") == NO_OUTPUT
    host.conversation = "two"
    assert "the fix" in host.submit_prompt("The task.").text


def test_prompt_injects_fix_when_it_contains_error(user, claude):
    user.deposit("yaml")
    assert YAML["fix"] in claude.submit_prompt(f"I get this, help:\n{YAML['error']}").text


def test_prompt_starts_one_background_pull_when_auto_pull_is_on(user, pool, claude, monkeypatch):
    started_commands = []
    monkeypatch.setattr(
        "evox_git.background.run_detached", lambda *argv: started_commands.append(argv)
    )
    claude.submit_prompt("One.")
    assert started_commands == []

    user.run_json("config", "--auto-pull", "on")
    claude.submit_prompt("Two.")
    claude.submit_prompt("Three.")
    assert started_commands == [("evox_git", "pull")]


@pytest.mark.parametrize("uses_mcp", [False, True])
def test_stop_requests_no_feedback_when_agent_already_gave_it(user, claude, uses_mcp):
    gene_id = user.deposit("yaml")["id"]
    claude.run_command(FAILING_COMMAND, YAML["error"], 1)
    if uses_mcp:
        claude.finish_tool("mcp__evox__negate", {"id": gene_id})
    else:
        claude.finish_command(f"/opt/bin/evox hit {gene_id[:8]}", "Recorded.")
    assert claude.stop_turn() == NO_OUTPUT


def test_prompt_requests_feedback_when_previous_turn_could_not_be_extended(user, add_search_result):
    add_search_result(0.7, "the fix")
    hermes = Hermes(user)
    hermes.submit_prompt("The task.")

    assert hermes.send_event("on_session_end") == NO_OUTPUT
    assert len(read_journal("session-close")) == 1
    assert find_offered_command(hermes.submit_prompt("The next task.").text, "hit")
    assert hermes.stop_turn() == NO_OUTPUT


@pytest.mark.parametrize("is_dropped", [True, False])
@pytest.mark.usefixtures("allow_followup")
def test_prompt_repeats_request_only_when_openclaw_dropped_it(user, add_search_result, is_dropped):
    add_search_result(0.7, "the fix")
    openclaw = OpenClaw(user)
    openclaw.submit_prompt("The task.")
    request = openclaw.stop_turn().text
    if not is_dropped:
        prefix = "Before accepting the previous final answer, apply this."
        openclaw.submit_prompt(f"{prefix}\n\n{request}")
    openclaw.call_handler("agent_end")

    output = openclaw.submit_prompt("The next task.")
    assert bool(find_offered_command(output.text, "hit")) == is_dropped
    assert len(read_journal("prompt")) == 2


def test_stop_extends_turn_once_per_task(user, add_search_result):
    pi = Pi(user)
    add_search_result(0.7, "the fix")
    pi.submit_prompt("The task.")
    assert pi.stop_turn().blocked
    add_search_result(0.7, "another fix")
    assert "another fix" in pi.finish_command("make", "error: x", 2).text
    assert pi.stop_turn() == NO_OUTPUT


@pytest.mark.usefixtures("allow_followup")
def test_event_is_handled_once_when_cursor_also_runs_claude_code_hooks(user):
    user.deposit("yaml")
    claude_hooks = Cursor(user)
    claude_hooks.name = "claude-code"
    cursor_hooks = Cursor(user)

    claude_hooks.submit_prompt("Make app.py run.")
    cursor_hooks.submit_prompt("Make app.py run.")
    assert YAML["fix"] in claude_hooks.finish_command(FAILING_COMMAND, YAML["error"], 1).text
    assert cursor_hooks.finish_command(FAILING_COMMAND, YAML["error"], 1) == NO_OUTPUT
    request = claude_hooks.stop_turn().text
    assert request
    assert cursor_hooks.stop_turn() == NO_OUTPUT
    # Cursor submits a follow-up message as a prompt.
    claude_hooks.submit_prompt(request)
    cursor_hooks.submit_prompt(request)
    assert [event["host"] for event in read_journal("prompt", "error")] == ["cursor", "cursor"]
