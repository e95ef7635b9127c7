"""Which genes are injected into a conversation, and the size limits."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from evox_git.hooks.injection import MAX_RESPONSE_BYTES, MAX_TASK_BYTES
from evox_git.hooks.triggers import handle_event
from evox_git.hosts.events import EventKind, HookEvent
from tests.support.fake_hosts import NO_OUTPUT, read_journal
from tests.support.sample_app import FAILING_COMMAND
from tests.support.users import GENES

YAML = GENES["yaml"]


def test_hook_injects_nothing_when_gene_is_pending_or_untrusted(user, create_user, claude):
    user.deposit("yaml", approve=False)
    other_user = create_user("other")
    other_user.run_json("init", "untrusted")
    other_user.cwd = user.cwd = user.cwd / "untrusted"
    other_user.deposit("locked", "--shareable")

    assert user.recall_ids("locked")
    assert claude.run_command(FAILING_COMMAND, GENES["locked"]["error"], 1) == NO_OUTPUT
    assert claude.run_command(FAILING_COMMAND, YAML["error"], 1) == NO_OUTPUT


def test_hook_skips_gene_when_agent_recalled_it(user, claude):
    user.deposit("yaml")
    recall_output = user.run("recall", "--error", YAML["error"]).stdout
    claude.finish_command("evox recall --error x", recall_output)
    assert claude.run_command(FAILING_COMMAND, YAML["error"], 1) == NO_OUTPUT


@pytest.mark.parametrize("recall_output", ["No known fix fits.", "FIX: Check out 0123456789ab."])
def test_stop_requests_no_feedback_when_agent_recall_had_no_result(claude, recall_output):
    claude.finish_command("evox recall --error x", recall_output)
    assert claude.stop_turn() == NO_OUTPUT


def test_hook_injects_gene_again_when_event_is_from_subagent(user, claude):
    user.deposit("yaml")
    assert claude.finish_command(FAILING_COMMAND, YAML["error"], 1).text
    assert claude.finish_command(FAILING_COMMAND, YAML["error"], 1, agent_id="explorer").text


def test_injection_respects_response_and_task_limits(claude, add_search_result):
    for _ in range(20):
        add_search_result(0.7, "汉" * 900)
    outputs = [claude.finish_command(f"make {number}", "error: x", 2) for number in range(6)]
    sizes = [len(output.text.encode()) for output in outputs]

    assert 0 < max(sizes) <= MAX_RESPONSE_BYTES
    assert sum(sizes) <= MAX_TASK_BYTES
    assert sizes[-1] == 0
    assert sum(len(event["genes"]) for event in read_journal("injection")) == 6
    assert claude.submit_prompt("The next task.").text


def test_injection_replaces_gene_with_show_command_when_too_long(claude, add_search_result):
    add_search_result(0.8, "step " * 1500)
    add_search_result(0.7, "the short fix")

    text = claude.finish_command("make", "error: x", 2).text

    assert "evox show 000000000000" in text
    assert "step" not in text
    assert "the short fix" in text


def test_handle_event_injects_gene_once_when_hooks_run_concurrently(add_search_result):
    add_search_result(0.7, "the fix")
    fields = {"host": "pi", "conversation": "one", "tool": "bash", "text": "error", "failed": True}
    events = [HookEvent(EventKind.RESULT, call_id=str(number), **fields) for number in range(16)]
    with ThreadPoolExecutor(8) as executor:
        responses = list(executor.map(handle_event, events))
    assert sum(bool(response.text) for response in responses) == 1
