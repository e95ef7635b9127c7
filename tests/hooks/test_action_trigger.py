"""The action trigger (T2)."""

import pytest

from evox_git.hooks.shell_paths import list_accessed_paths
from evox_git.text.shell import parse_command_line
from tests.support.fake_hosts import NO_OUTPUT, ClaudeCode, read_journal
from tests.support.users import run_git

PUSH_FIX = "Push with --force-with-lease."
LOCK_FIX = "Change pyproject.toml, and run uv lock."


@pytest.fixture
def triggered_genes(user, tmp_path):
    user.cwd = tmp_path / "project"
    run_git(tmp_path, "init", user.cwd)
    for trigger, avoid, fix in [
        ("--on-command=git push --force", "Overwriting a colleague's commits.", PUSH_FIX),
        ("--on-path=uv.lock", "Editing the lock file by hand.", LOCK_FIX),
    ]:
        text_options = ["--summary", avoid, "--avoid", avoid, "--fix", fix]
        user.run_json("deposit", trigger, *text_options, "--auto-approve")


@pytest.mark.usefixtures("triggered_genes")
def test_hook_blocks_call_once_when_command_is_trigger(host):
    assert host.run_command("git push origin topic") == NO_OUTPUT
    command = "git fetch && sudo git push --force origin topic"
    output = host.run_command(command)
    assert PUSH_FIX in output.text
    assert output.blocked
    # Some hosts report the blocked call as a failure.
    assert host.finish_command(command, f"Blocked by a hook: {output.text}", 1) == NO_OUTPUT
    assert host.run_command(command) == NO_OUTPUT
    assert read_journal("error") == []


@pytest.mark.usefixtures("triggered_genes")
def test_hook_delivers_fix_without_blocking_when_trigger_path_is_read(host):
    output = host.run_command("cat uv.lock")
    assert output.text.count(LOCK_FIX) == 1
    assert not output.blocked


@pytest.mark.usefixtures("triggered_genes")
def test_hook_blocks_write_to_trigger_path_when_conversation_is_in_holdout(user, claude):
    user.run_json("config", "--holdout", "100")
    assert claude.submit_prompt("Stop editing the lock file by hand.") == NO_OUTPUT
    arguments = {"file_path": str(user.cwd / "uv.lock")}
    assert claude.send_tool_event("PreToolUse", "Edit", arguments).blocked


def test_hook_injects_nothing_before_call_when_only_text_is_similar(claude, add_search_result):
    add_search_result(1.0, "Run `pip install opencv-python`.")
    assert claude.start_command("pip install cv2") == NO_OUTPUT


@pytest.mark.parametrize(
    ("command", "expected_reads", "expected_writes"),
    [
        ("grep -n name a b > c", ["/p/a", "/p/b"], ["/p/c"]),
        ("sed -i s/a/b/ c", [], ["/p/c"]),
        ("sed s/a/b/ c | tee -a d", ["/p/c"], ["/p/d"]),
        ("cd web && cp a ../b 2>/dev/null", [], ["/p/b"]),
        ("git add a; echo b", [], []),
    ],
)
def test_list_accessed_paths_separates_reads_from_writes(command, expected_reads, expected_writes):
    paths = list_accessed_paths(parse_command_line(command), "/p")
    assert paths == (expected_reads, expected_writes)


@pytest.mark.usefixtures("triggered_genes")
@pytest.mark.parametrize(
    ("command", "other_command"),
    [("git push --force origin topic", "git push --force"), ("cat a/uv.lock", "cat uv.lock")],
)
def test_negate_silences_only_that_call_when_trigger_is_not_relevant(user, command, other_command):
    ClaudeCode(user).run_command(command)
    [injection] = read_journal("injection")
    user.run_json("negate", *injection["genes"], "--cause", "not-relevant")
    next_conversation = ClaudeCode(user, "next")
    assert next_conversation.run_command(command) == NO_OUTPUT
    assert next_conversation.run_command(other_command) != NO_OUTPUT
