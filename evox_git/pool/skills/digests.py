"""In-memory skill files, and their platform-independent digests."""

import hashlib
import re
from collections.abc import Mapping
from typing import NamedTuple

from evox_git.records.canonical import compute_digest


class SkillFile(NamedTuple):
    """The content and executable bit of one file."""

    data: bytes
    executable: bool = False


type SkillFiles = dict[str, SkillFile]
"""Files by their path relative to the skill's directory."""


def decode_text(data: bytes) -> str | None:
    """Decode `data` as UTF-8. Return None if it is binary."""
    if b"\0" in data:
        return None
    try:
        return data.decode()
    except UnicodeDecodeError:
        return None


def normalize_line_endings(data: bytes) -> bytes:
    """Convert CRLF to LF if `data` is UTF-8 text. Return other data unchanged."""
    if b"\r" not in data or decode_text(data) is None:
        return data
    return _convert_crlf(data)


def hash_file(data: bytes) -> str:
    """Hash `data` with LF line endings, as git may convert them in any file without a NUL byte."""
    if b"\r" in data and b"\0" not in data:
        data = _convert_crlf(data)
    return hashlib.sha256(data).hexdigest()


def hash_files(files: Mapping[str, SkillFile]) -> dict[str, str]:
    """Return the digest of each of `files`, sorted by path."""
    return {path: hash_file(files[path].data) for path in sorted(files)}


def hash_directory(files: Mapping[str, SkillFile]) -> str:
    """Hash the paths and content of `files`, but not the executable bit, which Windows loses."""
    return compute_digest({"files": list(hash_files(files).items())})


def hash_line_endings(files: Mapping[str, SkillFile]) -> str:
    """Hash the exact content of the `files` in which `hash_file` ignores a CR. "" if none."""
    digests = [
        hashlib.sha256(data).hexdigest()
        for _, (data, _) in sorted(files.items())
        if b"\r\n" in data and b"\0" not in data
    ]
    return compute_digest({"files": digests}) if digests else ""


def _convert_crlf(data: bytes) -> bytes:
    return re.sub(rb"(?<!\r)\r+\n", b"\n", data)
