"""The marker file that identifies a directory as an installed skill."""

import json
import os
import zlib
from typing import NamedTuple, TypedDict, cast

from evox_git import home
from evox_git.pool.skills.digests import (
    SkillFile,
    SkillFiles,
    hash_directory,
    hash_files,
    hash_line_endings,
)

MARKER_FILE = ".evox-sync.json"
_MAX_MARKER_BYTES = 1 << 20


class Marker(TypedDict, total=False):
    """The content of the marker file. `read_marker` guarantees only `files`."""

    format: str
    skill: str
    owner: str  # See `get_home_id`.
    sealed: str  # The skill's signed digest in its pool.
    digest: str  # The digest of the installed files.
    line_endings: str  # See `hash_line_endings`.
    is_shared: bool  # Whether the skill is from a pool other than the personal one.
    files: dict[str, str]  # The digest of each installed file, by path.


class SkillOrigin(NamedTuple):
    """The `sealed` and `is_shared` fields of a marker. The defaults describe a bundled skill."""

    sealed_digest: str = ""
    is_shared: bool = False


def get_home_id() -> str:
    """Return an id of this evox home, so that two homes never remove each other's skills."""
    return f"{zlib.crc32(os.fsencode(home.get_data_path())):08x}"


def build_marker_file(name: str, files: SkillFiles, origin: SkillOrigin) -> SkillFile:
    """Return the marker for the rendered `files` of the skill `name`."""
    marker: Marker = {
        "format": "1",
        "skill": name,
        "owner": get_home_id(),
        "sealed": origin.sealed_digest,
        "is_shared": origin.is_shared,
        "digest": hash_directory(files),
        "line_endings": hash_line_endings(files),
        "files": hash_files(files),
    }
    return SkillFile(json.dumps(marker, indent=1).encode() + b"\n")


def read_marker(directory: str) -> Marker | None:
    """Return the marker in `directory`, or None if it is missing or malformed."""
    try:
        with open(os.path.join(directory, MARKER_FILE), "rb", buffering=0) as file:
            size = min(os.fstat(file.fileno()).st_size, _MAX_MARKER_BYTES)
            marker = json.loads(file.read(size))
    except OSError, ValueError, RecursionError:
        return None
    if isinstance(marker, dict) and isinstance(marker.get("files"), dict):
        return cast(Marker, marker)
    return None
