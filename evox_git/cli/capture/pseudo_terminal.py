"""Run a command on a pseudo-terminal, so that prompts, pagers and job control work. POSIX only.

The command runs below a session leader, as it would below a shell. If it were the leader itself,
its process group would be orphaned, and the kernel would discard Ctrl-Z.
"""

import os
import select
import signal
import termios
import threading
import tty
from contextlib import suppress

from evox_git.cli.capture import process
from evox_git.cli.capture.relay import OutputRelay, OutputTail, write_all

_STDIN, _STDOUT, _STDERR = 0, 1, 2
_ALL_SIGNALS = (*process.KEYBOARD_SIGNALS, *process.OTHER_SIGNALS)


def is_foreground_job() -> bool:
    """Return whether this process belongs to the foreground job of its controlling terminal."""
    for descriptor in (_STDIN, _STDOUT, _STDERR):
        with suppress(OSError):
            return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False


def open_output_terminal(terminal: int) -> tuple[int, int]:
    """Return both ends of a pseudo-terminal that is as large as `terminal` and alters no byte."""
    controller, device = os.openpty()
    tty.setraw(device)
    termios.tcsetwinsize(device, termios.tcgetwinsize(terminal))
    return controller, device


def run_interactively(command: list[str], tail: OutputTail) -> int:
    """Run `command` with this process's terminal relayed to it, and return its status."""
    original_mode = termios.tcgetattr(_STDIN)
    controller, device = os.openpty()
    termios.tcsetattr(device, termios.TCSANOW, original_mode)

    def attach_terminal(*_signal_arguments: object) -> None:
        with suppress(termios.error):  # the pseudo-terminal is closed once the command has exited
            termios.tcsetwinsize(controller, termios.tcgetwinsize(_STDOUT))
        if is_foreground_job():
            tty.setraw(_STDIN, termios.TCSANOW)

    def restore_terminal() -> None:
        if is_foreground_job():
            termios.tcsetattr(_STDIN, termios.TCSADRAIN, original_mode)

    attach_terminal()
    leader_pid = os.fork()
    if leader_pid == 0:
        try:
            os.close(controller)
            os._exit(process.reproduce_status(_lead_session(command, device)))
        finally:
            os._exit(1)
    os.close(device)
    process.forward_signals(_ALL_SIGNALS, leader_pid)
    for number in (signal.SIGWINCH, signal.SIGCONT):
        signal.signal(number, attach_terminal)
    relay = OutputRelay(os.dup(controller), _STDOUT, tail)
    relay.start()
    has_exited = threading.Event()
    threading.Thread(target=_relay_input, args=(controller, has_exited), daemon=True).start()
    try:
        while os.WIFSTOPPED(wait_status := os.waitpid(leader_pid, os.WUNTRACED)[1]):
            restore_terminal()
            os.killpg(os.getpgrp(), signal.SIGTSTP)  # returns when the shell continues the job
            attach_terminal()
            os.kill(leader_pid, signal.SIGCONT)
        has_exited.set()
        relay.drain_output()
    finally:
        for number in (signal.SIGWINCH, signal.SIGCONT):
            signal.signal(number, signal.SIG_DFL)
        restore_terminal()
    return os.waitstatus_to_exitcode(wait_status)


def _relay_input(controller: int, has_exited: threading.Event) -> None:
    with suppress(OSError):
        # Reading only when input is ready keeps a background job from being stopped by SIGTTIN.
        while select.select([_STDIN], [], []) and not has_exited.is_set():
            if not is_foreground_job():
                has_exited.wait(0.1)
            elif data := os.read(_STDIN, 1024):
                write_all(controller, data)
            else:
                return


def _lead_session(command: list[str], device: int) -> int:
    """Run `command` as the foreground job of `device`, and stop whenever it stops."""

    def take_terminal() -> None:
        os.setpgid(0, 0)
        os.tcsetpgrp(_STDIN, os.getpid())
        signal.signal(signal.SIGTTOU, signal.SIG_DFL)

    os.login_tty(device)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # sent by `tcsetpgrp` from the background
    child = process.start_child(command, _STDOUT, _STDERR, take_terminal)
    if isinstance(child, int):
        return child
    process.forward_signals(_ALL_SIGNALS, child.pid)
    while os.WIFSTOPPED(wait_status := os.waitpid(child.pid, os.WUNTRACED)[1]):
        os.kill(os.getpid(), signal.SIGSTOP)
        os.killpg(child.pid, signal.SIGCONT)
    # Otherwise the leader's exit sends SIGHUP to the processes that the command left running.
    with suppress(OSError):
        os.tcsetpgrp(_STDIN, os.getpgrp())
    return os.waitstatus_to_exitcode(wait_status)
