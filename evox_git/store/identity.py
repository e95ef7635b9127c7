"""The current user's signing key and default member name."""

import getpass
import os
import re

from evox_git import home
from evox_git.files import acquire_lock
from evox_git.git.repository import Repository
from evox_git.records.keys import Signer, create_key_file, is_literal_key, load_signer

# The value of `evox config --signing-key` that selects the default key.
DEFAULT_KEY_ALIAS = "own"
_MAX_MEMBER_NAME_LENGTH = 64


def get_default_key_path() -> str:
    """Return the path of the key that evox generates."""
    return home.get_data_path("keys", "id_ed25519")


def get_key_source() -> str:
    """Return the `signing_key` setting, or else the path of the default key."""
    return str(home.load_settings().get("signing_key") or get_default_key_path())


def resolve_key_source(signing_key: str) -> str:
    """Convert `signing_key`, as a user typed it, to a value for the `signing_key` setting."""
    if signing_key == DEFAULT_KEY_ALIAS:
        return ensure_default_key()
    if is_literal_key(signing_key):
        return signing_key
    return os.path.abspath(os.path.expanduser(signing_key))


def load_existing_signer() -> Signer | None:
    """Return the user's signer, or None if there is no key yet. Reads never create a key."""
    source = get_key_source()
    if source == get_default_key_path() and not os.path.exists(source):
        return None
    return load_signer(source)


def load_or_create_signer() -> Signer:
    """Return the user's signer, creating the default key if there is no key yet."""
    return load_existing_signer() or load_signer(ensure_default_key())


def ensure_default_key() -> str:
    """Create the default key if it does not exist, and return its path."""
    home.create_home()
    key_path = get_default_key_path()
    directory = os.path.dirname(key_path)
    with acquire_lock(os.path.join(directory, "lock")):
        if not os.path.exists(key_path):
            home.exclude_from_git(directory)
            create_key_file(key_path)
    return key_path


def get_default_member_name(directory: str) -> str:
    """Derive a member name from git's `user.name` in `directory`, or from the login name."""
    repository = Repository(directory if os.path.isdir(directory) else ".")
    try:
        name = repository.try_query("config", "user.name") or getpass.getuser()
    except KeyError, OSError:  # in a container, the user id may have no account
        name = ""
    name = re.sub(r"[^\w.]+", " ", name)[:_MAX_MEMBER_NAME_LENGTH].strip(" .")
    return name or "founder"
