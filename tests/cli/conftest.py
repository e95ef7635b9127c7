import os
import select
import signal
import subprocess

import pytest


class TerminalSession:
    """A process that `user` runs on a pseudo-terminal of 120 columns."""

    def __init__(self, user, command, env):
        import termios  # POSIX only

        self._controller, device = os.openpty()
        termios.tcsetwinsize(device, (40, 120))
        self._unread = ""
        defaults = {"EVOX_HOME": str(user.home), "PS1": "prompt>", "TERM": "xterm", "NO_COLOR": ""}

        def start_session():
            os.login_tty(device)
            # A test run in the background inherits these as ignored, and would pass that on.
            for number in (signal.SIGINT, signal.SIGTSTP):
                signal.signal(number, signal.SIG_DFL)

        self._process = subprocess.Popen(
            command,
            cwd=user.cwd,
            env=os.environ | defaults | env,
            pass_fds=[device],
            preexec_fn=start_session,
        )
        os.close(device)

    def send_keys(self, text):
        os.write(self._controller, text.encode())

    def read_until(self, expected):
        """Return the output up to and including `expected`."""
        while expected not in self._unread:
            assert select.select([self._controller], [], [], 60)[0], self._unread
            self._unread += os.read(self._controller, 4096).decode(errors="replace")
        output, _, self._unread = self._unread.partition(expected)
        return output + expected

    def close(self):
        os.close(self._controller)
        self._process.kill()
        self._process.wait()


@pytest.fixture
def terminal():
    """A function that starts a `TerminalSession`, which ends with the test."""
    if not hasattr(os, "openpty"):
        pytest.skip("needs a pseudo-terminal")
    sessions = []

    def open_terminal(user, *command, **env):
        sessions.append(TerminalSession(user, command, env))
        return sessions[-1]

    yield open_terminal
    for session in sessions:
        session.close()
