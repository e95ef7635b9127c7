"""Small JSON objects that hooks update atomically: one for each conversation, host or topic."""

import json
import os
import time
import zlib
from io import FileIO

from evox_git.journal.storage import get_journal_path, list_directory, open_locked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypedDict

    class HookCall(TypedDict):
        """The name of a hook that a host called, and the timestamp of the call."""

        hook: str
        at: float


MAX_CONVERSATIONS = 500
MAX_STATE_BYTES = 2**18
_FILE_NAME_CHARACTERS = b"abcdefghijklmnopqrstuvwxyz0123456789-"


class StateFile:
    """A JSON object in the file `path`. The code that owns a file defines its keys.

    `with state_file as values:` locks the file, yields a dict to modify, and saves it on exit.
    Storage errors are never raised: `values` is then empty, and `is_saved` is False afterwards.
    """

    __slots__ = ("_content", "_file", "_path", "_values", "is_saved")

    def __init__(self, path: str) -> None:
        self.is_saved = False
        self._path = path
        self._file: FileIO | None = None
        self._content = b""
        self._values: dict[str, Any] = {}

    def __enter__(self) -> dict[str, Any]:
        self.is_saved = False
        self._values = {}
        try:
            self._file = open_locked(self._path)
            self._content = self._file.read(MAX_STATE_BYTES)
            values = _parse_state(self._content)
            if values is None:
                self._back_up_corrupt_content()
            else:
                self._values = values
        except OSError:
            self._content = b""
        return self._values

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        file, self._file = self._file, None
        if file is None:
            return
        try:
            with file:
                if error_type is None:
                    self.is_saved = self._save_values(file)
        except OSError:
            self.is_saved = False

    @property
    def is_open(self) -> bool:
        return self._file is not None

    def read_values(self) -> dict[str, Any]:
        """Return the saved values, without locking or creating the file."""
        try:
            with open(self._path, "rb") as file:
                return _parse_state(file.read(MAX_STATE_BYTES)) or {}
        except OSError:
            return {}

    def _back_up_corrupt_content(self) -> None:
        directory_name = os.path.basename(os.path.dirname(self._path))
        with open_locked(get_journal_path(f"{directory_name}.corrupt")) as backup:
            backup.write(self._content)
            backup.truncate()

    def _save_values(self, file: FileIO) -> bool:
        content = json.dumps(self._values, separators=(",", ":")).encode()
        if content == self._content:
            return True
        if len(content) > MAX_STATE_BYTES:
            return False
        # Pad instead of truncating: ext4 flushes a file that is truncated and rewritten.
        content = content.ljust(len(self._content))
        file.seek(0)
        return file.write(content) == len(content)


def get_conversation_state(host: str, identifier: str) -> StateFile:
    """Return the state of the conversation `identifier` on `host`.

    Beyond MAX_CONVERSATIONS, the least recently modified conversations are deleted.
    """
    key = f"{host}-{identifier}".encode(errors="replace")
    prefix = bytes(byte for byte in key[:80].lower() if byte in _FILE_NAME_CHARACTERS).decode()
    path = get_journal_path("conversations", f"{prefix}-{zlib.crc32(key):08x}.json")
    if not os.path.exists(path):
        _evict_oldest_conversations(os.path.dirname(path))
    return StateFile(path)


def get_topic_state(name: str) -> StateFile:
    """Return the state that all conversations share under a fixed `name`, such as "skills"."""
    return StateFile(get_journal_path("topics", f"{name}.json"))


def record_hook_call(host: str, hook: str) -> None:
    """Save `hook` as the latest hook that `host` called.

    This is not an event, because hooks without any effect would fill the event log.
    """
    with StateFile(get_journal_path("fired", host)) as values:
        values.update(hook=hook[:80], at=round(time.time(), 3))


def read_last_hook_calls() -> dict[str, HookCall]:
    """Return the latest call of each host that has called a hook."""
    calls: dict[str, HookCall] = {}
    for host in list_directory(get_journal_path("fired")):
        values = StateFile(get_journal_path("fired", host)).read_values()
        if isinstance(values.get("at"), float):
            calls[host] = {"hook": values.get("hook", ""), "at": values["at"]}
    return calls


def _parse_state(content: bytes) -> dict[str, Any] | None:
    """Return the JSON object in `content`, or None if `content` is corrupt."""
    try:
        values = json.loads(content) if content else {}
    except ValueError, RecursionError:
        return None
    return values if isinstance(values, dict) else None


def _evict_oldest_conversations(directory: str) -> None:
    try:
        names = list_directory(directory)
        if len(names) >= MAX_CONVERSATIONS:
            paths = sorted((os.path.join(directory, name) for name in names), key=os.path.getmtime)
            retained_count = MAX_CONVERSATIONS * 9 // 10
            for path in paths[:-retained_count]:
                os.remove(path)
    except OSError:
        pass  # Another process is evicting the same files, or the directory is read-only.
