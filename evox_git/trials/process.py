"""Run a program with a timeout and an output limit, then kill all of its descendants."""

import os
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from enum import StrEnum
from typing import IO, NamedTuple

import psutil

from evox_git.errors import NotFoundError
from evox_git.files import StrPath

MAX_OUTPUT_BYTES = 64 * 1024 * 1024
POLL_INTERVAL_SECONDS = 0.05


class ProcessLimit(StrEnum):
    """A limit on a child process."""

    TIME = "time"
    OUTPUT = "output"


class ProcessResult(NamedTuple):
    """The exit code, output and duration of a child process."""

    exit_code: int
    stdout: str
    stderr: str
    seconds: float
    exceeded_limit: ProcessLimit | None
    """The limit for which the process was killed, if any."""


def run_process(
    argv: Sequence[str],
    *,
    cwd: StrPath,
    env: Mapping[str, str],
    timeout_seconds: float,
    stdin: str = "",
) -> ProcessResult:
    """Run `argv` without a shell or a terminal. Kill its descendants however it ends."""
    # A detached command or an orphaned server leaves the process tree but inherits this variable.
    marker_variable = f"EVOX_RUN_{secrets.token_hex(8).upper()}"
    # Unlike a pipe, a file cannot fill up or be held open by a background process.
    with (
        tempfile.TemporaryFile() as stdin_file,
        tempfile.TemporaryFile() as stdout_file,
        tempfile.TemporaryFile() as stderr_file,
        _raise_on_termination_signals(),
    ):
        stdin_file.write(stdin.encode(errors="replace"))
        stdin_file.seek(0)
        start_time = time.monotonic()
        try:
            child = subprocess.Popen(
                argv,
                cwd=cwd,
                env={**env, marker_variable: "1"},
                stdin=stdin_file,
                stdout=stdout_file,
                stderr=stderr_file,
                start_new_session=True,
            )
        except OSError as error:
            raise NotFoundError(
                f"Cannot start {argv[0]}: {error.strerror}.",
                "Check that it is installed and that a script starts with a #! line.",
            ) from error
        try:
            deadline = start_time + timeout_seconds
            exceeded_limit = _wait_for_exit(child, deadline, (stdout_file, stderr_file))
            elapsed_seconds = time.monotonic() - start_time
        finally:
            _kill_process_tree(child, marker_variable)
        return ProcessResult(
            exit_code=child.returncode,
            stdout=_read_output(stdout_file),
            stderr=_read_output(stderr_file),
            seconds=elapsed_seconds,
            exceeded_limit=exceeded_limit,
        )


def _wait_for_exit(
    child: subprocess.Popen[bytes], deadline: float, output_files: Sequence[IO[bytes]]
) -> ProcessLimit | None:
    """Wait until `child` exits or exceeds a limit. Return that limit, if any."""
    while True:
        with suppress(subprocess.TimeoutExpired):
            child.wait(POLL_INTERVAL_SECONDS)
        if sum(os.fstat(file.fileno()).st_size for file in output_files) > MAX_OUTPUT_BYTES:
            return ProcessLimit.OUTPUT
        if child.returncode is not None:
            return None
        if time.monotonic() >= deadline:
            return ProcessLimit.TIME


def _kill_process_tree(child: subprocess.Popen[bytes], marker_variable: str) -> None:
    descendants = _find_marked_processes(marker_variable)
    if child.returncode is None:
        with suppress(psutil.Error):
            descendants.update(psutil.Process(child.pid).children(recursive=True))
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.wait()
    killed_processes: set[psutil.Process] = set()
    while descendants:
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        killed_processes |= descendants
        descendants = _find_marked_processes(marker_variable) - killed_processes


def _find_marked_processes(marker_variable: str) -> set[psutil.Process]:
    """Return the processes, no older than this one, that have `marker_variable` set."""
    min_create_time = psutil.Process().create_time()
    processes = set()
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if process.create_time() >= min_create_time and marker_variable in process.environ():
                processes.add(process)
    return processes


@contextmanager
def _raise_on_termination_signals() -> Iterator[None]:
    """Raise SystemExit on SIGTERM and SIGHUP, whose default action would orphan the child."""
    signal_numbers = []
    if threading.current_thread() is threading.main_thread():
        for name in ("SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            if number is not None and signal.getsignal(number) == signal.SIG_DFL:
                signal_numbers.append(number)
    for number in signal_numbers:
        signal.signal(number, lambda received_number, _: sys.exit(128 + received_number))
    try:
        yield
    finally:
        for number in signal_numbers:
            signal.signal(number, signal.SIG_DFL)


def _read_output(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MAX_OUTPUT_BYTES).decode(errors="replace").replace("\r\n", "\n")
