"""Parsing of sample transcripts from each host."""

import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evox_git.errors import InputError
from evox_git.hooks import notes
from evox_git.hosts import transcripts
from evox_git.hosts.codex.exit_codes import read_exit_code
from evox_git.hosts.transcript_steps import StepKind, TranscriptStep
from evox_git.journal.failures import extract_step_failure
from tests.support.sample_app import FAILING_COMMAND, WORKING_COMMAND
from tests.support.users import GENES

SAMPLE_DIRECTORY = Path(__file__).parents[1] / "data" / "transcripts"
HOST_NAMES = ["claude-code", "codex", "pi"]
CODEX_SAMPLES = ["codex", "codex-code-mode", "codex-missing-item"]
ALL_SAMPLES = sorted({*HOST_NAMES, *CODEX_SAMPLES})
UNEXPECTED_VALUES = [None, True, -1, 1e308, "", "text", "\ud800", [], [None], ["text"], {}]


def get_sample_path(name):
    return SAMPLE_DIRECTORY / f"{name}.jsonl"


def read_steps(path):
    """Return the steps and the problems of the transcript at `path`."""
    problems = []
    return list(transcripts.read_transcript(path, problems)), problems


def read_records(sample_name):
    return [json.loads(line) for line in get_sample_path(sample_name).read_bytes().splitlines()]


def write_records(directory, records):
    path = directory / "transcript.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def extract_failures(steps):
    return [failure for step in steps if (failure := extract_step_failure(step))]


def walk_members(container):
    """Yield a (container, key or index) pair for each value nested in `container`."""
    keys = container if isinstance(container, dict) else range(len(container))
    for key in keys:
        yield container, key
        if isinstance(container[key], dict | list):
            yield from walk_members(container[key])


@pytest.mark.parametrize("host_name", HOST_NAMES)
def test_read_transcript_yields_same_steps_for_each_host(host_name):
    steps, problems = read_steps(get_sample_path(host_name))
    assert problems == []
    assert [step.kind for step in steps] == ["prompt", "call", "result", "call", "result", "answer"]
    assert steps[0].text == "Make app.py run."
    assert steps[-1].text == "Fixed: settings.ini was missing."
    assert {step.host for step in steps} == {host_name}
    assert len(steps[2].conversation) == 36
    assert steps[2].model
    assert 1798898254 < steps[2].timestamp < 1798898511


@pytest.mark.parametrize("sample_name", ALL_SAMPLES)
def test_read_transcript_marks_failed_results(sample_name):
    steps, _ = read_steps(get_sample_path(sample_name))
    results = [(step.command, step.failed) for step in steps if step.kind == StepKind.RESULT]
    assert results == [(FAILING_COMMAND, True), (WORKING_COMMAND, False)]
    (failure,) = extract_failures(steps)
    assert failure.text.startswith("Traceback")


@pytest.mark.parametrize("sample_name", CODEX_SAMPLES)
def test_read_exit_code_returns_code_only_for_known_calls(sample_name):
    path = get_sample_path(sample_name)
    steps, _ = read_steps(path)
    call_ids = [step.call_id for step in steps if step.kind == StepKind.RESULT]
    exit_codes = [read_exit_code(str(path), call_id) for call_id in [*call_ids, "call", ""]]
    assert exit_codes == [1, 0, None, None]


def test_read_exit_code_returns_code_when_output_is_long(tmp_path):
    item = {"id": "c", "aggregated_output": "x" * 500_000, "exit_code": 3}
    path = write_records(tmp_path, [{"payload": {"type": "item_completed", "item": item}}])
    assert read_exit_code(str(path), "c") == 3


def test_read_exit_code_returns_none_when_path_is_directory(tmp_path):
    assert read_exit_code(str(tmp_path), "c") is None


@pytest.mark.parametrize(
    ("output", "expected_failed", "expected_text"),
    [
        ('{"output":"boom","metadata":{"exit_code":2}}', True, "boom"),
        ("Exit code: 1\nWall time: 0 seconds\nOutput:\nboom", True, "boom"),
        ("Exit code: 0\nWall time: 0 seconds\nOutput:\nExit code: 1", False, "Exit code: 1"),
        ("Command blocked by PreToolUse hook:", True, "Command blocked by PreToolUse hook:"),
        ("apply_patch verification failed: x", True, "apply_patch verification failed: x"),
    ],
)
def test_read_transcript_parses_each_codex_output_format(
    tmp_path, output, expected_failed, expected_text
):
    arguments = json.dumps({"command": ["bash", "-lc", "make all"]})
    payloads = [
        {"type": "function_call", "name": "shell", "call_id": "c", "arguments": arguments},
        {"type": "function_call_output", "call_id": "c", "output": output},
    ]
    records = [{"type": "response_item", "payload": payload} for payload in payloads]
    steps, _ = read_steps(write_records(tmp_path, records))
    result = steps[1]
    assert result.command == "make all"
    assert result.failed == expected_failed
    assert result.text == expected_text


def test_read_transcript_strips_injected_text(tmp_path, user):
    user.deposit("yaml")
    recalled_text = user.run("recall", "--error", GENES["yaml"]["error"]).stdout
    assert "PyYAML" in recalled_text
    records = read_records("pi")
    records[7]["message"]["content"][1]["text"] = recalled_text + notes.format_block_notice()
    steps, _ = read_steps(write_records(tmp_path, records))
    assert steps[2].text.endswith("Command exited with code 1")


@pytest.mark.parametrize("host_name", HOST_NAMES)
def test_read_transcript_ignores_bom_crlf_and_blank_lines(tmp_path, host_name):
    sample_path = get_sample_path(host_name)
    copy_path = tmp_path / "copy.jsonl"
    copy_path.write_bytes(b"\xef\xbb\xbf" + sample_path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert read_steps(copy_path) == read_steps(sample_path)


def test_read_transcript_reports_and_skips_malformed_lines(tmp_path):
    path = tmp_path / "truncated.jsonl"
    path.write_bytes(b"\xff\n" + get_sample_path("pi").read_bytes() + b'{"type":"message"}\n{"ty')
    steps, problems = read_steps(path)
    assert len(steps) == 6
    assert sorted(problem.removeprefix(f"{path}:") for problem in problems) == [
        "15: the record lacks 'message'",
        "16: not valid JSON",
        "1: not UTF-8 text",
    ]


@pytest.mark.parametrize("content", [b'{"a":1}\n', "{}".encode("utf-16"), b"[" * 100_000])
def test_read_transcript_raises_when_format_is_unknown(tmp_path, content):
    path = tmp_path / "other"
    path.write_bytes(content)
    with pytest.raises(InputError, match="not a Claude Code, Codex or Pi transcript"):
        read_steps(path)


def test_read_transcript_raises_when_line_exceeds_limit(monkeypatch):
    monkeypatch.setattr(transcripts, "MAX_LINE_BYTES", 100)
    with pytest.raises(InputError, match=":1 exceeds the line limit of 100 bytes"):
        read_steps(get_sample_path("pi"))


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("Exit code 1", "grep x y"),
        ("(no output)\n\nCommand exited with code 1", "grep x y"),
        ("The user doesn't want to proceed with this tool use.", "make"),
        ("PreToolUse:Bash hook error:", "make"),
        ("E_GUARD: the fix is a placeholder", "cd x && evox deposit --fix TODO"),
    ],
)
def test_extract_step_failure_returns_none_when_result_is_not_pitfall(text, command):
    arguments = {"command": command}
    step = TranscriptStep(StepKind.RESULT, text, "Bash", arguments=arguments, failed=True)
    assert extract_step_failure(step) is None
    assert extract_step_failure(step._replace(text="make: *** No rule", arguments={}))


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(ALL_SAMPLES),
    st.randoms(use_true_random=False),
    st.sampled_from(UNEXPECTED_VALUES),
)
def test_read_transcript_yields_string_fields_when_records_are_corrupt(
    tmp_path, sample_name, random, unexpected_value
):
    records = read_records(sample_name)
    members = list(walk_members(records))
    for container, key in random.sample(members, min(12, len(members) // 20)):
        container[key] = unexpected_value
    path = write_records(tmp_path, records)

    steps, _ = read_steps(path)

    for step in steps:
        fields = (step.text, step.tool, step.call_id, step.command, step.conversation, step.model)
        assert all(isinstance(field, str) for field in fields)
    assert len(extract_failures(steps)) <= 2
    assert read_exit_code(str(path), "call_1") != 0
