"""Start the child process, forward signals to it, and reproduce its exit status."""

import errno
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress

from evox_git.cli.capture.relay import write_all

# The exit codes that a POSIX shell uses.
_NOT_EXECUTABLE_EXIT_CODE = 126
_NOT_FOUND_EXIT_CODE = 127
_SIGNAL_EXIT_CODE_BASE = 128
# The user or the reader of a pipe ended the command, so it did not fail.
_CANCELLING_SIGNALS = ("SIGINT", "SIGPIPE", "SIGTERM", "SIGHUP")

# A terminal sends these to every process of the foreground job.
KEYBOARD_SIGNALS = [signal.SIGINT]
OTHER_SIGNALS = [signal.SIGTERM]
if sys.platform != "win32":
    KEYBOARD_SIGNALS += [signal.SIGQUIT]
    OTHER_SIGNALS += [signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2]


def start_child(
    command: list[str], stdout: int, stderr: int, before_exec: Callable[[], None] | None = None
) -> subprocess.Popen[bytes] | int:
    """Start `command`. On failure, write the reason to `stderr` and return an exit code."""
    if sys.platform == "win32":
        import shutil

        command = [shutil.which(command[0]) or command[0], *command[1:]]  # `npm` is `npm.cmd`
    try:
        # Inherited descriptors stay open, because make passes its job server through them.
        return subprocess.Popen(
            command, stdout=stdout, stderr=stderr, close_fds=False, preexec_fn=before_exec
        )
    except FileNotFoundError:
        reason, exit_code = "command not found", _NOT_FOUND_EXIT_CODE
    except OSError as error:
        if error.errno == errno.ENOEXEC and (script := _find_shell_script(command[0])):
            return start_child(["/bin/sh", "--", script, *command[1:]], stdout, stderr, before_exec)
        reason, exit_code = str(error.strerror), _NOT_EXECUTABLE_EXIT_CODE
    write_all(stderr, os.fsencode(f"{command[0]}: {reason}\n"))
    return exit_code


def _find_shell_script(program: str) -> str | None:
    """Return the path of `program` if it is text, which a POSIX shell runs even without `#!`."""
    import shutil

    if sys.platform != "win32" and (path := shutil.which(program)):
        with suppress(OSError), open(path, "rb") as file:
            return None if b"\0" in file.readline(80) else path
    return None


def is_cancelled(status: int) -> bool:
    """Return whether `status` reports a cancelling signal, which a handler does as 128 + N."""
    number = -status if status < 0 else status - _SIGNAL_EXIT_CODE_BASE
    return any(number == getattr(signal, name, None) for name in _CANCELLING_SIGNALS)


def forward_signals(signals: Iterable[signal.Signals], pid: int) -> None:
    """Send each of `signals` that this process receives to the process `pid`."""

    def forward_signal(number: int, _frame: object) -> None:
        with suppress(ProcessLookupError):
            os.kill(pid, number)

    for number in signals:
        signal.signal(number, forward_signal)


def restore_signals() -> None:
    """Undo `forward_signals`, once the child has exited."""
    for number in (*KEYBOARD_SIGNALS, *OTHER_SIGNALS):
        signal.signal(number, signal.SIG_DFL)


def reproduce_status(status: int) -> int:
    """Return the exit code `status`. If it is negative, terminate by that signal instead."""
    if status >= 0 or sys.platform == "win32":
        return status
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # only the child's core dump is useful
    if -status != signal.SIGKILL:
        signal.signal(-status, signal.SIG_DFL)
    os.kill(os.getpid(), -status)
    return _SIGNAL_EXIT_CODE_BASE - status  # PID 1 of a container ignores its own signals
