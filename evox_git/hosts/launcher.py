"""The per-user symlink through which committed hook commands find an `evox` that is not on PATH."""

import os
import sys

# The same on every platform, because one committed command must work for a whole team.
_DEFAULT_ROOT = ".local/share/evox"
PATH_ASSIGNMENT = f'PATH="${{EVOX_HOME:-$HOME/{_DEFAULT_ROOT}}}/bin:$PATH"'


def get_link_directory() -> str:
    """Return the directory that `PATH_ASSIGNMENT` prepends to PATH."""
    root = os.environ.get("EVOX_HOME") or f"~/{_DEFAULT_ROOT}"
    return os.path.join(os.path.abspath(os.path.expanduser(root)), "bin")


def get_agent_program() -> str:
    """Return how an agent invokes this program: "evox" if it is on PATH, else its full path."""
    path = os.path.abspath(sys.argv[0])
    directory, name = os.path.split(path)
    search_path = os.environ.get("PATH", "").split(os.pathsep)
    # The link directory is on the hook's PATH, but not on the agent's.
    is_on_path = directory != get_link_directory() and directory in search_path
    if is_on_path or not name.startswith("evox"):
        return "evox"
    return path.replace(os.sep, "/")
