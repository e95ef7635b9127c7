"""Traps: a task, an initial state that contains a pitfall, and a success criterion."""

import os
import shutil
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import Field, model_validator

from evox_git.errors import InputError, NotFoundError, UsageError
from evox_git.files import decode_user_text, read_file
from evox_git.records.base import StrictModel, validate_fields
from evox_git.records.gene import GeneText
from evox_git.records.proof import ProofFile
from evox_git.trials.checks import Check, find_failed_checks
from evox_git.trials.documents import MAX_DOCUMENT_BYTES, read_document
from evox_git.trials.process import run_process
from evox_git.trials.runner import split_command
from evox_git.trials.workspace import (
    WorkspaceSnapshot,
    create_temporary_directory,
    get_environment_without_git,
    snapshot_directory,
)

_BUNDLED_TRAPS_DIRECTORY = Path(__file__).with_name("traps")


class TrapFile(ProofFile):
    """A file of the initial state. Its defects are flags, as git or an editor would fix them."""

    encoding: str = "utf-8"
    crlf: bool = False
    executable: bool = False
    read_only: bool = False
    decomposed_name: bool = False

    @model_validator(mode="after")
    def _validate_encoding(self) -> Self:
        try:
            self._encode_content()
        except LookupError, ValueError:
            raise ValueError(f"the content cannot be encoded as {self.encoding}") from None
        return self

    def write_to(self, directory: Path) -> None:
        """Create the file under `directory`."""
        path = directory / unicodedata.normalize(
            "NFD" if self.decomposed_name else "NFC", self.path
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self._encode_content())
        mode = 0o755 if self.executable else 0o644
        if self.read_only:
            mode &= ~0o222
        path.chmod(mode)

    def _encode_content(self) -> bytes:
        content = self.content.replace("\n", "\r\n") if self.crlf else self.content
        return content.encode(self.encoding)


class Trap(StrictModel):
    """The content of a trap file."""

    description: str = ""
    task: str = Field(min_length=1, max_length=20_000)
    folder: str | None = None
    files: list[TrapFile] = Field(default_factory=list)
    checks: list[Check] = Field(default_factory=list)
    file_checks: dict[str, list[Check]] = Field(default_factory=dict)
    confirm: str | None = None
    error: str = ""
    gene: GeneText | None = None

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        if self.folder is not None and self.files:
            raise ValueError("give `folder` or `files`, not both")
        if self.confirm is not None:
            program = split_command(self.confirm)[0]
            if not os.path.dirname(program) and not shutil.which(program):
                raise ValueError(f"`confirm` needs {program}, which is not on PATH")
        paths = sorted(f"{file.path.lower()}/" for file in self.files)
        if any(next_path.startswith(path) for path, next_path in pairwise(paths)):
            raise ValueError("two of `files` have the same path, or one is inside another")
        return self

    @property
    def has_success_criterion(self) -> bool:
        return bool(self.checks or self.file_checks or self.confirm)

    @contextmanager
    def open_snapshot(self, excluded_paths: Collection[Path]) -> Iterator[WorkspaceSnapshot]:
        """Create the initial state: `folder` without `excluded_paths`, or else `files`."""
        if self.folder is not None:
            with snapshot_directory(Path(self.folder), excluded_paths) as snapshot:
                yield snapshot
        else:
            with create_temporary_directory() as directory:
                for file in self.files:
                    file.write_to(directory)
                yield WorkspaceSnapshot(directory)

    def is_solved(self, answer: str, workspace: Path, timeout_seconds: float) -> bool:
        """Return whether `answer` and `workspace` pass `checks`, `file_checks` and `confirm`."""
        if find_failed_checks(self.checks, answer):
            return False
        for path, checks in self.file_checks.items():
            try:
                text = decode_user_text(read_file(workspace / path, MAX_DOCUMENT_BYTES))
            except InputError:
                return False
            if find_failed_checks(checks, text):
                return False
        if not self.confirm:
            return True
        try:
            result = run_process(
                split_command(self.confirm),
                cwd=workspace,
                env=get_environment_without_git(),
                timeout_seconds=timeout_seconds,
            )
        except NotFoundError:  # The agent did not write the script, or broke it.
            return False
        return result.exit_code == 0


class TrapSelection(NamedTuple):
    """The traps that the user requested. All fields but `names` apply only to directories."""

    names: Sequence[str]
    """Bundled trap names, trap files or directories. If empty, all bundled traps."""
    task: str | None = None
    expect: str | None = None
    confirm: str | None = None


def list_bundled_traps() -> dict[str, Path]:
    """Return the path of each bundled trap, by name."""
    return {path.stem: path for path in sorted(_BUNDLED_TRAPS_DIRECTORY.glob("*.yaml"))}


def load_traps(selection: TrapSelection) -> dict[Path, Trap]:
    """Load the traps of `selection`, by resolved path."""
    if selection.names:
        paths = [_find_trap(name) for name in selection.names]
    else:
        paths = list(list_bundled_traps().values())
    directory_options = (selection.task, selection.expect, selection.confirm)
    file_paths = [path for path in paths if not path.is_dir()]
    if file_paths and any(option is not None for option in directory_options):
        raise UsageError(
            "--task, --expect and --confirm apply only to a directory, "
            f"but {file_paths[0].name} is a trap file.",
            "Name only directories, such as `.`.",
        )
    traps = {}
    for path in paths:
        trap = _create_directory_trap(path, selection) if path.is_dir() else read_trap(path)
        traps[path.resolve()] = trap
    return traps


def read_trap(path: Path) -> Trap:
    """Read the trap file `path`. Resolve a relative `folder` against the file's directory."""
    trap = read_document(path, Trap)
    if trap.folder is None:
        return trap
    directory = path.parent / trap.folder
    if not os.path.isdir(directory):
        raise InputError(f"{path}: {directory} is not a directory.", "Correct `folder`.")
    return trap.model_copy(update={"folder": str(directory)})


def _find_trap(name_or_path: str) -> Path:
    bundled_paths = list_bundled_traps()
    path = bundled_paths.get(name_or_path, Path(name_or_path))
    if not path.exists():
        raise NotFoundError(
            f"{name_or_path} is neither an existing path nor a bundled trap.",
            f"Give a trap file, a directory, or one of {', '.join(bundled_paths)}.",
        )
    return path


def _create_directory_trap(directory: Path, selection: TrapSelection) -> Trap:
    if selection.task is None:
        raise UsageError(f"{directory} is a directory, so it needs a task.", "Pass --task.")
    checks = [] if selection.expect is None else [{"kind": "contains", "value": selection.expect}]
    fields = {
        "task": selection.task,
        "folder": str(directory),
        "checks": checks,
        "confirm": selection.confirm,
    }
    return validate_fields(Trap, fields)
