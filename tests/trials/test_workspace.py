"""Snapshots of a project, and the working copies made from them."""

import os
import sys

import pytest

from evox_git.errors import InputError
from evox_git.trials import workspace
from evox_git.trials.workspace import create_temporary_directory, snapshot_project
from tests.support.users import run_git


def write_files(root, *paths):
    """Create each of `paths` under `root`, with its path as its content. Return `root`."""
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(path, encoding="utf-8")
    return root


def list_files(root):
    paths = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    return {path.as_posix() for path in paths if ".git" not in path.parts}


@pytest.fixture
def repository(tmp_path):
    """A repository with a remote, and with a deleted, an untracked and an ignored file."""
    root = write_files(tmp_path / "project", "tracked.txt", "deleted.txt", "src/app.py")
    (root / ".gitignore").write_text(".env\n", encoding="utf-8")
    run_git(root, "init")
    run_git(root, "add", ".")
    run_git(root, "commit", "-m", "Start")
    run_git(root, "remote", "add", "origin", tmp_path / "remote.git")
    (root / "deleted.txt").unlink()
    return write_files(root, "new.txt", ".env")


def test_snapshot_has_history_and_uncommitted_changes_but_no_ignored_files(repository, tmp_path):
    copy = tmp_path / "copy"

    with snapshot_project(repository / "src") as snapshot:
        write_files(repository, "written-later.txt")
        working_directory = snapshot.copy_to(copy)

    assert working_directory == copy / "src"
    assert list_files(copy) == {".gitignore", "tracked.txt", "new.txt", "src/app.py"}
    assert run_git(copy, "status", "--short").split() == ["D", "deleted.txt", "??", "new.txt"]
    assert run_git(copy, "remote") == ""


def test_snapshot_hides_excluded_files_from_git_diff(repository, tmp_path):
    with snapshot_project(repository, excluded_paths=[repository / "src"]) as snapshot:
        copy = snapshot.copy_to(tmp_path / "copy")

    assert not (copy / "src").exists()
    assert run_git(copy, "diff", "--name-only") == "deleted.txt"


def test_commit_in_copy_leaves_repository_unchanged_when_source_is_worktree(repository, tmp_path):
    run_git(repository, "worktree", "add", "-b", "side", tmp_path / "linked")
    original_refs = run_git(repository, "for-each-ref")

    with snapshot_project(tmp_path / "linked") as snapshot:
        copy = snapshot.copy_to(tmp_path / "copy")
        run_git(copy, "commit", "--allow-empty", "-m", "By the agent")

    assert run_git(repository, "for-each-ref") == original_refs


def test_snapshot_copies_files_when_repository_has_no_commit(tmp_path):
    root = write_files(tmp_path / "project", "a.txt")
    run_git(root, "init")

    with snapshot_project(root) as snapshot:
        assert list_files(snapshot.root) == {"a.txt"}


def test_snapshot_ignores_empty_git_directory_in_parent(tmp_path):
    (tmp_path / ".git").mkdir()

    with snapshot_project(write_files(tmp_path / "project", "a.txt")) as snapshot:
        assert list_files(snapshot.root) == {"a.txt"}


def test_snapshot_omits_excluded_paths_evox_home_and_installed_skills(tmp_path, monkeypatch):
    paths = ("a.txt", "bank.json", "state/key", ".claude/skills/x/SKILL.md", ".claude/notes.md")
    root = write_files(tmp_path / "project", *paths)
    monkeypatch.setenv("EVOX_HOME", str(root / "state"))

    with snapshot_project(root, excluded_paths=[root / "bank.json"]) as snapshot:
        assert list_files(snapshot.root) == {"a.txt", ".claude/notes.md"}


@pytest.mark.skipif(sys.platform == "win32", reason="symbolic links need a privilege on Windows")
def test_write_through_link_in_copy_leaves_original_files_unchanged(tmp_path):
    root = write_files(tmp_path / "project", "inner.txt")
    outside = write_files(tmp_path / "outside", "outer.txt")
    (root / "to-inner").symlink_to(root / "inner.txt")
    (root / "to-outer").symlink_to(outside / "outer.txt")
    (root / "to-directory").symlink_to(outside)
    os.mkfifo(root / "pipe")

    with snapshot_project(root) as snapshot:
        copy = snapshot.copy_to(tmp_path / "copy")
    for name in ("to-inner", "to-outer"):
        (copy / name).write_bytes(b"changed")

    assert (copy / "inner.txt").read_bytes() == b"changed"
    assert (root / "inner.txt").read_bytes() == b"inner.txt"
    assert (outside / "outer.txt").read_bytes() == b"outer.txt"
    assert snapshot.skipped_paths == ("pipe", "to-directory")


def test_snapshot_raises_when_file_count_exceeds_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(workspace, "MAX_FILES", 2)
    root = write_files(tmp_path / "project", "a", "b", "c")

    with pytest.raises(InputError, match="too large"), snapshot_project(root):
        pass


def test_temporary_directory_is_removed_when_contents_are_read_only():
    with create_temporary_directory() as directory:
        write_files(directory, "read-only/file")
        (directory / "read-only" / "file").chmod(0o500)
        (directory / "read-only").chmod(0o500)

    assert not directory.exists()
