"""Run a command with its output relayed through pipes or a pseudo-terminal."""

import os
import signal
import sys

from evox_git.cli.capture import process
from evox_git.cli.capture.relay import OutputRelay, OutputTail

if sys.platform != "win32":
    from evox_git.cli.capture import pseudo_terminal

_STDIN, _STDOUT, _STDERR = 0, 1, 2


def run_with_capture(command: list[str]) -> tuple[int, bytes]:
    """Run `command`, and return its status (negative for a signal) and the end of its output."""
    tail = OutputTail()
    uses_terminal = all(map(os.isatty, (_STDIN, _STDOUT, _STDERR)))
    if sys.platform != "win32" and uses_terminal and pseudo_terminal.is_foreground_job():
        status = pseudo_terminal.run_interactively(command, tail)
    else:
        status = _run_with_relays(command, tail)
    process.restore_signals()
    return status, bytes(tail.data)


def _run_with_relays(command: list[str], tail: OutputTail) -> int:
    # Streams that share a destination share a channel, which preserves their order.
    is_shared = sys.platform != "win32" and os.path.sameopenfile(_STDOUT, _STDERR)
    relays, child_streams = [], []
    for destination in (_STDOUT,) if is_shared else (_STDOUT, _STDERR):
        source, child_stream = _open_channel(destination)
        relays.append(OutputRelay(source, destination, tail))
        child_streams.append(child_stream)
    child = process.start_child(command, child_streams[0], child_streams[-1])
    for child_stream in child_streams:
        os.close(child_stream)
    if not isinstance(child, int):
        _handle_signals(child.pid)
    for relay in relays:
        relay.start()
    status = child if isinstance(child, int) else child.wait()
    for relay in relays:
        relay.drain_output()
    return status


def _open_channel(destination: int) -> tuple[int, int]:
    """Return the read and write ends of a channel that is a terminal if `destination` is one."""
    if sys.platform != "win32" and os.isatty(destination):
        return pseudo_terminal.open_output_terminal(destination)
    return os.pipe()


def _handle_signals(child_pid: int) -> None:
    process.forward_signals(process.OTHER_SIGNALS, child_pid)
    if sys.platform == "win32" or pseudo_terminal.is_foreground_job():
        for number in process.KEYBOARD_SIGNALS:  # the terminal sends these to the child too
            signal.signal(number, signal.SIG_IGN)
    else:
        process.forward_signals(process.KEYBOARD_SIGNALS, child_pid)
