"""Find record files by path or id without the index, which contains only valid records."""

import os
import re

from evox_git.pool.layout import ID_PREFIX_LENGTH, SKILL_DIRECTORIES
from evox_git.pool.locations import PoolLocation
from evox_git.pool.sources import FileInfo, FileSource

_SEARCHED_DIRECTORIES = ("genes", "ledger", *SKILL_DIRECTORIES)
_ID_PREFIX_PATTERN = re.compile(rf"-([0-9a-f]{{{ID_PREFIX_LENGTH}}})\.yaml$")


def extract_id_prefix(path: str) -> str:
    """Return the id prefix in the file name of `path`, or an empty string."""
    match = _ID_PREFIX_PATTERN.search(path)
    return match[1] if match else ""


def to_pool_path(location: PoolLocation, path: str, cwd: str | None) -> str | None:
    """Return `path` relative to the pool's root, or None if it is not a file in the pool."""
    real_path = os.path.realpath(os.path.join(cwd or "", path))
    if not os.path.isfile(real_path) or not real_path.startswith(location.root + os.sep):
        return None
    return os.path.relpath(real_path, location.root).replace(os.sep, "/")


def find_record_files(source: FileSource, path_or_id: str) -> list[FileInfo]:
    """Return the regular files that match `path_or_id`: a pool path, an id or an id prefix."""
    if not path_or_id:
        return []
    if "/" in path_or_id:
        if path_or_id.partition("/")[0] not in _SEARCHED_DIRECTORIES:
            return []
        files = source.list_files(path_or_id.rpartition("/")[0])
        return [file for file in files if file.is_regular and file.path == path_or_id]
    id_prefix = path_or_id.lower()[:ID_PREFIX_LENGTH]
    return [
        file
        for file in source.list_files(*_SEARCHED_DIRECTORIES)
        if file.is_regular and extract_id_prefix(file.path).startswith(id_prefix)
    ]
