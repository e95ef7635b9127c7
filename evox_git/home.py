"""The user's data directory, cache directory and settings.

Paths are strings, because hooks cannot afford to import `pathlib` or `platformdirs`.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from evox_git.errors import InputError
from evox_git.files import acquire_lock, decode_user_text, write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SETTINGS_FILE = "settings.json"


def get_data_path(*parts: str) -> str:
    """Return a path in the data directory, which holds keys, pools, the journal and settings."""
    root = os.environ.get("EVOX_HOME") or _get_platform_directory(
        "XDG_DATA_HOME", linux="~/.local/share", macos="~/Library/Application Support"
    )
    return os.path.join(os.path.abspath(os.path.expanduser(root)), *parts)


def get_cache_path(*parts: str) -> str:
    """Return a path in the cache directory, which can be deleted at any time."""
    if os.environ.get("EVOX_HOME") or sys.platform == "win32":
        return get_data_path("cache", *parts)
    root = _get_platform_directory("XDG_CACHE_HOME", linux="~/.cache", macos="~/Library/Caches")
    return os.path.join(root, *parts)


def _get_platform_directory(xdg_variable: str, linux: str, macos: str) -> str:
    windows = os.environ.get("LOCALAPPDATA", "~/AppData/Local")
    default = {"win32": windows, "darwin": macos}.get(sys.platform, linux)
    return os.path.join(os.path.expanduser(os.environ.get(xdg_variable) or default), "evox")


def create_home() -> None:
    """Create the data directory, readable only by the user. Call this before any write to it."""
    directory = get_data_path()
    if not os.path.isdir(directory):
        os.makedirs(directory, mode=0o700, exist_ok=True)
        exclude_from_git(directory)


def exclude_from_git(directory: str) -> None:
    """Make git ignore `directory`, which can be inside a repository, such as one for dotfiles."""
    write_atomically(os.path.join(directory, ".gitignore"), b"*\n")


def load_settings() -> dict[str, Any]:
    """Return the user's settings. Raise InputError if the file is not a JSON object."""
    path = get_data_path(SETTINGS_FILE)
    next_step = "Correct or delete the file."
    try:
        with open(path, "rb") as file:
            settings = json.loads(decode_user_text(file.read(), path))
    except FileNotFoundError, NotADirectoryError:
        return {}
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.", next_step) from error
    if not isinstance(settings, dict):
        raise InputError(f"{path} must contain a JSON object.", next_step)
    return settings


@contextmanager
def edit_settings() -> Iterator[dict[str, Any]]:
    """Lock the settings, yield them for modification in place, and save them."""
    create_home()
    with acquire_lock(get_data_path("settings.lock")):
        settings = load_settings()
        yield settings
        text = json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
        write_atomically(get_data_path(SETTINGS_FILE), text.encode(), mode=0o600)
