"""The messages that hooks show to the user."""

import time

import pytest

from tests.support.sample_app import DEPOSIT_ARGS
from tests.support.users import run_git

PENDING_NOTICE = "evox: 1 deposited fix waits for review. Run `evox review` in a terminal."


def get_user_message(claude, hook_name="UserPromptSubmit"):
    """Send an event that differs from the earlier ones, and return its message for the user."""
    fields = {"prompt": claude.create_call_id(), "cwd": str(claude.user.cwd)}
    payload = {"session_id": claude.conversation, "hook_event_name": hook_name, **fields}
    return claude.send_payload(payload).get("systemMessage", "")


def test_prompt_notifies_once_a_day_when_deposit_is_pending(user, claude, monkeypatch):
    user.deposit("yaml")
    assert get_user_message(claude) == ""
    user.run_json(*DEPOSIT_ARGS)
    assert get_user_message(claude) == PENDING_NOTICE
    claude.conversation = "two"
    assert get_user_message(claude) == ""

    next_day = time.time() + 86_401
    monkeypatch.setattr(time, "time", lambda: next_day)
    assert get_user_message(claude) == PENDING_NOTICE


def test_stop_notifies_when_agent_has_deposited(user, claude):
    user.run_json(*DEPOSIT_ARGS)
    claude.finish_command("evox deposit gene.yaml", "pending")
    assert get_user_message(claude, "Stop") == PENDING_NOTICE


def test_prompt_names_pool_when_deposit_is_in_checkout(user, pool, claude):
    run_git(user.cwd, "switch", "-c", "topic")
    user.run_json(*DEPOSIT_ARGS, "--shareable")
    assert "`evox review --pool " in get_user_message(claude)


def test_prompt_keeps_notice_when_run_is_headless(user, claude, monkeypatch):
    user.run_json(*DEPOSIT_ARGS)
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    assert get_user_message(claude) == ""
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "cli")
    assert get_user_message(claude) == PENDING_NOTICE


def test_prompt_notifies_once_when_project_pool_is_untrusted(user, pool, claude, create_user):
    assert get_user_message(claude) == ""
    claude.user = create_user("colleague")
    claude.user.cwd = user.cwd
    assert "`evox pool trust`" in get_user_message(claude)
    assert get_user_message(claude) == ""


@pytest.mark.parametrize("has_hooks", [True, False])
def test_prompt_suggests_join_only_when_hooks_are_committed(user, claude, tmp_path, has_hooks):
    user.cwd = tmp_path / "project"
    run_git(tmp_path, "init", user.cwd)
    (user.cwd / ".claude").mkdir()
    if has_hooks:
        user.run_json("install", "claude-code", "--project", "--yes")
    assert ("`evox join`" in get_user_message(claude)) == has_hooks
    assert get_user_message(claude) == ""
