"""Read the files of a pool from a directory or from a git tree, through one interface."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from itertools import batched
from typing import TYPE_CHECKING, NamedTuple, Protocol

from evox_git.errors import InputError
from evox_git.git.discovery import get_sparse_checkout_path
from evox_git.pool import layout
from evox_git.pool.locations import PoolLocation
from evox_git.stat_keys import get_stable_stat_key

if TYPE_CHECKING:  # reading a directory does not need `subprocess`
    from evox_git.git.repository import Repository

# File managers create these in any directory that a user opens.
_IGNORED_FILE_NAMES = {".DS_Store", "Thumbs.db", "desktop.ini"}
_DIRECTORIES_PER_COMMAND = 32


class FileInfo(NamedTuple):
    """A file in a pool. `version`, a stat key or a blob id, changes whenever the content does."""

    path: str
    version: str
    size: int
    is_regular: bool = True
    is_executable: bool = False


class DirectoryListing(NamedTuple):
    """The files directly in `directory`. `version` is empty if the directory does not exist."""

    directory: str
    version: str
    files: list[FileInfo]


class FileSource(Protocol):
    """The files of one pool. Paths are relative to the pool's root."""

    def list_files(self, *directories: str) -> list[FileInfo]:
        """Return every file under `directories`, recursively."""

    def list_changed_directories(
        self, cached_versions: Mapping[str, str | None]
    ) -> Iterator[DirectoryListing]:
        """List each directory that differs from `cached_versions`, and its new subdirectories."""

    def read_file(self, file: FileInfo) -> bytes:
        """Return the content of `file`."""


class DirectorySource:
    """The pool in the directory `root`. Symbolic links are listed but never followed."""

    def __init__(self, root: str) -> None:
        self.root = root

    def list_files(self, *directories: str) -> list[FileInfo]:
        listings = self.list_changed_directories(dict.fromkeys(directories))
        return [file for listing in listings for file in listing.files]

    def list_changed_directories(
        self, cached_versions: Mapping[str, str | None]
    ) -> Iterator[DirectoryListing]:
        stack = sorted(cached_versions, reverse=True)
        while stack:
            directory = stack.pop()
            version = get_stable_stat_key(os.path.join(self.root, directory))
            if version == cached_versions.get(directory):
                continue
            files: list[FileInfo] = []
            if directory not in cached_versions or self._is_real_directory(directory):
                files, subdirectories = self._scan_directory(directory)
                stack += sorted(set(subdirectories) - cached_versions.keys(), reverse=True)
            elif version and "/" not in directory:
                # A file or link has replaced a top-level directory. At any other level, it
                # appears in the listing of the parent.
                files = [FileInfo(directory, version, 0, is_regular=False)]
            yield DirectoryListing(directory, version, files)

    def _is_real_directory(self, directory: str) -> bool:
        """Return whether `directory` exists and no component of it is a symbolic link."""
        path = os.path.join(os.path.realpath(self.root), os.path.normpath(directory))
        return os.path.isdir(path) and os.path.realpath(path) == path

    def _scan_directory(self, directory: str) -> tuple[list[FileInfo], list[str]]:
        """Return the files and the subdirectories directly in `directory`."""
        files = []
        subdirectories = []
        entries = os.scandir(os.path.join(self.root, directory))
        for entry in sorted(entries, key=lambda entry: entry.name):
            path = f"{directory}/{entry.name}"
            if entry.is_dir(follow_symlinks=False):
                subdirectories.append(path)
            elif entry.name not in _IGNORED_FILE_NAMES and (file := _stat_file(path, entry)):
                files.append(file)
        return files, subdirectories

    def read_file(self, file: FileInfo) -> bytes:
        with open(os.path.join(self.root, file.path), "rb", buffering=0) as stream:
            return stream.read()


def _stat_file(path: str, entry: os.DirEntry[str]) -> FileInfo | None:
    """Describe `entry`, or return None if it was deleted during the scan."""
    try:
        status = os.lstat(entry.path)
    except FileNotFoundError:
        return None
    is_regular = entry.is_file(follow_symlinks=False)
    is_executable = bool(status.st_mode & stat.S_IXUSR)
    return FileInfo(path, get_stable_stat_key(status), status.st_size, is_regular, is_executable)


class GitTreeSource:
    """The pool at `prefix` in the commit or tree `revision`.

    Set `previous_revision` to the revision that was last listed, to skip unchanged directories.
    """

    def __init__(self, repository: Repository, revision: str, prefix: str = "") -> None:
        self.repository = repository
        self.revision = revision
        self.prefix = prefix
        self.previous_revision: str | None = None

    def list_files(self, *directories: str) -> list[FileInfo]:
        return list(self._iterate_files(directories, "-r"))

    def ensure_objects(self) -> None:
        """Make the pool's files readable in a partial clone, or raise GitError."""
        paths = [self.prefix + directory for directory in layout.SIGNED_DIRECTORIES]
        self.repository.ensure_objects(self.revision, paths)

    def list_changed_directories(
        self, cached_versions: Mapping[str, str | None]
    ) -> Iterator[DirectoryListing]:
        versions = self._find_changed_versions(cached_versions)
        for directories in batched(versions, _DIRECTORIES_PER_COMMAND, strict=False):
            listings = {path: DirectoryListing(path, versions[path], []) for path in directories}
            for file in self._iterate_files(f"{directory}/" for directory in directories):
                if listing := listings.get(file.path.rpartition("/")[0]):
                    listing.files.append(file)
            yield from listings.values()

    def _find_changed_versions(self, cached_versions: Mapping[str, str | None]) -> dict[str, str]:
        """Return the tree id of each directory to list, or an empty string if it was deleted."""
        top_directories = {directory.partition("/")[0] for directory in cached_versions}
        versions = dict.fromkeys(cached_versions, "")
        for (_, _, tree_id), directory in self._run_ls_tree(top_directories, "-r", "-d"):
            versions[directory] = tree_id
        edited_directories = self._find_edited_directories(top_directories)
        changed_versions = {}
        for directory, version in versions.items():
            cached_version = cached_versions.get(directory)
            if version == cached_version or directory.partition("/")[0] not in top_directories:
                continue
            # A tree id also changes with a subdirectory, which does not require a new listing.
            is_added_or_deleted = not (version and cached_version)
            if is_added_or_deleted or edited_directories is None or directory in edited_directories:
                changed_versions[directory] = version
        return changed_versions

    def _find_edited_directories(self, top_directories: Iterable[str]) -> set[str] | None:
        """Return the parents of the files changed since `previous_revision`, or None if unknown."""
        if not self.previous_revision or not self.repository.resolve_commit(self.previous_revision):
            return None
        command = ("diff-tree", "-r", "-z", "--name-only", self.previous_revision, self.revision)
        pathspecs = [self.prefix + directory for directory in top_directories]
        paths = self.repository.query_list(*command, "--", *pathspecs)
        return {path.removeprefix(self.prefix).rpartition("/")[0] for path in paths}

    def _iterate_files(self, paths: Iterable[str], *options: str) -> Iterator[FileInfo]:
        for (mode, object_type, object_id, size), path in self._run_ls_tree(paths, "-l", *options):
            if object_type != "tree":
                byte_count = int(size) if size.isdigit() else 0  # a submodule has no size
                is_regular = mode.startswith("100")
                yield FileInfo(path, object_id, byte_count, is_regular, mode == "100755")

    def _run_ls_tree(self, paths: Iterable[str], *options: str) -> Iterator[tuple[list[str], str]]:
        """Yield the metadata columns and the pool path of each row of `git ls-tree`."""
        pathspecs = [self.prefix + path for path in paths]
        command = ("ls-tree", "-z", *options, self.revision)
        for row in self.repository.query_list(*command, "--", *pathspecs):
            metadata, path = row.split("\t", 1)
            yield metadata.split(), path.removeprefix(self.prefix)

    def read_file(self, file: FileInfo) -> bytes:
        return self.repository.read_object(file.version)


def open_checkout_source(location: PoolLocation, repository: Repository) -> FileSource:
    """Return the directory of the pool, or HEAD if a sparse checkout omits some of its files."""
    if os.path.exists(get_sparse_checkout_path(location.repository_directory)):
        pathspecs = [location.prefix + directory for directory in layout.SIGNED_DIRECTORIES]
        rows = repository.query_list("ls-files", "-t", "-z", "--", *pathspecs)
        if any(row.startswith("S ") for row in rows):  # S is the skip-worktree tag
            return GitTreeSource(repository, repository.run("rev-parse", "HEAD"), location.prefix)
    return DirectorySource(location.root)


def read_record_bytes(source: FileSource, file: FileInfo) -> bytes | InputError:
    """Return the content of `file`, or an InputError that says why it cannot be a record."""
    if not file.is_regular:
        return InputError(
            "The file is a symbolic link or another special file, which a pool cannot contain.",
            "Remove it.",
        ).with_rule("symbolic-link")
    if not file.path.endswith(".yaml") or not file.path.isprintable():
        return InputError(
            "The file is not a record: its name must be printable and end in `.yaml`.",
            "Move it out of the record directories.",
        ).with_rule("stray-file")
    size_limit = layout.get_size_limit(file.path)
    if file.size > size_limit:
        return InputError(
            f"The file has {file.size:,} bytes, over the limit of {size_limit:,} bytes.",
            "Remove it.",
        )
    try:
        return source.read_file(file)
    except OSError as error:
        return InputError(f"The file cannot be read: {error.strerror}.", "Check its permissions.")


def compute_blob_id(data: bytes | InputError, object_format: str) -> str | None:
    """Return git's object id for `data`, so that an identical blob does not have to be read."""
    if isinstance(data, InputError):
        return None
    data = data.replace(b"\r\n", b"\n")
    blob = b"blob %d\0%s" % (len(data), data)
    return hashlib.new(object_format, blob, usedforsecurity=False).hexdigest()
