"""`evox hook` with captured payloads, and with failures that must never block an agent."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evox_git.api.deposit import deposit
from evox_git.hooks import entry_point, tool_results
from evox_git.hosts.registry import HOOK_HOSTS
from evox_git.journal import state
from tests.support import corpus
from tests.support.fake_hosts import NO_OUTPUT, ClaudeCode, read_journal
from tests.support.sample_app import DEPOSIT_ARGS, ERROR, FAILING_COMMAND, FIX
from tests.support.users import GENES

YAML = GENES["yaml"]
CAPTURED_HOSTS = ("claude-code", "codex", "pi")
# Indexes into a captured session.
PROMPT_INDEX = 1
FAILURE_INDEX = 3
SUCCESS_INDEX = 5
STOP_INDEX = 6

JSON_KEYS = st.sampled_from(["text", "content", "command", "exit_code", "result"])
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda values: st.lists(values, max_size=2) | st.dictionaries(JSON_KEYS, values),
    max_leaves=4,
)


def read_payloads(host_name):
    """Return the payloads that the real host sent in a session with the sample application."""
    path = Path(__file__).with_name("payloads") / f"{host_name}.jsonl"
    return path.read_text(encoding="utf-8").splitlines()


def replay_session(user, host_name):
    """Send the captured payloads of `host_name`, and return the non-empty responses."""
    results = [user.run("hook", host_name, stdin=line) for line in read_payloads(host_name)]
    assert {(result.exit_code, result.stderr) for result in results} == {(0, "")}
    return [result.stdout for result in results if result.stdout]


def assert_no_response(result):
    assert result.exit_code == 0
    assert result.stdout == ""


def run_with_import_log(user, payload):
    """Run a Claude Code hook process, and return its stdout and the modules that it imported."""
    process = user.start_process(
        "hook", "claude-code", python_options=["-X", "importtime"], stdin=subprocess.PIPE
    )
    stdout, stderr = process.communicate(payload)
    return stdout, {line.rpartition("|")[2].strip() for line in stderr.splitlines()}


@pytest.mark.parametrize("host_name", CAPTURED_HOSTS)
def test_captured_session_receives_fix_and_no_feedback_request(user, host_name):
    gene_id = user.run_json(*DEPOSIT_ARGS, "--auto-approve")["deposited"][0]["id"]
    (injection,) = replay_session(user, host_name)

    assert FIX in injection
    assert [event["genes"] for event in read_journal("outcome")] == [[gene_id]]
    assert [event["text"].splitlines()[-1] for event in read_journal("error")] == [ERROR]


@pytest.mark.parametrize("host_name", CAPTURED_HOSTS)
def test_captured_session_receives_offer_and_writes_only_journal_when_no_pool(user, host_name):
    (offer,) = replay_session(user, host_name)

    assert "evox deposit" in offer
    assert [path.name for path in user.home.iterdir() if path.is_dir()] == ["journal"]
    assert host_name in state.read_last_hook_calls()


def test_start_event_resets_state_when_conversation_has_no_id(user):
    first_responses = replay_session(user, "pi")
    assert first_responses
    assert replay_session(user, "pi") == first_responses


def test_hook_does_nothing_when_mode_is_off(user, monkeypatch):
    monkeypatch.setenv("EVOX_HOOKS", "off")
    assert replay_session(user, "claude-code") == []
    assert not user.home.exists()


def test_hook_requests_no_feedback_when_mode_is_no_followup(user, monkeypatch):
    user.run_json(*DEPOSIT_ARGS, "--auto-approve")
    monkeypatch.setenv("EVOX_HOOKS", "no-followup")
    (injection,) = replay_session(user, "claude-code")
    assert FIX in injection


@pytest.mark.parametrize("host_name", HOOK_HOSTS)
@pytest.mark.parametrize("payload", [b"", b"{", b"[]", b"{}", b"\xff\xfe\0", b"[" * 100_000])
def test_hook_logs_failure_when_payload_is_invalid(user, host_name, payload):
    assert_no_response(user.run("hook", host_name, stdin=payload))
    assert [event["host"] for event in read_journal("hook-failure")] == [host_name]


@pytest.mark.parametrize("arguments", [[], ["vim"], ["--wrong"], ["../../x"], ["pi", "--json"]])
def test_hook_exits_with_zero_when_arguments_are_invalid(user, arguments):
    assert_no_response(user.run("hook", *arguments, stdin=read_payloads("pi")[0]))


def test_hook_injects_fix_when_payload_has_bom_and_invalid_utf8(user):
    user.run_json(*DEPOSIT_ARGS, "--auto-approve")
    payload = read_payloads("claude-code")[FAILURE_INDEX].encode()
    payload = b"\xef\xbb\xbf" + payload.replace(b"Traceback", b"\xff\\ud800 Traceback") + b"\r\n"
    assert FIX in user.run("hook", "claude-code", stdin=payload).stdout


def test_hook_injects_fix_when_output_is_ten_megabytes(user, host, monkeypatch):
    # For speed, only one host uses the real limit. The others differ only in their payloads.
    if host.name != "claude-code":
        monkeypatch.setattr(tool_results, "MAX_TEXT_LENGTH", 2000)
    user.deposit("yaml")
    command_output = "compiling one more unit\n" * 440_000 + YAML["error"]

    output = host.finish_command(FAILING_COMMAND, command_output, 1)

    assert YAML["fix"] in output.text
    assert len(output.text) < 10_000
    assert sum(path.stat().st_size for path in (user.home / "journal").rglob("*.json*")) < 20_000


def test_hook_records_events_when_prompt_or_command_is_ten_megabytes(claude):
    filler = "word " * 2**21
    assert claude.submit_prompt(filler) == NO_OUTPUT
    assert claude.run_command(f"rm {filler}", "error: too long", 2) == NO_OUTPUT
    assert len(read_journal("prompt", "error")) == 2


def test_hook_logs_failure_when_payload_exceeds_limit(user, monkeypatch):
    monkeypatch.setattr(entry_point, "MAX_PAYLOAD_BYTES", 100)
    assert_no_response(user.run("hook", "pi", stdin=read_payloads("pi")[FAILURE_INDEX]))
    assert "exceeds the limit of 100 bytes" in read_journal("hook-failure")[0]["text"]


def test_hook_uses_other_pools_when_one_is_missing(user, pool, claude):
    user.deposit("yaml")
    user.cwd = pool.parent
    pool.rename(pool.with_name("moved"))
    assert YAML["fix"] in claude.run_command(FAILING_COMMAND, YAML["error"], 1).text


def test_hook_logs_failure_with_hook_name_when_settings_are_corrupt(user):
    user.home.mkdir(parents=True)
    (user.home / "settings.json").write_text("{", encoding="utf-8")

    assert_no_response(user.run("hook", "codex", stdin=read_payloads("codex")[PROMPT_INDEX]))
    (failure,) = read_journal("hook-failure")
    assert failure["hook"] == "UserPromptSubmit"
    assert "settings.json" in failure["text"]


def test_hook_sends_no_response_when_home_cannot_be_created(user, tmp_path):
    (tmp_path / "file").touch()
    user.home = tmp_path / "file" / "home"
    assert replay_session(user, "claude-code") == []


@pytest.mark.skipif(sys.platform != "linux", reason="drops root's capabilities with setpriv")
def test_hook_injects_fix_but_never_blocks_when_home_is_read_only(user):
    user.run_json(*DEPOSIT_ARGS, "--auto-approve")
    ClaudeCode(user, "warm").submit_prompt("Warm the index.")
    command = [sys.executable, "-m", "evox_git", "hook", "claude-code"]
    if os.geteuid() == 0:
        command = ["setpriv", "--bounding-set=-dac_override", *command]
    initial_events = read_journal()
    responses = []

    subprocess.run(["chmod", "-R", "a-w", user.home], check=True)
    try:
        for payload in read_payloads("claude-code")[FAILURE_INDEX : STOP_INDEX + 1]:
            process = subprocess.run(command, input=payload, capture_output=True, encoding="utf-8")
            assert process.returncode == 0
            assert process.stderr == ""
            responses.append(process.stdout)
    finally:
        subprocess.run(["chmod", "-R", "u+w", user.home], check=True)

    assert FIX in responses[0]
    assert '"deny"' not in "".join(responses)
    assert '"block"' not in "".join(responses)
    assert read_journal() == initial_events


def test_hook_exits_with_zero_when_host_closes_stdout(user):
    user.run_json(*DEPOSIT_ARGS, "--auto-approve")
    with user.start_process("hook", "claude-code", stdin=subprocess.PIPE) as process:
        process.stdout.close()
        process.stdin.write(read_payloads("claude-code")[FAILURE_INDEX])
        process.stdin.close()
        assert process.wait() == 0


def test_hook_imports_no_slow_module_and_no_other_host(user):
    user.run_json(*DEPOSIT_ARGS, "--auto-approve")
    ClaudeCode(user, "warm").submit_prompt("Warm the index.")
    forbidden_modules = {"git", "pydantic", "ruamel.yaml", "nacl", "mcp", "argparse", "subprocess"}
    forbidden_modules |= {"typing", "evox_git.hosts.claude_code.install"}
    forbidden_modules |= {f"evox_git.hosts.{name}" for name in HOOK_HOSTS if name != "claude-code"}
    payloads = read_payloads("claude-code")

    _, idle_modules = run_with_import_log(user, payloads[SUCCESS_INDEX])
    assert idle_modules & {*forbidden_modules, "_sqlite3"} == set()

    stdout, search_modules = run_with_import_log(user, payloads[FAILURE_INDEX])
    assert FIX in stdout
    assert "_sqlite3" in search_modules
    assert search_modules & forbidden_modules == set()


def test_hook_does_not_fail_when_payload_field_has_wrong_type(user, host):
    payloads = []

    def capture_payload(payload):
        payloads.append(payload)
        return {}

    host.send_payload = capture_payload
    host.submit_prompt("Do it.")
    host.run_command("rm x", "error: x", 1)
    host.run_command("rm -f x")
    host.stop_turn()

    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    @given(st.data())
    def check_mutated_payload(data):
        payload = data.draw(st.sampled_from(payloads))
        field = data.draw(st.sampled_from(sorted(payload.keys() - {"type", "hook_event_name"})))
        mutated_payload = {**payload, field: data.draw(JSON_VALUES)}
        result = user.run("hook", host.name, stdin=json.dumps(mutated_payload))
        assert result.exit_code == 0
        assert result.stderr == ""

    check_mutated_payload()


@pytest.mark.slow
def test_hook_builds_index_in_background_when_pool_is_large(user):
    deposit(corpus.generate_genes(3000, seed=1), approve=True)
    user.deposit("yaml")
    shutil.rmtree(user.home / "cache")

    def report_error(conversation):
        return ClaudeCode(user, conversation).run_command(FAILING_COMMAND, YAML["error"], 1)

    assert report_error("cold") == NO_OUTPUT
    for attempt in range(600):
        output = report_error(f"attempt-{attempt}")
        if output.text:
            break
        time.sleep(0.2)
    assert YAML["fix"] in output.text
