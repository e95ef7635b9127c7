"""Detect that a file or directory has changed, from its status alone."""

import os
import time

_NANOSECONDS_PER_SECOND = 10**9
# The timestamp resolutions of modern file systems, and of those that store whole seconds.
_FINE_RESOLUTION_NS = _NANOSECONDS_PER_SECOND // 50
_COARSE_RESOLUTION_NS = 2 * _NANOSECONDS_PER_SECOND


def _format_stat_key(status: os.stat_result) -> str:
    return f"{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}:{status.st_ino}"


def get_stat_key(path: str) -> str:
    """Return a string that changes when `path` does; empty if `path` does not exist."""
    try:
        return _format_stat_key(os.lstat(path))
    except OSError:
        return ""


def get_stable_stat_key(file: str | os.stat_result) -> str:
    """Return a stat key of `file` that is safe to store. Call this before reading the file.

    Two changes within the timestamp resolution give the same key. For a file that has just changed,
    wait until a fine resolution has passed; for a coarse one, return a key that never matches.
    """
    try:
        status = os.lstat(file) if isinstance(file, str) else file
    except OSError:
        return ""
    is_fine = status.st_mtime_ns % _NANOSECONDS_PER_SECOND != 0
    resolution = _FINE_RESOLUTION_NS if is_fine else _COARSE_RESOLUTION_NS
    now = time.time_ns()
    if min(abs(now - status.st_mtime_ns), abs(now - status.st_ctime_ns)) >= resolution:
        return _format_stat_key(status)
    time.sleep(_FINE_RESOLUTION_NS / _NANOSECONDS_PER_SECOND)
    return _format_stat_key(status) if is_fine else os.urandom(8).hex()
