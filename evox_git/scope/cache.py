"""Small JSON files in the cache directory, each valid for one key. Hooks import this module."""

import json
import os
import zlib
from contextlib import suppress

from evox_git import home
from evox_git.files import write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Increment it whenever the content of a cache file changes for the same input.
_FORMAT_VERSION = 2


class CacheFile:
    """The cached `kind` of data about `subject`. A value that has another `key` is outdated."""

    __slots__ = ("_key", "_path")

    def __init__(self, kind: str, subject: str, key: list[str]) -> None:
        name = f"{kind}-{zlib.crc32(os.fsencode(subject)):08x}-{_FORMAT_VERSION}.json"
        self._path = home.get_cache_path("scope", name)
        self._key = [subject, *key]

    def load_value(self) -> Any:
        """Return the stored value, or None if it is missing, corrupt or outdated."""
        try:
            with open(self._path, "rb") as file:
                key, value = json.loads(file.read())
        except OSError, ValueError, TypeError:
            return None
        return value if key == self._key else None

    def store_value(self, value: object) -> None:
        """Replace the stored value, if the cache is writable."""
        with suppress(OSError):
            home.create_home()
            write_atomically(self._path, json.dumps([self._key, value]).encode(), mode=0o600)
