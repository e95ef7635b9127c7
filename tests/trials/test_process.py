"""Child processes: output capture, limits and the cleanup of descendants."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from evox_git.errors import NotFoundError
from evox_git.trials import process
from evox_git.trials.process import ProcessLimit, run_process

SLEEP_ARGV = "[sys.executable, '-S', '-c', 'import time; time.sleep(600)']"


def run_python(source, timeout_seconds=60, **options):
    argv = [sys.executable, "-S", "-c", f"import os, subprocess, sys, time\n{source}"]
    return run_process(argv, cwd=".", env=os.environ, timeout_seconds=timeout_seconds, **options)


def wait_for_exit(pid):
    """Return whether the process `pid` exits within 10 seconds."""
    for _ in range(200):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def test_run_process_returns_exit_code_and_decoded_output():
    source = "os.write(1, sys.stdin.buffer.read() + b'\\xff\\r\\n'); sys.exit('failed')"

    result = run_python(source, stdin="é" * 100_000)

    assert result.exit_code == 1
    assert result.stdout == "é" * 100_000 + "\ufffd\n"
    assert result.stderr == "failed\n"
    assert result.exceeded_limit is None


@pytest.mark.parametrize("options", ["", "start_new_session=True, env={}"])
def test_run_process_kills_descendants_on_timeout(options):
    source = f"print(subprocess.Popen({SLEEP_ARGV}, {options}).pid, flush=True); time.sleep(600)"

    result = run_python(source, timeout_seconds=2)

    assert result.exceeded_limit is ProcessLimit.TIME
    assert wait_for_exit(int(result.stdout))


def test_run_process_kills_detached_descendant_after_normal_exit():
    result = run_python(f"print(subprocess.Popen({SLEEP_ARGV}, start_new_session=True).pid)")

    assert result.exit_code == 0
    assert result.exceeded_limit is None
    assert wait_for_exit(int(result.stdout))


def test_run_process_does_not_kill_unrelated_process():
    argv = [sys.executable, "-S", "-c", "input()"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE) as unrelated_process:
        run_python("pass")
        unrelated_process.communicate(b"\n")

    assert unrelated_process.returncode == 0


def test_run_process_stops_program_when_output_exceeds_limit(monkeypatch):
    monkeypatch.setattr(process, "MAX_OUTPUT_BYTES", 1000)

    result = run_python("while True: print('x' * 999, flush=True); time.sleep(0.001)")

    assert result.exceeded_limit is ProcessLimit.OUTPUT
    assert len(result.stdout) == 1000


def test_run_process_names_program_when_it_is_missing():
    with pytest.raises(NotFoundError, match="no-such-agent"):
        run_process(["no-such-agent"], cwd=".", env=os.environ, timeout_seconds=1)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows terminates a process without a signal")
def test_run_process_kills_child_when_parent_is_terminated(tmp_path):
    source = (
        "import os; from evox_git.trials.process import run_process\n"
        "argv = ['sh', '-c', 'echo $$ > pid.tmp; mv pid.tmp pid; sleep 600']\n"
        "run_process(argv, cwd='.', env=os.environ, timeout_seconds=600)"
    )
    pid_path = tmp_path / "pid"
    with subprocess.Popen([sys.executable, "-c", source]) as parent:
        while parent.poll() is None and not pid_path.exists():
            time.sleep(0.02)
        parent.terminate()

    assert parent.returncode == 128 + signal.SIGTERM
    assert wait_for_exit(int(pid_path.read_bytes()))
