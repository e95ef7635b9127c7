"""Transcripts that the real hosts write with evox's hooks installed."""

import json

import pytest

from evox_git.hosts.transcript_steps import StepKind
from evox_git.hosts.transcripts import find_user_transcripts, read_transcript
from tests.support.real_hosts import HOST_NAMES, HOST_PROGRAMS, create_host_sandbox
from tests.support.scripted_model import ShellCall, make_script
from tests.support.users import GENES

KNOWN_ERROR_COMMAND = f"python3 -c \"raise SystemExit('{GENES['locked']['error']}')\""
NEW_ERROR_COMMAND = "python3 -c \"print(open('settings.ini').read())\""
COMMANDS = [
    KNOWN_ERROR_COMMAND,
    "grep zzz /dev/null",
    NEW_ERROR_COMMAND,
    "touch settings.ini",
    NEW_ERROR_COMMAND,
]


def run_evox(sandbox, *arguments):
    process = sandbox.run_command("evox", *arguments, "--json")
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


@pytest.mark.hosts
@pytest.mark.parametrize("program", HOST_PROGRAMS)
def test_transcript_agrees_with_journal(tmp_path, program):
    with create_host_sandbox(tmp_path / "sandbox", program) as sandbox:
        gene_options = [f"--{field}={text}" for field, text in GENES["locked"].items()]
        run_evox(sandbox, "deposit", *gene_options, "--auto-approve")
        run_evox(sandbox, "install", HOST_NAMES[program], "--yes")
        sandbox.model.script = make_script(*map(ShellCall, COMMANDS), "Done.", "Done.")
        sandbox.run_host(program, "Make it run.")

        with sandbox.use_environment():
            (path,) = find_user_transcripts()
        problems = []
        steps = list(read_transcript(path, problems))
        assert problems == []
        results = [step for step in steps if step.kind == StepKind.RESULT]
        assert [step.command for step in results] == COMMANDS
        # Hosts differ in whether a search without a match has failed.
        failed_flags = [step.failed for step in results if "grep" not in step.command]
        assert failed_flags == [True, True, False, False]
        messages = [step.text for step in steps if step.kind in (StepKind.PROMPT, StepKind.ANSWER)]
        assert messages == ["Make it run.", "Done."]
        assert not any("<evox-" in step.text for step in steps)

        for sources in ([], [path]):
            (error,) = run_evox(sandbox, "harvest", *sources)["errors"]
            assert error["count"] == 1
            assert error["worked"] == "touch settings.ini"
        recurrence = run_evox(sandbox, "report")["recurrence"]
        assert recurrence["injected"] == {"cases": 1, "recurred": 0, "rate": 0}
        assert sum(bool(row["last_fired"]) for row in run_evox(sandbox, "info")["hosts"]) == 1
        assert run_evox(sandbox, "doctor")["checks"]["journal"] == "ok"
