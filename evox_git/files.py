"""Read, write and lock files, safely under crashes and concurrent processes.

Hooks import this module, so it uses only inexpensive modules of the standard library.
"""

import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from evox_git.errors import InputError, StorageError

type StrPath = str | os.PathLike[str]

DEFAULT_LOCK_TIMEOUT = 600.0


def read_file(path: StrPath, max_size: int) -> bytes:
    """Return the content of `path`. Raise InputError if it exceeds `max_size` bytes."""
    try:
        with open(path, "rb") as file:
            data = file.read(max_size + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from error
    if len(data) > max_size:
        raise InputError(f"{path} is over the limit of {max_size:,} bytes.", "Split or shorten it.")
    return data


def decode_text(data: bytes) -> str:
    """Decode `data` as UTF-8 with an optional byte order mark. Raise InputError if it is not."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            "The file is not UTF-8 text (Windows tools often save UTF-16 or a legacy code page).",
            "Save it as UTF-8.",
            line=data.count(b"\n", 0, error.start) + 1,
        ) from error


def decode_user_text(data: bytes, source: str = "The file", errors: str = "strict") -> str:
    """Decode text that a user supplies as UTF-8 or, as PowerShell saves it, as UTF-16.

    Raise InputError, which names `source`, for other bytes, unless `errors` is "replace". Use
    `decode_text` for a pool's files, which must be UTF-8.
    """
    try:
        return data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{source} is not UTF-8 or UTF-16 text: line {line} has the byte "
            f"0x{error.object[error.start]:02X}, as in a legacy code page.",
            "Convert it to UTF-8.",
            line,
        ) from error


def write_atomically(path: StrPath, data: bytes, mode: int = 0o666) -> None:
    """Write `data` to `path`, so that a reader sees either the old or the new content."""
    directory, name = os.path.split(os.path.abspath(path))
    os.makedirs(directory, exist_ok=True)
    temporary_path = os.path.join(directory, f".{name}.{os.urandom(4).hex()}.tmp")

    def open_with_mode(file_path: str, flags: int) -> int:
        return os.open(file_path, flags, mode)

    try:
        with open(temporary_path, "xb", opener=open_with_mode) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary_path, path)
    finally:
        with suppress(FileNotFoundError):
            os.remove(temporary_path)


@contextmanager
def acquire_lock(path: StrPath, timeout_seconds: float = DEFAULT_LOCK_TIMEOUT) -> Iterator[None]:
    """Lock `path` exclusively. Raise StorageError after `timeout_seconds`.

    This is SQLite's file lock, which works on every platform and is released when its process
    exits. Every released version must use this mechanism, so that they exclude each other.
    """
    import sqlite3  # an idle hook takes no lock

    os.makedirs(os.path.dirname(path), exist_ok=True)
    with closing(sqlite3.connect(path, timeout=timeout_seconds, isolation_level=None)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            raise StorageError(
                f"Cannot lock {path} (timeout {timeout_seconds:g} s): {error}.",
                "Wait for other evox commands to finish, then repeat the command.",
            ) from error
        yield
