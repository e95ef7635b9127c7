"""The executable, environment and timeouts of git processes."""

import os
import queue
import shutil
import subprocess
import threading
from contextlib import suppress
from functools import cache
from typing import IO, NamedTuple

from evox_git.errors import StorageError

# Git exports these to its hooks. They would redirect commands to another repository or index.
REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
)
# Overrides of the inherited environment. None removes a variable.
type Environment = dict[str, str | None]

FIXED_ENVIRONMENT: Environment = {
    "LC_ALL": "C",
    # File names are not patterns. Git rejects this mode in combination with the other three.
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_GLOB_PATHSPECS": None,
    "GIT_NOGLOB_PATHSPECS": None,
    "GIT_ICASE_PATHSPECS": None,
    # A clone's replacement refs must not change the content of a commit.
    "GIT_NO_REPLACE_OBJECTS": "1",
}
# Versions of git that ignore the first variable obey the second, which allows no transport.
OFFLINE_ENVIRONMENT: Environment = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


class GitResult(NamedTuple):
    status: int
    stdout: bytes
    stderr: str


def find_git_executable() -> str:
    """Return the absolute path of git. Raise StorageError if PATH has none."""
    return _search_path(tuple(os.get_exec_path()))


@cache
def _search_path(directories: tuple[str, ...]) -> str:
    # Windows searches the current directory first, where an untrusted pool can supply `git.exe`.
    for directory in filter(os.path.isabs, directories):
        if executable := shutil.which(os.path.join(directory, "git")):
            return executable
    raise StorageError("No `git` executable is on PATH.", "Install git 2.39 or later.")


def apply_overrides(overrides: Environment) -> dict[str, str]:
    """Return a copy of this process's environment with `overrides` applied."""
    merged = {**os.environ, **overrides}
    return {name: value for name, value in merged.items() if value is not None}


def terminate_process_tree(process: subprocess.Popen[bytes]) -> None:
    """Terminate `process` and its descendants, such as ssh. Git removes its locks on SIGTERM."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process.pid)
        for member in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):
                member.terminate()


def communicate_until_idle(process: subprocess.Popen[bytes], idle_timeout: float) -> GitResult:
    """Collect the output of `process`. Raise TimeoutExpired after `idle_timeout` silent seconds.

    A limit on the total time would abort a large transfer that is making progress.
    """
    assert process.stdout
    assert process.stderr
    stdout, stderr = bytearray(), bytearray()
    stream_states: queue.SimpleQueue[bool] = queue.SimpleQueue()

    def read_stream(stream: IO[bytes], buffer: bytearray) -> None:
        with suppress(OSError, ValueError):  # the stream is closed after a timeout
            while chunk := os.read(stream.fileno(), 1 << 16):
                buffer += chunk
                stream_states.put(True)
        stream_states.put(False)

    for arguments in ((process.stdout, stdout), (process.stderr, stderr)):
        threading.Thread(target=read_stream, args=arguments, daemon=True).start()
    open_stream_count = 2
    while open_stream_count:
        try:
            if not stream_states.get(timeout=idle_timeout):
                open_stream_count -= 1
        except queue.Empty:
            if process.poll() is None:
                raise subprocess.TimeoutExpired(process.args, idle_timeout) from None
            break  # git has exited, and a daemon that it started has inherited a stream
    return GitResult(process.wait(), bytes(stdout), stderr.decode(errors="replace"))
