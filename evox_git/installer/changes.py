"""Planned file changes. All changes are computed and can be shown before any is written."""

import codecs
import difflib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TypedDict

from evox_git.errors import GuardError, InputError
from evox_git.files import decode_text, read_file, write_atomically
from evox_git.gates import mask_leaks
from evox_git.installer.managed_files import ManagedFile, ShimFile
from evox_git.installer.receipts import (
    Receipt,
    compute_digest,
    delete_receipt,
    load_receipt,
    save_receipt,
)

MAX_FILE_BYTES = 16 * 2**20
_BOM = "\ufeff"


class ChangeAction(StrEnum):
    """What a change does to its path."""

    CREATE = "create"
    CHANGE = "change"
    DELETE = "delete"
    LINK = "link"


class ChangeDescription(TypedDict):
    """A change as it is shown to the user."""

    path: str
    action: ChangeAction
    diff: str


@dataclass(frozen=True)
class FileChange:
    """A change to one file. The texts include any BOM and CRLF; None means there is no file."""

    path: Path
    old_text: str | None
    new_text: str | None
    # The data for a later uninstall, or None if this change is the uninstall.
    receipt: Receipt | None

    @property
    def modifies_file(self) -> bool:
        return self.new_text != self.old_text

    def describe(self) -> ChangeDescription:
        """Return the action and a unified diff, with secrets masked."""
        if self.old_text is None:
            action = ChangeAction.CREATE
        elif self.new_text is None:
            action = ChangeAction.DELETE
        else:
            action = ChangeAction.CHANGE
        old_lines = _normalize_text(self.old_text).splitlines()
        new_lines = _normalize_text(self.new_text).splitlines()
        diff_lines = list(difflib.unified_diff(old_lines, new_lines, n=0, lineterm=""))
        diff_without_header = "\n".join(diff_lines[2:])
        # Settings files contain API keys, and an agent may read the diff.
        return {"path": str(self.path), "action": action, "diff": mask_leaks(diff_without_header)}

    def apply(self, new_file_mode: int) -> None:
        """Write the change and update its receipt. A new file gets the mode `new_file_mode`."""
        if self.receipt:
            save_receipt(self.path, self.receipt)
        if self.modifies_file:
            self._write_file(new_file_mode)
        if not self.receipt:
            self._clean_up_install()

    def _write_file(self, new_file_mode: int) -> None:
        if self.new_text is None:
            self.path.unlink()
            if self.path.suffix == ".py":
                shutil.rmtree(self.path.with_name("__pycache__"), ignore_errors=True)
        elif self.old_text is None:
            write_atomically(self.path, self.new_text.encode(), new_file_mode)
        else:
            mode = self.path.stat().st_mode & 0o777
            write_atomically(self.path, self.new_text.encode(), mode)
            self.path.chmod(mode)

    def _clean_up_install(self) -> None:
        """Remove the receipt of the earlier install, and the directories that it created."""
        receipt = load_receipt(self.path)
        if receipt is None:
            return
        for directory in receipt.made_folders:
            with suppress(OSError):  # The directory is not empty.
                os.rmdir(directory)
        delete_receipt(self.path)


def plan_install(file: ManagedFile, uses_link: bool) -> FileChange:
    """Plan adding evox to `file`. `uses_link` is whether it runs evox through the launcher link."""
    path, old_text = _read_text(file)
    previous_receipt = load_receipt(path)
    new_text = _edit_text(file, old_text, file.add_entries)
    if previous_receipt and previous_receipt.is_current(old_text):
        original_text = previous_receipt.before
    else:
        _reject_edited_shim(file, old_text, new_text, previous_receipt)
        original_text = _edit_text(file, old_text, file.remove_entries)
    created_directories = [str(parent) for parent in path.parents if not parent.exists()]
    if previous_receipt and not created_directories:
        created_directories = previous_receipt.made_folders
    receipt = Receipt(original_text, compute_digest(new_text), created_directories, uses_link)
    change = FileChange(path, old_text, new_text, receipt)
    _require_writable(change)
    return change


def plan_uninstall(file: ManagedFile) -> FileChange:
    """Plan removing evox from `file`, restoring the original text if it is unmodified."""
    path, old_text = _read_text(file)
    receipt = load_receipt(path)
    if receipt and receipt.is_current(old_text):
        new_text = receipt.before
    else:
        new_text = _edit_text(file, old_text, file.remove_entries)
        _reject_edited_shim(file, old_text, new_text, receipt)
    change = FileChange(path, old_text, new_text, receipt=None)
    _require_writable(change)
    return change


def read_installed_commands(file: ManagedFile) -> list[list[str] | None]:
    """Read `file` and return the result of its `find_commands`."""
    _, text = _read_text(file)
    with _translate_format_errors(file):
        return file.find_commands(_normalize_text(text))


def is_file_outdated(file: ManagedFile) -> bool:
    """Read `file` and return the result of its `is_outdated`."""
    _, text = _read_text(file)
    return file.is_outdated(_normalize_text(text))


def _read_text(file: ManagedFile) -> tuple[Path, str | None]:
    """Return the real path and text of `file`. Resolving symlinks keeps linked dotfiles linked."""
    path = Path(os.path.realpath(file.path))
    if not os.path.lexists(path):
        return path, None
    data = read_file(path, MAX_FILE_BYTES)
    try:
        text = decode_text(data)
    except InputError as error:
        raise InputError(f"{path}: {error.cause}", error.next_step) from error
    if data.startswith(codecs.BOM_UTF8):
        text = _BOM + text
    return path, text


def _normalize_text(text: str | None) -> str:
    return (text or "").removeprefix(_BOM).replace("\r\n", "\n")


@contextmanager
def _translate_format_errors(file: ManagedFile) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(
            f"Cannot use {file.path}: {error}.", "Fix or move that file. Nothing was changed."
        ) from error


def _edit_text(file: ManagedFile, old_text: str | None, edit: Callable[[str], str]) -> str | None:
    """Apply `edit` to the normalized `old_text`, then restore its BOM and newline style."""
    normalized_text = _normalize_text(old_text)
    with _translate_format_errors(file):
        new_text = edit(normalized_text)
    if new_text == normalized_text:
        return old_text
    if not new_text:
        return None
    if old_text is None:
        return new_text
    if old_text.count("\r\n") * 2 > old_text.count("\n"):
        new_text = new_text.replace("\n", "\r\n")
    if old_text.startswith(_BOM):
        new_text = _BOM + new_text
    return new_text


def _reject_edited_shim(
    file: ManagedFile, old_text: str | None, new_text: str | None, receipt: Receipt | None
) -> None:
    """Raise GuardError if the change would discard the user's edits to a shim."""
    if not isinstance(file, ShimFile) or not receipt or not old_text or new_text == old_text:
        return
    if _normalize_text(old_text) != file.render_text():
        raise GuardError(
            f"{file.path} was edited after evox wrote it.",
            "Move or delete that file, then repeat the command.",
        )


def _require_writable(change: FileChange) -> None:
    existing_path = next(path for path in (change.path, *change.path.parents) if path.exists())
    if change.modifies_file and not os.access(existing_path, os.W_OK):
        raise InputError(f"{existing_path} is read-only.", "Make it writable. Nothing was changed.")
