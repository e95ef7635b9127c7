"""Check git, the home directory, the settings, the signing key and the embedding model."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from evox_git import home
from evox_git.doctor.diagnostics import (
    Diagnostic,
    create_error,
    create_warning,
    format_command,
    format_rename_command,
)
from evox_git.errors import EvoxError, InputError
from evox_git.journal import event_log
from evox_git.journal.storage import get_journal_path
from evox_git.pool import locations
from evox_git.recall import embedding_model
from evox_git.store import identity


def check_git() -> Iterator[Diagnostic]:
    """Check that git is installed."""
    if not shutil.which("git"):
        yield create_error("no-git", "git is not on PATH.", "Install git, or add it to PATH.")


def check_directories() -> Iterator[Diagnostic]:
    """Check that the journal and the cache are writable, and that the journal is private."""
    journal_path = get_journal_path()
    directories = [_find_existing_ancestor(path) for path in (journal_path, home.get_cache_path())]
    for directory in dict.fromkeys(directories):
        try:
            with tempfile.TemporaryFile(dir=directory, buffering=0) as file:
                file.write(b"\n")
        except OSError as error:
            message = f"Cannot write to {directory}: {error.strerror}."
            yield create_error("not-writable", message, _suggest_write_remedy(directory, error))
    for path in (journal_path, *event_log.list_segment_paths()):
        if _is_accessible_to_others(path):
            remedy = format_command("chmod", "-R", "go=", journal_path)
            yield create_error("journal-mode", f"Other users can read {path}.", remedy)
            break


def check_settings() -> Iterator[Diagnostic]:
    """Check that the settings file can be parsed."""
    path = home.get_data_path("settings.json")
    try:
        locations.list_registered_pools()
    except InputError as error:
        yield create_error("bad-settings", error.cause, format_rename_command(path))
    except KeyError, TypeError, AttributeError:
        message = f"`pools` in {path} is malformed."
        yield create_error("bad-settings", message, format_rename_command(path))


def check_key() -> Iterator[Diagnostic]:
    """Check that the signing key can be loaded, and that its file is private."""
    source = identity.get_key_source()
    try:
        identity.load_existing_signer()
    except EvoxError as error:
        if source == identity.get_default_key_path():
            remedy = f"Restore {source} from a backup."
        else:
            remedy = f"evox config --signing-key {identity.DEFAULT_KEY_ALIAS}"
        yield create_error("bad-key", error.cause, remedy)
    if not source.endswith(".pub") and _is_accessible_to_others(source):
        message = f"Other users can read or modify your private key {source}."
        yield create_error("key-mode", message, format_command("chmod", "600", source))


def check_model() -> Iterator[Diagnostic]:
    """Check that the embedding model is present if semantic recall is enabled."""
    try:
        if not embedding_model.find_model_directory() and embedding_model.is_enabled():
            message = "The `semantic` extra is installed, but its model has not been downloaded."
            yield create_warning("no-model", message, "evox semantic")
    except InputError as error:
        remedy = f"unset {embedding_model.ENVIRONMENT_VARIABLE}"
        yield create_error("bad-model", error.cause, remedy)


def _suggest_write_remedy(directory: Path, error: OSError) -> str:
    is_in_home = directory.is_relative_to(home.get_data_path())
    is_evox_directory = is_in_home or directory == Path(home.get_cache_path())
    if is_evox_directory and isinstance(error, PermissionError) and os.name != "nt":
        return format_command("chmod", "-R", "u+rwX", str(directory))
    return "Make it writable, or set EVOX_HOME to a writable directory."


def _find_existing_ancestor(path: str) -> Path:
    """Return `path` if it exists, and otherwise the directory in which it would be created."""
    candidates = (Path(path), *Path(path).parents)
    return next(candidate for candidate in candidates if os.path.exists(candidate))


def _is_accessible_to_others(path: str) -> bool:
    # Windows has no mode bits. There, the access list of the user's profile protects the files.
    return os.name != "nt" and os.path.exists(path) and bool(os.stat(path).st_mode & 0o077)
