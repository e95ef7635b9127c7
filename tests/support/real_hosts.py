"""Run real agent hosts against a scripted model, in an isolated sandbox.

The programs come from the directory in EVOX_TEST_HOSTS (see `.ci/install-hosts`), never from PATH.
Each runs with a minimal environment, a temporary home, and a network namespace that has only a
loopback interface, on which the model listens. Linux only.
"""

import os
import shlex
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

from evox_git.hosts.registry import list_hosts
from tests.support.host_settings import HEADLESS_FLAGS, build_host_files, build_host_variables
from tests.support.scripted_model import ScriptedModel

# The name that `evox install` uses for each program.
HOST_NAMES = {host.program: host.name for host in list_hosts() if host.program in HEADLESS_FLAGS}
# The programs that trials can run and whose transcripts evox reads.
HOST_PROGRAMS = ("pi", "claude", "codex")
# Runs inside the new namespace: sends a listening socket to the parent, then waits for it to exit.
NAMESPACE_SCRIPT = """
import socket, subprocess
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
parent, listener = socket.socket(fileno=0), socket.create_server(("127.0.0.1", 0))
socket.send_fds(parent, [b"."], [listener.fileno()])
parent.recv(1)
"""
LAUNCHER_SCRIPT = """\
#!/bin/sh
[ "$EVOX_TEST_BENCH" = {directory} ] || {{ echo "Not in the sandbox." >&2; exit 125; }}
exec {command} "$@"
"""


class HostSandbox:
    """A temporary user with a home, a git project, and hosts that can connect only to `model`."""

    def __init__(self, directory, model, nsenter_command, programs):
        self.model = model
        self.home = directory / "home"
        self.project = directory / "project"
        self._bin_directory = directory / "bin"
        temp_directory = directory / "tmp"
        for path in (self.home, self.project, self._bin_directory, temp_directory):
            path.mkdir(parents=True, exist_ok=True)
        search_path = (self._bin_directory, Path(sys.executable).parent, "/usr/bin", "/bin")
        self.environment = {
            "HOME": str(self.home),
            "TMPDIR": str(temp_directory),
            "PATH": os.pathsep.join(map(str, search_path)),
            "EVOX_HOME": str(self.home / "evox"),
            "EVOX_TEST_BENCH": str(directory),
            "CLAUDE_CODE_TMPDIR": str(temp_directory),
            **build_host_variables(model.url),
        }
        self._write_launchers(directory, nsenter_command)
        host_files = build_host_files(model.url, self.project)
        for program in {*HOST_PROGRAMS, *programs}:
            for name, text in host_files.get(program, {}).items():
                _write_file(self.home / name, text)
        self.run_command("git", "init", "--quiet").check_returncode()

    def run_command(self, *argv, cwd=None, env=None, timeout=300):
        """Run `argv` as this user, by default in the project, with the extra variables `env`."""
        return subprocess.run(
            argv,
            cwd=cwd or self.project,
            env=self.environment | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )

    def run_host(self, host, prompt, *flags, **options):
        """Run one headless session of the program `host` with `prompt` and extra `flags`."""
        self.model.chat_host = host
        *headless_flags, prompt_flag = HEADLESS_FLAGS[host].split()
        return self.run_command(host, *headless_flags, *flags, prompt_flag, prompt, **options)

    @contextmanager
    def use_environment(self):
        """Apply this user's environment to the test process, for code that starts hosts itself."""
        with mock.patch.dict(os.environ, self.environment, clear=True):
            yield self

    def _write_launchers(self, directory, nsenter_command):
        (self._bin_directory / "node").symlink_to(_get_program_path("node"))
        # Every host gets a launcher, even if not installed, so that none is found later on PATH.
        for host in HOST_NAMES:
            command = shlex.join([*nsenter_command, str(_get_program_path(host))])
            script = LAUNCHER_SCRIPT.format(directory=shlex.quote(str(directory)), command=command)
            _write_file(self._bin_directory / host, script).chmod(0o755)


@contextmanager
def create_host_sandbox(directory, *programs):
    """Yield a `HostSandbox` in `directory`. Skip the test if one of `programs` is not installed."""
    for host in programs:
        if not os.environ.get("EVOX_TEST_HOSTS") or not _get_program_path(host).exists():
            pytest.skip(f"{host} is not installed: run .ci/install-hosts and set EVOX_TEST_HOSTS")
    with (
        _create_network_namespace() as (listener, nsenter_command),
        ScriptedModel(listener) as model,
    ):
        yield HostSandbox(Path(directory), model, nsenter_command, programs)


@contextmanager
def _create_network_namespace():
    """Yield a listening socket in a new namespace, and the command prefix that enters it."""
    is_root = os.geteuid() == 0
    unshare = ["unshare", "--net"] if is_root else ["unshare", "--net", "--map-root-user"]
    environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
    parent_socket, child_socket = socket.socketpair()
    with child_socket:
        namespace_process = subprocess.Popen(
            [*unshare, sys.executable, "-c", NAMESPACE_SCRIPT], stdin=child_socket, env=environment
        )
    with namespace_process, parent_socket:
        _, descriptors, *_ = socket.recv_fds(parent_socket, 1, 1)
        assert descriptors, "Cannot create the network namespace that the hosts require."
        user_flags = [] if is_root else ["--user", "--preserve-credentials"]
        nsenter = ["nsenter", f"--target={namespace_process.pid}", "--net", *user_flags]
        yield socket.socket(fileno=descriptors[0]), nsenter


def _get_program_path(program):
    return Path(os.environ["EVOX_TEST_HOSTS"]).absolute() / "bin" / program


def _write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path
