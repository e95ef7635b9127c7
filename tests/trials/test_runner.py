"""Arbitrary commands as runners."""

import json
import os
import shlex
import sys

import pytest

from evox_git.errors import NotFoundError, UsageError
from evox_git.trials.runner import Runner, RunPurpose


def test_run_task_passes_prompt_and_isolated_environment(create_command, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DIR", "/the/users/repository")
    source = "import json; print(json.dumps([prompt, dict(os.environ)]))"

    output = Runner(create_command(source)).run_task("$(echo 'as typed')", tmp_path, None, 60)

    prompt, environment = json.loads(output.answer)
    assert prompt == "$(echo 'as typed')"
    assert environment["EVOX_HOOKS"] == "off"
    assert environment["EVOX_PURPOSE"] == "task"
    assert environment["EVOX_HOME"] != os.environ["EVOX_HOME"]
    assert "GIT_DIR" not in environment
    assert output.error_count is None
    assert output.tokens is None
    assert output.cost is None


@pytest.mark.parametrize(
    ("report", "expected_usage", "expected_failure"),
    [
        ('{"errors": ["no such file"], "tokens": 12, "cost": 0.5}', (1, 12, 0.5), ""),
        ('{"errors": []}', (0, None, None), ""),
        ('{"tokens": -1}', (None, None, None), "The EVOX_REPORT file is invalid"),
    ],
)
def test_run_task_reads_report_file(
    create_command, tmp_path, report, expected_usage, expected_failure
):
    runner = Runner(create_command("open(os.environ['EVOX_REPORT'], 'w').write(prompt)"))

    output = runner.run_task(report, tmp_path, None, 60)

    assert (output.error_count, output.tokens, output.cost) == expected_usage
    assert output.failure.partition(".")[0] == expected_failure


def test_run_query_resolves_relative_script_path(tmp_path):
    (tmp_path / "agent.py").write_text("print('started')", encoding="utf-8")
    runner = Runner(f"{shlex.quote(sys.executable)} -S agent.py")

    assert runner.run_query("", RunPurpose.JUDGE, 60).answer == "started"


@pytest.mark.parametrize("command", ["", "agent 'open", "agent | tee log", "MODEL=x agent"])
def test_runner_raises_when_command_is_malformed_or_needs_shell(command):
    with pytest.raises(UsageError):
        Runner(command)


def test_runner_names_program_when_it_is_missing():
    with pytest.raises(NotFoundError, match="no-such-agent"):
        Runner("no-such-agent --fast")
