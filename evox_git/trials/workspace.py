"""Temporary directories, and snapshots from which each run gets an identical working copy."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from evox_git.errors import InputError, StorageError
from evox_git.git.process import REPOSITORY_VARIABLES
from evox_git.git.repository import Repository
from evox_git.home import get_data_path
from evox_git.hosts import registry

MAX_FILES = 50_000
MAX_BYTES = 1024**3
# Hosts would load a project's skills in addition to an arm's, which would confound the arms.
_ALWAYS_EXCLUDED = (".git", *registry.list_project_skill_directories())
_MISSING_FILE_ERROR = re.compile(
    r"no such file|not found|cannot find|can't open|does not exist|not recognized|ENOENT", re.I
)


@dataclass(frozen=True)
class WorkspaceSnapshot:
    """The initial state of the working directory of every run."""

    root: Path
    start_directory: Path = Path()
    """The working directory of a run, relative to `root`."""
    skipped_paths: tuple[str, ...] = ()
    """What could not be copied: links to outside directories, broken links and special files."""
    ignored_paths: tuple[str, ...] = ()
    """The git-ignored files and directories that were not copied."""

    def find_missing_path(self, output: str) -> str | None:
        """Return the first of `ignored_paths` that a line of `output` reports as missing."""
        error_lines = "\n".join(filter(_MISSING_FILE_ERROR.search, output.splitlines()))
        for path in self.ignored_paths:
            if re.search(rf"(?<![\w.-]){re.escape(Path(path).name)}(?![\w-]|\.\w)", error_lines):
                return path
        return None

    def copy_to(self, destination: Path) -> Path:
        """Copy the snapshot to `destination`. Return the working directory in the copy."""
        shutil.copytree(self.root, destination, symlinks=True)
        working_directory = destination / self.start_directory
        working_directory.mkdir(parents=True, exist_ok=True)
        return working_directory


@contextmanager
def create_temporary_directory() -> Iterator[Path]:
    """Create an empty private directory. Remove it on exit, even if it has read-only files."""
    with tempfile.TemporaryDirectory(prefix="evox-", ignore_cleanup_errors=True) as directory:
        yield Path(directory).resolve()


def get_environment_without_git() -> dict[str, str]:
    """Return the environment without the variables that point git at the user's repository."""
    return {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}


@contextmanager
def snapshot_project(
    directory: Path, excluded_paths: Collection[Path] = (), included_paths: Collection[str] = ()
) -> Iterator[WorkspaceSnapshot]:
    """Snapshot the repository that contains `directory`, or else `directory`. Runs start in it.

    `included_paths`, relative to `directory`, are copied even if git ignores them.
    """
    directory = directory.resolve()
    ancestors = (directory, *directory.parents)
    root = next((path for path in ancestors if _is_repository(path)), directory)
    resolved_paths = [Path(os.path.abspath(directory / path)) for path in included_paths]
    for path in resolved_paths:
        if root not in path.parents or not path.exists():
            raise InputError(
                f"The included path {path} is not a file or directory inside {root}.",
                "Pass an existing path in the project to --include.",
            )
    with snapshot_directory(root, excluded_paths, resolved_paths) as snapshot:
        yield replace(snapshot, start_directory=directory.relative_to(root))


@contextmanager
def snapshot_directory(
    directory: Path, excluded_paths: Collection[Path] = (), included_paths: Collection[Path] = ()
) -> Iterator[WorkspaceSnapshot]:
    """Snapshot `directory` so that no write to a copy changes it. Omit git-ignored files.

    `included_paths` are copied even if ignored.
    `excluded_paths` are what the agent must not see, such as a bank with the expected answers.
    """
    source = directory.resolve()
    with create_temporary_directory() as destination:
        is_excluded = _build_exclusion_filter(
            source, [*excluded_paths, destination, Path(get_data_path())]
        )
        ignored_paths: list[str] = []
        if _is_repository(source):
            _clone_history(source, destination, is_excluded)
            paths = _list_unignored_paths(source)
            ignored_paths = _list_ignored_paths(source)
        else:
            paths = [source]
        all_paths = _walk_paths([*paths, *included_paths], is_excluded)
        skipped_paths = _copy_paths(source, all_paths, destination, included_paths)
        omitted_paths = tuple(path for path in ignored_paths if not (destination / path).exists())
        yield WorkspaceSnapshot(
            destination, skipped_paths=skipped_paths, ignored_paths=omitted_paths
        )


def _list_ignored_paths(root: Path) -> list[str]:
    names = Repository(str(root)).query_list(
        "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    return [name.removesuffix("/") for name in names]


def _list_unignored_paths(root: Path) -> list[Path]:
    names = Repository(str(root)).query_list(
        "ls-files", "-z", "--cached", "--others", "--exclude-standard"
    )
    return [root / name for name in set(names)]


def _copy_paths(
    root: Path, paths: Iterable[Path], destination: Path, included_paths: Collection[Path]
) -> tuple[str, ...]:
    """Copy `paths` from `root` to `destination`. Return the relative paths that were skipped."""
    skipped_paths = []
    try:
        for path in dict.fromkeys(_collect_within_limits(root, paths)):
            copy_path = destination / path.relative_to(root)
            real_path = Path(os.path.realpath(path))
            copy_path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_symlink() and real_path.is_relative_to(root):
                copy_path.symlink_to(os.path.relpath(real_path, path.parent), real_path.is_dir())
            elif path.is_symlink() and any(map(path.is_relative_to, included_paths)):
                # The interpreter of a virtual environment finds its library through the link.
                copy_path.symlink_to(real_path, real_path.is_dir())
            elif real_path.is_file():
                shutil.copy2(real_path, copy_path)
            elif real_path.is_dir() and not path.is_symlink():
                copy_path.mkdir(exist_ok=True)
            else:
                skipped_paths.append(path.relative_to(root).as_posix())
    except OSError as error:
        raise StorageError(
            f"Cannot copy {error.filename}: {error.strerror}.",
            f"Make it readable, or move it out of {root}.",
        ) from error
    return tuple(sorted(skipped_paths))


def _build_exclusion_filter(root: Path, excluded_paths: Collection[Path]) -> Callable[[Path], bool]:
    resolved_paths = [path.resolve() for path in excluded_paths]
    prefixes = tuple(f"{path.as_posix()}/" for path in resolved_paths if root in path.parents)

    def is_excluded(path: Path) -> bool:
        absolute_path = f"{path.as_posix()}/"
        if absolute_path.startswith(prefixes):
            return True
        relative_path = absolute_path.removeprefix(root.as_posix())
        return any(f"/{name}/" in relative_path for name in _ALWAYS_EXCLUDED)

    return is_excluded


def _walk_paths(paths: list[Path], is_excluded: Callable[[Path], bool]) -> Iterator[Path]:
    """Yield each file, link and empty directory at or below `paths` that is not excluded."""
    pending_paths = list(paths)
    while pending_paths:
        path = pending_paths.pop()
        if is_excluded(path):
            continue
        children = list(path.iterdir()) if path.is_dir() and not path.is_symlink() else []
        if children:
            pending_paths += children
        elif os.path.lexists(path):
            yield path


def _collect_within_limits(root: Path, paths: Iterable[Path]) -> list[Path]:
    """Return `paths` as a list. Raise InputError once they exceed MAX_FILES or MAX_BYTES."""
    collected_paths = []
    total_size = 0
    for path in paths:
        collected_paths.append(path)
        if path.is_file():
            total_size += path.stat().st_size
        if len(collected_paths) > MAX_FILES or total_size > MAX_BYTES:
            raise InputError(
                f"{root} is too large to copy for every run: the limit is {MAX_FILES:,} files "
                f"and {MAX_BYTES:,} bytes.",
                "Start from a smaller directory.",
            )
    return collected_paths


def _is_repository(directory: Path) -> bool:
    # Codex's sandbox creates empty directories named .git, which git ignores.
    return (directory / ".git").is_file() or (directory / ".git" / "HEAD").is_file()


def _clone_history(source: Path, destination: Path, is_excluded: Callable[[Path], bool]) -> None:
    """Clone `source` with shared objects and no remote, so that a copy cannot push to it."""
    clone = Repository(str(destination))
    options = ("--quiet", "--shared", "--no-checkout", "--template=", "--origin=origin")
    clone.run("clone", *options, str(source), ".")
    clone.run("remote", "remove", "origin")
    clone.run("reset", "--quiet")
    # Without skip-worktree, `git diff` would print each excluded file in full, as a deletion.
    excluded_names = [
        name for name in clone.query_list("ls-files", "-z") if is_excluded(source / name)
    ]
    stdin = b"".join(os.fsencode(name) + b"\0" for name in excluded_names)
    clone.run("update-index", "--skip-worktree", "-z", "--stdin", stdin=stdin)
