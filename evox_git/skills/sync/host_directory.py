"""A host's skills directory. Only unedited files that a marker lists are replaced or removed.

A skill is written to a staging directory and then renamed, together with its marker. If the process
is killed, the host sees the old version, the new version or neither, and the next sync completes
the update. A skill directory with additional files, such as those from `npm install`, is updated
file by file instead.
"""

import os
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from evox_git.files import write_atomically
from evox_git.pool.skills.digests import SkillFiles, hash_file
from evox_git.pool.skills.paths import LESSONS_DIRECTORY, MAIN_FILE, is_ignored_path
from evox_git.skills.sync.marker import (
    MARKER_FILE,
    Marker,
    SkillOrigin,
    build_marker_file,
    read_marker,
)

_STAGING_DIRECTORY = ".evox-staging"
WITHDRAWN_MAIN_FILE = f"{MAIN_FILE}.withdrawn"
_NOT_A_REGULAR_FILE = "not a regular file"


class HostDirectory:
    """The skills directory at `root`, which must be a resolved path without symbolic links."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._staging_directory = os.path.join(root, _STAGING_DIRECTORY)

    def list_names(self) -> set[str]:
        """Return the names of all entries, including those that `sync` did not create."""
        if not os.path.lexists(self.root):
            return set()
        return set(os.listdir(self.root)) - {_STAGING_DIRECTORY}

    def read_marker(self, name: str) -> Marker | None:
        """Return the marker of the entry `name`, or None if `sync` did not create the entry.

        A renamed copy of an installed skill and a symbolic link to one also return None.
        """
        directory = os.path.join(self.root, name)
        marker = read_marker(directory)
        if marker is None or marker.get("skill") != name or os.path.islink(directory):
            return None
        return marker

    def is_older_than_marker(self, name: str, marker: Marker) -> bool:
        """Return whether no file that `marker` lists was modified after the marker was written.

        This compares only timestamps, so use it to skip a read but never to permit a write.
        """
        directory = os.path.join(self.root, name)
        try:
            marker_time = os.lstat(os.path.join(directory, MARKER_FILE)).st_mtime_ns
            return all(
                os.lstat(os.path.join(directory, path)).st_mtime_ns <= marker_time
                for path in marker["files"]
            )
        except OSError, ValueError:
            return False

    def has_local_edits(
        self, name: str, old_digests: dict[str, str], new_digests: dict[str, str]
    ) -> bool:
        """Return whether an update would lose a file that matches neither version's digest."""
        directory = os.path.join(self.root, name)
        paths = set(old_digests)
        new_paths = new_digests.keys() - paths
        # A new path can conflict with a user's file only if the user has added files.
        if new_paths and not set(_iterate_paths(directory)) <= {MARKER_FILE, *old_digests}:
            paths |= new_paths
        for path in paths:
            digest = _hash_path(os.path.join(directory, *path.split("/")))
            if digest not in (old_digests.get(path), new_digests.get(path)):
                return True
        return False

    def install_skill(self, name: str, files: SkillFiles, origin: SkillOrigin) -> None:
        """Replace the skill `name` with `files`, and record `origin` in its marker."""
        directory = os.path.join(self.root, name)
        staged_directory = os.path.join(self._staging_directory, "new", name)
        staged_files = {**files, MARKER_FILE: build_marker_file(name, files, origin)}
        write_files(staged_directory, staged_files)
        if old_marker := self.read_marker(name):
            other_paths = set(_iterate_paths(directory)) - staged_files.keys()
            user_paths = other_paths - old_marker["files"].keys()
            if user_paths:
                _remove_files(directory, other_paths - user_paths)
                # The marker is moved last, so the next sync resumes an interrupted update.
                for path in staged_files:
                    _move_path(os.path.join(staged_directory, path), os.path.join(directory, path))
                return
            _move_path(directory, os.path.join(self._staging_directory, "old", name))
        if files:
            os.rename(staged_directory, directory)

    def remove_skill(self, name: str) -> None:
        """Remove the skill `name`. Files that the user added remain, with an empty marker."""
        self.install_skill(name, {}, SkillOrigin())

    def remove_lessons(self, name: str, marker: Marker, kept_paths: Collection[str]) -> None:
        """Remove the lessons other than `kept_paths` from the edited copy `name`. Edits remain."""
        paths = [
            path
            for path in marker["files"]
            if path.startswith(f"{LESSONS_DIRECTORY}/") and path not in kept_paths
        ]
        if not paths:
            return
        # Imported here, because it loads the verifier.
        from evox_git.skills.catalog.rendering import remove_lesson_items

        directory = os.path.join(self.root, name)
        main_path = os.path.join(directory, MAIN_FILE)
        if _hash_path(main_path) not in (None, _NOT_A_REGULAR_FILE):
            with open(main_path, "rb") as file:
                text = file.read().decode(errors="surrogateescape")
            if (new_text := remove_lesson_items(text, paths)) != text:
                write_atomically(main_path, new_text.encode(errors="surrogateescape"))
        for path in paths:
            if _hash_path(os.path.join(directory, *path.split("/"))) == marker["files"][path]:
                _remove_files(directory, [path])

    def deactivate_skill(self, name: str) -> None:
        """Rename the SKILL.md of the edited copy `name`, so that hosts no longer load it."""
        main_path = os.path.join(self.root, name, MAIN_FILE)
        if os.path.lexists(main_path):
            new_path = os.path.join(self.root, name, WITHDRAWN_MAIN_FILE)
            while os.path.lexists(new_path):
                new_path += "~"
            os.rename(main_path, new_path)

    def clear_staging_directory(self) -> None:
        if os.path.lexists(self._staging_directory):
            import shutil  # Too slow to import for a sync that changes nothing.

            shutil.rmtree(self._staging_directory)


def write_files(directory: str | os.PathLike[str], files: SkillFiles) -> None:
    """Write `files` under `directory`. None of them may exist."""
    for relative_path, (data, is_executable) in files.items():
        path = os.path.join(directory, relative_path)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "xb") as file:
            file.write(data)
        if is_executable:
            mode = os.stat(path).st_mode
            execute_bits = (mode & 0o444) >> 2  # One for each read bit that the umask allowed.
            os.chmod(path, mode | execute_bits)


def _remove_files(directory: str, relative_paths: Iterable[str]) -> None:
    for relative_path in relative_paths:
        path = os.path.join(directory, relative_path)
        os.remove(path)
        with suppress(OSError):  # Removal stops at the first directory that is not empty.
            os.removedirs(os.path.dirname(path))


def _move_path(source: str, destination: str) -> None:
    os.makedirs(os.path.dirname(destination), exist_ok=True)
    os.replace(source, destination)


def _hash_path(path: str) -> str | None:
    """Return the digest of the file at `path`, None if it is missing, or _NOT_A_REGULAR_FILE."""
    try:
        if os.path.realpath(path) != path or not stat.S_ISREG(os.lstat(path).st_mode):
            return _NOT_A_REGULAR_FILE
        with open(path, "rb") as file:
            return hash_file(file.read())
    except FileNotFoundError:
        return None
    except OSError, ValueError:
        return _NOT_A_REGULAR_FILE


def _iterate_paths(directory: str, prefix: str = "") -> Iterator[str]:
    """Yield the relative path of each file under `directory`, without following links."""
    with os.scandir(directory) as listing:
        entries = [entry for entry in listing if not is_ignored_path(entry.name)]
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _iterate_paths(entry.path, f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name
