"""The error trigger (T3): which tool results count as errors."""

import pytest

from tests.support.fake_hosts import NO_OUTPUT, ClaudeCode, Codex, Gemini, OpenClaw, read_journal
from tests.support.sample_app import FAILING_COMMAND
from tests.support.users import GENES

ERROR = GENES["yaml"]["error"]


def read_errors():
    return [event["text"] for event in read_journal("error")]


@pytest.mark.parametrize(
    ("command", "expected_count"),
    [("python3 app.py 2>&1 | tail -5", 1), ("python3 app.py", 0), ("cat log | tail", 0)],
)
def test_hook_detects_error_in_output_only_when_pipe_masks_status(claude, command, expected_count):
    claude.finish_command(command, ERROR)
    assert len(read_errors()) == expected_count


def test_hook_detects_error_in_output_only_when_codex_transcript_lacks_exit_code(user):
    codex = Codex(user)
    codex.finish_command("make", f"expected: {ERROR}", 0)
    assert read_errors() == []
    codex.send_tool_event("PostToolUse", "Bash", {"command": "make"}, tool_response=ERROR)
    assert len(read_errors()) == 1


def test_hook_ignores_negative_results_but_records_real_failures(host):
    host.finish_command("./is-ready", "", 1)
    host.finish_command("cat build.log; grep x file", ERROR, 1)
    host.finish_command("git diff --exit-code", "-error: a\n+error: b", 1)
    host.finish_command("grep -P x file", "grep: invalid option -- P", 2)
    host.finish_command("make", "", 137)
    assert read_errors() == ["grep: invalid option -- P", "Exit code 137"]


def test_hook_records_no_error_or_fix_when_call_is_unfinished(user, claude):
    gemini = Gemini(user)
    openclaw = OpenClaw(user)
    for host in (claude, gemini, openclaw):
        host.finish_command("make", "error: it broke", 2)

    claude.finish_command("make", "error: stopped", 130, is_interrupt=True)
    claude.finish_tool("Bash", {"command": "make -k", "run_in_background": True})
    gemini.send_shell_report("make -k", "Command was cancelled by user before it could complete.")
    running_result = {"details": {"status": "running"}}
    openclaw.call_tool_handler(
        "tool_result", "exec", args={"command": "make -k"}, result=running_result
    )

    assert [event["text"] for event in read_journal("error", "fix")] == ["error: it broke"] * 3


@pytest.mark.parametrize(
    "report",
    [
        "Output: compiling\nSignal: 9\nProcess Group PGID: 7",
        "Command was automatically cancelled because it exceeded the timeout of 5.0 minutes.",
    ],
)
def test_hook_records_error_when_gemini_reports_signal_or_timeout(user, report):
    Gemini(user).send_shell_report("make", f"<untrusted_context>\n{report}\n</untrusted_context>")
    assert len(read_errors()) == 1


def test_hook_excludes_recalled_text_from_errors(user, claude):
    user.deposit("yaml")
    recalled_text = ClaudeCode(user, "other").run_command(FAILING_COMMAND, ERROR, 1).text

    output = claude.finish_command("./print-notes", f"{recalled_text}\nfatal: bad disk", 1)
    assert output == NO_OUTPUT
    assert claude.finish_command("./print-notes | tail", recalled_text) == NO_OUTPUT
    assert claude.finish_command("evox show 1234 | head", ERROR) == NO_OUTPUT
    assert read_errors() == [ERROR, "fatal: bad disk"]
