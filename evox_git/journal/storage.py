"""Open and lock the journal's private files, with only imports that every hook can afford.

The functions in `evox_git.files` are too slow here: its lock needs SQLite and a second file, and
its atomic write waits for the disk.
"""

import os
import sys
import time
from io import FileIO

from evox_git.home import create_home, get_data_path

LOCK_TIMEOUT_SECONDS = 2.0

if sys.platform == "win32":
    import msvcrt

    _OPEN_FLAGS = os.O_RDWR | os.O_CREAT | os.O_BINARY
    # Windows locks also exclude readers, so lock a byte beyond the end of any file.
    _LOCK_OFFSET = 2**30

    def _lock_file(descriptor: int) -> None:
        os.lseek(descriptor, _LOCK_OFFSET, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        os.lseek(descriptor, 0, os.SEEK_SET)

else:
    import fcntl

    _OPEN_FLAGS = os.O_RDWR | os.O_CREAT

    def _lock_file(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def get_journal_path(*parts: str) -> str:
    return get_data_path("journal", *parts)


def list_directory(directory: str) -> list[str]:
    """Return the sorted names in `directory`, or an empty list if it does not exist."""
    try:
        return sorted(os.listdir(directory))
    except FileNotFoundError, NotADirectoryError:
        return []


def open_locked(path: str) -> FileIO:
    """Open `path`, creating it with mode 0600, and lock it until it is closed.

    Raise OSError if that fails or takes longer than LOCK_TIMEOUT_SECONDS.
    """
    try:
        descriptor = os.open(path, _OPEN_FLAGS, 0o600)
    except FileNotFoundError:
        _create_directory(os.path.dirname(path))
        descriptor = os.open(path, _OPEN_FLAGS, 0o600)
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    while True:
        try:
            _lock_file(descriptor)
            return FileIO(descriptor, "r+")
        except OSError as error:
            is_busy = isinstance(error, BlockingIOError | PermissionError)
            if not is_busy or time.monotonic() > deadline:
                os.close(descriptor)
                raise
        time.sleep(0.001)


def _create_directory(directory: str) -> None:
    create_home()
    # `makedirs` applies the mode only to the last component.
    os.makedirs(get_journal_path(), mode=0o700, exist_ok=True)
    os.makedirs(directory, mode=0o700, exist_ok=True)
    # The home directory may be inside a git repository, such as one for dotfiles.
    with FileIO(os.open(get_journal_path(".gitignore"), _OPEN_FLAGS, 0o600), "w") as gitignore:
        gitignore.write(b"*\n")
