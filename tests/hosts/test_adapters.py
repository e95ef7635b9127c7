"""The host-specific parts of hook events and responses."""

import json

import pytest

from evox_git.hosts.events import EventKind, HookEvent, HookResponse
from evox_git.hosts.notices import is_host_notice
from evox_git.hosts.registry import HOOK_HOSTS, get_host
from tests.support.fake_hosts import Copilot, OpenCode, read_journal
from tests.support.sample_app import DEPOSIT_ARGS, ERROR, FAILING_COMMAND, FIX, WORKING_COMMAND

PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n+*** Add File: c\n*** End Patch"
TASK_NOTICE = "<task-notification>\n<status>completed</status>\n</task-notification>"


def parse_event(host, hook_name, **payload):
    return get_host(host).load_module("adapter").parse_event(hook_name, payload)


def format_response(host, event_kind, response):
    adapter = get_host(host).load_module("adapter")
    hook_name = next(name for name, kind in adapter.EVENTS.items() if kind == event_kind)
    return adapter.format_response(hook_name, {}, response)


@pytest.mark.parametrize(
    ("tool", "arguments", "expected_paths", "expected_is_write"),
    [
        ("Read", {"file_path": "a.py"}, ["a.py"], False),
        ("MultiEdit", {"file_path": "a.py"}, ["a.py"], True),
        ("write", {"filePath": "a.py"}, ["a.py"], True),
        ("replace", {"file_path": "a.py"}, ["a.py"], True),
        ("read_many_files", {"paths": ["a.py", 1, "b.py"]}, ["a.py", "b.py"], False),
        ("str_replace_editor", {"command": "view", "path": "a.py"}, ["a.py"], False),
        ("mcp__editor__read_file", {"path": "a.py"}, ["a.py"], False),
        ("apply_patch", {"command": PATCH}, ["a.py", "b.py"], True),
        ("Bash", {"command": "cat a.py"}, [], False),
    ],
)
def test_event_lists_paths_of_file_tool(tool, arguments, expected_paths, expected_is_write):
    event = HookEvent(EventKind.ACTION, tool=tool, arguments=arguments)
    assert event.paths == expected_paths
    assert event.is_write == expected_is_write


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        (TASK_NOTICE, True),
        (f"<system-reminder>x</system-reminder>\n{TASK_NOTICE}", True),
        ("<system-reminder>x</system-reminder>", True),
        ("<system-reminder>x</system-reminder>\nFix the build.", False),
        ("<system-reminder>x</system-reminder>Fix it.<system-reminder>y</system-reminder>", False),
        ("Why does <task-notification> appear?", False),
        ("<div> is misaligned", False),
    ],
)
def test_is_host_notice_is_true_only_without_user_text(prompt, expected):
    assert is_host_notice(prompt) == expected


@pytest.mark.parametrize(
    ("host", "hook_name", "payload"),
    [
        ("claude-code", "UserPromptSubmit", {"prompt": TASK_NOTICE}),
        ("codex", "UserPromptSubmit", {"prompt": "<subagent_notification>{}"}),
        ("copilot", "UserPromptSubmit", {"prompt": "<system_notification>Done."}),
        ("hermes", "pre_llm_call", {"extra": {"user_message": "[IMPORTANT: Background process 1"}}),
        ("openclaw", "before_prompt_build", {"prompt": "[OpenClaw heartbeat poll]"}),
        ("opencode", "chat.message", {"prompt": []}),
        ("gemini", "PreCompress", {"trigger": "auto"}),
    ],
)
def test_parse_event_returns_none_when_payload_is_notice(host, hook_name, payload):
    assert parse_event(host, hook_name, **payload) is None


@pytest.mark.parametrize("host", HOOK_HOSTS)
def test_parse_event_reports_compaction(host):
    events = get_host(host).load_module("adapter").EVENTS
    hook_name = next(name for name, kind in events.items() if kind == EventKind.COMPACT)
    assert parse_event(host, hook_name, trigger="manual").kind == EventKind.COMPACT


@pytest.mark.parametrize(("source", "expected"), [("exec", True), ("cli", False)])
def test_codex_event_is_headless_when_session_source_is_exec(tmp_path, source, expected):
    path = tmp_path / "rollout.jsonl"
    record = {"type": "session_meta", "payload": {"source": source}}
    path.write_text(json.dumps(record, separators=(",", ":")), encoding="utf-8")
    assert parse_event("codex", "Stop", transcript_path=str(path)).is_headless == expected


@pytest.mark.parametrize(
    ("host", "expected_text"),
    [
        ("claude-code", '"permissionDecision": "ask"'),
        ("copilot", '"permissionDecision": "ask"'),
        ("openclaw", '"requireApproval"'),
        ("pi", '"asksUser": true'),
        ("codex", '"permissionDecision": "deny"'),
        ("cursor", '"permission": "deny"'),
        ("gemini", '"decision": "deny"'),
        ("hermes", '"decision": "block"'),
        ("opencode", '"reason"'),
    ],
)
def test_format_response_asks_or_denies_when_response_asks_user(host, expected_text):
    output = format_response(host, EventKind.ACTION, HookResponse("Confirm.", asks_user=True))
    assert expected_text in json.dumps(output)


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini", "pi"])
def test_format_response_does_not_extend_turn_when_it_has_only_user_message(host):
    output = format_response(host, EventKind.STOP, HookResponse(user_message="One is pending."))
    assert list(output.values()) == ["One is pending."]


def test_copilot_event_lists_paths_when_tool_input_is_patch():
    event = parse_event("copilot", "PreToolUse", tool_name="Edit", tool_input=PATCH)
    assert event.paths == ["a.py", "b.py"]


def test_copilot_event_has_unknown_status_when_command_is_still_running():
    result = {"text_result_for_llm": "building\n<shellId: 0 is still running>"}
    event = parse_event("copilot", "PostToolUse", tool_name="Bash", tool_result=result)
    assert event.failed is None


def test_hook_injects_fix_when_copilot_runs_claude_code_hooks(user):
    user.run_json(*DEPOSIT_ARGS, "--auto-approve")
    copilot = Copilot(user)
    copilot.name = "claude-code"

    assert FIX in copilot.finish_command(FAILING_COMMAND, ERROR, 1).text
    assert [event["host"] for event in read_journal("error")] == ["copilot"]


def test_opencode_task_receives_fix_and_closes_session(user):
    user.run_json(*DEPOSIT_ARGS, "--auto-approve")
    opencode = OpenCode(user)
    opencode.submit_prompt("Make app.py run.")

    assert FIX in opencode.run_command(FAILING_COMMAND, ERROR, 1).text
    opencode.run_command(WORKING_COMMAND)
    opencode.stop_turn()
    assert [event["outcome"] for event in read_journal("session-close")] == ["completed"]
