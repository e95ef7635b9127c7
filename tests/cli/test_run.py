"""`evox run` as a real process, with pipes and on a terminal."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.users import GENES

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands use a POSIX shell")

ERROR = GENES["yaml"]["error"]


def run_script(user, script, stdin="", **options):
    process = user.start_process("run", "--", "sh", "-c", script, stdin=subprocess.PIPE, **options)
    stdout, stderr = process.communicate(stdin, timeout=60)
    return process.returncode, stdout, stderr


def test_run_passes_streams_and_arguments_through_when_command_succeeds(user):
    result = run_script(user, "cat; echo --json; echo warning >&2", stdin="input\n")
    assert result == (0, "input\n--json\n", "warning\n")


def test_run_keeps_order_when_streams_share_a_pipe(user):
    script = "for n in 1 2 3; do echo out$n; echo err$n >&2; done"
    _, output, _ = run_script(user, script, stderr=subprocess.STDOUT)
    assert output.split() == ["out1", "err1", "out2", "err2", "out3", "err3"]


def test_run_prints_fix_to_stderr_and_keeps_exit_code_when_command_fails(user):
    user.deposit()
    exit_code, stdout, stderr = run_script(user, f'seq 100000; echo "{ERROR}"; exit 7')
    assert exit_code == 7
    assert stdout.endswith(f"100000\n{ERROR}\n")
    assert GENES["yaml"]["fix"] in stderr
    assert "<evox-" not in stderr


def test_run_keeps_exit_code_when_recall_fails(user):
    user.deposit()
    (user.home / "settings.json").write_bytes(b"[")
    exit_code, _, _ = run_script(user, f'echo "{ERROR}"; exit 7')
    assert exit_code == 7


def test_run_offers_deposit_when_later_run_succeeds(user):
    (user.cwd / "build").write_bytes(
        b"#!/bin/sh\ntest -e config || { echo 'KeyError: TENANT_ID is not set' >&2; exit 1; }\n"
    )
    (user.cwd / "build").chmod(0o755)
    user.start_process("run", "./build").communicate()
    (user.cwd / "config").touch()
    _, stderr = user.start_process("run", "./build").communicate()
    assert "evox deposit" in stderr
    assert "TENANT_ID is not set" in stderr
    assert user.start_process("run", "./build").communicate() == ("", "")


def test_run_exits_with_127_when_program_does_not_exist(user):
    process = user.start_process("run", "--", "no-such-program")
    assert process.communicate()[1] == "no-such-program: command not found\n"
    assert process.returncode == 127


def test_run_terminates_by_same_signal_when_command_does(user):
    assert run_script(user, "kill -KILL $$")[0] == -signal.SIGKILL


def test_run_forwards_sigterm_to_command(user):
    script = "trap 'echo cleanup; exit 3' TERM; echo ready; while :; do sleep 0.05; done"
    with user.start_process("run", "--", "sh", "-c", script) as process:
        assert process.stdout.readline() == "ready\n"
        process.terminate()
        assert process.stdout.readline() == "cleanup\n"
    assert process.returncode == 3


def test_run_passes_broken_pipe_to_command(user):
    with user.start_process("run", "--", "yes") as process:
        process.stdout.readline()
        process.stdout.close()
    assert process.returncode == -signal.SIGPIPE


def test_run_returns_when_command_leaves_background_process(user):
    exit_code, stdout, _ = run_script(user, "sleep 600 </dev/null & echo $!")
    os.kill(int(stdout), signal.SIGKILL)
    assert exit_code == 0


def test_run_is_usage_error_when_command_is_missing(user):
    assert user.run_json("run", exit_code=2)["error"]["code"] == "E_USAGE"


def test_run_supports_prompts_and_job_control_on_terminal(user, terminal):
    program = (
        "import os, time; print('columns', os.get_terminal_size().columns);"
        "print('hello', input('name? ')); print('waiting');"
        "[time.sleep(0.05) for _ in range(2000)]"
    )
    shell = terminal(user, "bash", "--norc", "--noprofile", "-i")
    shell.send_keys(f'"{sys.executable}" -m evox_git run -- "{sys.executable}" -c "{program}"\n')
    shell.read_until("columns 120\r\nname? ")
    shell.send_keys("\x1a")
    shell.read_until("Stopped")
    shell.send_keys("fg\n")
    shell.read_until("input(")
    shell.send_keys("world\n")
    shell.read_until("hello world\r\nwaiting")
    shell.send_keys("\x03")
    shell.read_until("KeyboardInterrupt")
    shell.read_until("prompt>")
    shell.send_keys("echo status=$?\n")
    shell.read_until("status=130")


@pytest.mark.parametrize("exit_code", [130, 141])
def test_run_prints_no_fix_when_command_handles_cancelling_signal(user, exit_code):
    user.deposit()
    assert run_script(user, f'echo "{ERROR}"; exit {exit_code}') == (exit_code, f"{ERROR}\n", "")


def test_run_exits_when_background_process_keeps_writing(user):
    assert run_script(user, "(while echo tick; do sleep 0.05; done) 2>&1 & exit 3")[0] == 3


def test_run_uses_shell_when_script_has_no_interpreter_line(user, tmp_path):
    script = tmp_path / "build"
    script.write_bytes(b'echo "$1"\n')
    script.chmod(0o755)
    assert user.start_process("run", "--", str(script), "a b").communicate()[0] == "a b\n"
