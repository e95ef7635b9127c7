"""Commit evox's files in a work tree, without including or losing the user's changes.

A write records its intent, writes the files, stages them, and moves the branch last. Until the
branch has moved, it can be rolled back by this process or, after a crash, by the next one.
"""

import json
import os
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypedDict

from evox_git.errors import GuardError, StorageError
from evox_git.files import acquire_lock, write_atomically
from evox_git.git.commits import Edits, create_commit
from evox_git.git.discovery import has_git_directory
from evox_git.git.repository import GitError, Repository, encode_paths

_OPERATIONS_BY_MARKER = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}
_MARKERS_IN_REFTABLE = ("CHERRY_PICK_HEAD", "REVERT_HEAD")
_GIT_LOCK_TIMEOUT = 2
_STALE_LOCK_AGE_SECONDS = 3600
# A git lock created this soon after an interrupted write's intent belongs to that write.
_MAX_WRITE_SECONDS = 30


class _Intent(TypedDict):
    """The record of a write in progress."""

    commit: str
    written: list[str]
    removed: list[str]
    edited: dict[str, str]  # the uncommitted content that the write replaces, in hexadecimal


class WorkTree:
    """The work tree at `directory`. Set `private` if only evox runs git in it."""

    def __init__(self, directory: str, private: bool = False) -> None:
        if not has_git_directory(directory):
            raise StorageError(
                f"{directory} is not a git repository, so its pool can be read but not written.",
                "Clone the pool, or write to your own with `--pool personal`.",
            )
        self.repository = Repository(directory)
        self._directory = Path(directory)
        self._is_private = private
        self._intent_path = self.repository.git_directory / "evox-intent.json"

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Exclude other evox writers, and recover from one that crashed."""
        with acquire_lock(self.repository.git_directory / "evox-lock"):
            try:
                self._remove_stale_git_locks()
                if self._intent_path.exists():
                    self._recover_write()
                yield
            finally:
                self.repository.close()

    def commit(
        self,
        edits: Edits,
        message: str,
        executable: Collection[str] = (),
        consumed: Collection[str] = (),
    ) -> str:
        """Commit `edits` on HEAD and return the commit's id. Call this inside `lock`.

        Uncommitted changes may be overwritten only in the paths of `consumed`, whose content the
        commit preserves in another form.
        """
        self._raise_on_unfinished_operation()
        changed = {
            path: content for path, content in edits.items() if self._read_file(path) != content
        }
        self._raise_on_uncommitted_changes([path for path in changed if path not in consumed])
        parent = self.repository.resolve_commit("HEAD")
        commit = create_commit(self.repository, parent, edits, message, executable)
        written = {path: content for path, content in changed.items() if content is not None}
        removed = [path for path, content in edits.items() if content is None]
        intent = _Intent(
            commit=commit,
            written=list(written),
            removed=removed,
            edited={path: (self._read_file(path) or b"").hex() for path in consumed},
        )
        write_atomically(self._intent_path, json.dumps(intent).encode())
        try:
            self._write_files(written, executable)
            self._update_index("--add", [path for path in edits if edits[path] is not None])
            self._update_index("--force-remove", removed)
            self._stage_crlf_files(commit, edits)
            subject = message.partition("\n")[0]
            self.repository.run("update-ref", "-m", subject, "HEAD", commit, parent or "")
        except BaseException:
            with suppress(OSError, GitError):  # the next write retries the recovery
                self._recover_write()
            raise
        self._complete_write(removed)
        self.repository.try_query("gc", "--auto", "--quiet")
        return commit

    def _stage_crlf_files(self, commit: str, edits: Edits) -> None:
        """Stage files with CRLF as they are in `commit`. `update-index` may have converted them."""
        if paths := [path for path, content in edits.items() if content and b"\r\n" in content]:
            options = ("--quiet", "--pathspec-from-file=-", "--pathspec-file-nul")
            self.repository.run("reset", *options, commit, stdin=encode_paths(paths))

    def _read_file(self, path: str) -> bytes | None:
        try:
            return (self._directory / path).read_bytes()
        except FileNotFoundError:
            return None

    def _read_committed_file(self, revision: str, path: str) -> bytes | None:
        try:
            return self.repository.read_object(f"{revision}:{path}")
        except GitError:
            return None

    def _write_files(self, contents: dict[str, bytes], executable: Collection[str]) -> None:
        for relative_directory in {Path(path).parent for path in contents}:
            directory = self._directory / relative_directory
            if directory.resolve() != self._directory.resolve() / relative_directory:
                raise GuardError(
                    f"The path {directory} contains a symbolic link.", "Remove the link."
                )
            directory.mkdir(parents=True, exist_ok=True)
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        for path, content in contents.items():
            absolute_path = os.path.join(self._directory, path)
            with suppress(FileNotFoundError):
                os.remove(absolute_path)  # it can be a symbolic link, which must not be followed
            mode = 0o777 if path in executable else 0o666
            with open(os.open(absolute_path, flags, mode), "wb") as file:
                file.write(content)

    def _remove_file(self, path: str) -> None:
        (self._directory / path).unlink(missing_ok=True)
        with suppress(OSError):
            os.removedirs((self._directory / path).parent)

    def _update_index(self, option: str, paths: list[str]) -> None:
        if paths:
            command = ("-c", "core.safecrlf=false", "update-index", option, "-z", "--stdin")
            self.repository.run(*command, stdin=encode_paths(paths))

    def _complete_write(self, removed: Iterable[str]) -> None:
        for path in removed:
            self._remove_file(path)
        self._intent_path.unlink()

    def _recover_write(self) -> None:
        """Complete the interrupted write if the branch has moved, and otherwise roll it back."""
        intent: _Intent = json.loads(self._intent_path.read_bytes())
        if self.repository.resolve_commit("HEAD") == intent["commit"]:
            self._complete_write(intent["removed"])
            return
        restored = [path for path in intent["written"] if self._restore_file(path, intent)]
        if paths := intent["removed"] + restored:
            options = ("--quiet", "--pathspec-from-file=-", "--pathspec-file-nul")
            self.repository.run("reset", *options, stdin=encode_paths(paths))
        self._intent_path.unlink()

    def _restore_file(self, path: str, intent: _Intent) -> bool:
        """Roll back `path`, unless the user edited it after the crash. Return whether it was."""
        intended_content = self._read_committed_file(intent["commit"], path) or b""
        if not intended_content.startswith(self._read_file(path) or b""):
            return False
        uncommitted_content = bytes.fromhex(intent["edited"].get(path, ""))
        previous_content = uncommitted_content or self._read_committed_file("HEAD", path)
        if previous_content is None:
            self._remove_file(path)
        else:
            (self._directory / path).parent.mkdir(parents=True, exist_ok=True)
            (self._directory / path).write_bytes(previous_content)
        return True

    def _raise_on_uncommitted_changes(self, paths: list[str]) -> None:
        existing = [path for path in paths if os.path.lexists(self._directory / path)]
        if existing and (changed := self.repository.list_changed_paths(existing, ignored=True)):
            raise GuardError(
                f"{changed[0]} has uncommitted changes that this command would overwrite.",
                "Commit or stash them, then repeat the command.",
            )

    def _raise_on_unfinished_operation(self) -> None:
        git_directory = self.repository.git_directory
        markers = [marker for marker in _OPERATIONS_BY_MARKER if (git_directory / marker).exists()]
        if (git_directory / "reftable").is_dir():
            markers += filter(self.repository.resolve_commit, _MARKERS_IN_REFTABLE)
        if markers:
            operation = _OPERATIONS_BY_MARKER[markers[0]]
            raise GuardError(
                f"A {operation} is in progress in {self._directory}, so nothing was written.",
                f"Finish or abort the {operation}, or use `--pool personal`.",
            )

    def _remove_stale_git_locks(self) -> None:
        """Wait for git's lock files and delete stale ones. Raise StorageError for a live one."""
        locks = [self.repository.git_directory / name for name in ("index.lock", "HEAD.lock")]
        reftable_directory = self.repository.common_directory / "reftable"
        if reftable_directory.is_dir():
            locks.append(reftable_directory / "tables.list.lock")
        elif branch := self.repository.try_query("symbolic-ref", "-q", "HEAD"):
            locks.append(self.repository.common_directory / f"{branch}.lock")
        for lock in locks:
            deadline = time.monotonic() + _GIT_LOCK_TIMEOUT
            while lock.exists() and time.monotonic() < deadline:
                time.sleep(0.02)
            with suppress(FileNotFoundError):
                if not self._is_lock_stale(lock.stat().st_mtime):
                    raise StorageError(
                        f"Another git command holds {lock}, so nothing was written.",
                        "Wait for it to finish or, if none is running, delete that file.",
                    )
                lock.unlink()

    def _is_lock_stale(self, lock_time: float) -> bool:
        if self._is_private or time.time() - lock_time > _STALE_LOCK_AGE_SECONDS:
            return True
        if not self._intent_path.exists():
            return False
        return 0 <= lock_time - self._intent_path.stat().st_mtime < _MAX_WRITE_SECONDS
