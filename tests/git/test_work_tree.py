"""Writes to repositories in the states and configurations that users have."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from evox_git.git.repository import Repository
from tests.support.users import GENES, run_git

DEPOSIT = ["deposit", "--shareable", *(f"--{name}={text}" for name, text in GENES["yaml"].items())]
FAILING_HOOK = b"#!/bin/sh\nexit 1\n"


def write_text(path, text):
    path.write_text(text, encoding="utf-8")


def get_status(repository):
    return run_git(repository, "status", "--porcelain")


def list_committed_directories(repository):
    """Return the top-level directories that the last commit changed."""
    paths = run_git(repository, "show", "--name-only", "--format=").split()
    return {path.partition("/")[0] for path in paths}


def install_failing_hook(repository, name):
    hook = repository / ".git" / "hooks" / name
    hook.parent.mkdir(exist_ok=True)
    hook.write_bytes(FAILING_HOOK)
    hook.chmod(0o755)
    return hook


def test_commit_preserves_staged_and_unstaged_changes(user, pool):
    def describe_changes():
        return get_status(pool), run_git(pool, "diff", "--cached"), run_git(pool, "diff")

    write_text(pool / "notes.txt", "staged\n")
    run_git(pool, "add", "notes.txt")
    write_text(pool / "notes.txt", "unstaged\n")
    write_text(pool / "untracked.txt", "untracked\n")
    expected = describe_changes()
    user.deposit("yaml", "--shareable")
    assert list_committed_directories(pool) == {"genes", "ledger"}
    assert describe_changes() == expected


def test_commit_uses_fallback_identity_when_none_is_configured(user, pool):
    write_text(Path.home() / ".gitconfig", "[user]\nuseConfigOnly = true\n")
    user.deposit("yaml", "--shareable")
    assert run_git(pool, "log", "-1", "--format=%an") == "evox"


def test_commit_succeeds_when_head_is_detached(user, pool):
    run_git(pool, "switch", "--quiet", "--detach")
    gene = user.deposit("yaml", "--shareable")
    assert user.recall_ids() == [gene["id"]]
    assert get_status(pool) == ""


@pytest.mark.parametrize("operation", ["merge", "rebase"])
def test_commit_is_refused_when_operation_is_in_progress(user, pool, operation):
    for branch in ("one", "two"):
        run_git(pool, "switch", "--quiet", "--create", branch, "main")
        write_text(pool / "conflict.txt", branch)
        run_git(pool, "add", ".")
        run_git(pool, "commit", "--quiet", "-m", branch)
    run_git(pool, operation, "one", check=False)
    expected_status = get_status(pool)
    result = user.run(*DEPOSIT)
    assert result.exit_code == 1
    assert f"A {operation} is in progress" in result.stderr
    assert get_status(pool) == expected_status
    run_git(pool, operation, "--abort")
    user.run_json(*DEPOSIT)


def test_commit_stays_in_linked_work_tree_when_its_name_has_special_characters(
    user, pool, tmp_path
):
    user.cwd = tmp_path / "my 工作区 [1]"
    run_git(pool, "worktree", "add", "--quiet", "-b", "side", user.cwd)
    gene = user.deposit("yaml", "--shareable")
    assert Path(gene["path"]).is_relative_to(user.cwd)
    assert user.recall_ids() == [gene["id"]]
    assert user.recall_ids(cwd=pool) == []
    assert Repository(user.cwd).common_directory.samefile(pool / ".git")


def test_commit_succeeds_when_pool_is_submodule(user, pool, tmp_path):
    project = tmp_path / "project"
    run_git(tmp_path, "init", "--quiet", project)
    run_git(project, "-c", "protocol.file.allow=always", "submodule", "-q", "add", pool, "fixes")
    user.cwd = project / "fixes"
    gene = user.deposit("yaml", "--shareable")
    assert user.recall_ids() == [gene["id"]]
    assert list_committed_directories(user.cwd) == {"genes", "ledger"}


@pytest.mark.parametrize("cone", [[], ["trust"]])
def test_commit_keeps_excluded_records_when_checkout_is_sparse(team, cone):
    gene = team.publish_gene("locked")
    maintainer = team.clone_pool(team.maintainer, "--sparse")
    run_git(maintainer.cwd, "sparse-checkout", "set", *cone)
    assert maintainer.recall_ids("locked") == [gene["id"]]
    maintainer.run_json(*DEPOSIT)
    maintainer.run_json("quarantine", gene["id"], "--reason", "It is wrong.")
    run_git(maintainer.cwd, "sparse-checkout", "reapply")
    states = maintainer.get_gene_states()
    assert sorted(states.values()) == ["pending", "quarantined"]
    run_git(maintainer.cwd, "sparse-checkout", "disable")
    assert maintainer.get_gene_states() == states
    assert get_status(maintainer.cwd) == ""


def test_commit_is_signed_when_gpg_sign_is_enabled(user, pool, tmp_path):
    key_path = tmp_path / "id"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key_path], check=True)
    run_git(pool, "config", "--global", "commit.gpgsign", "true")
    run_git(pool, "config", "--global", "gpg.format", "ssh")
    run_git(pool, "config", "--global", "user.signingkey", tmp_path / "missing")
    assert user.run(*DEPOSIT).stderr.startswith("E_IO")
    assert get_status(pool) == ""
    user.deposit("locked")  # the personal pool does not sign commits
    run_git(pool, "config", "--global", "user.signingkey", key_path)
    user.run_json(*DEPOSIT)
    assert "gpgsig" in run_git(pool, "cat-file", "commit", "HEAD")


def test_commit_neither_runs_nor_modifies_pre_commit_hook(user, pool):
    hook = install_failing_hook(pool, "pre-commit")
    user.run_json(*DEPOSIT)
    assert hook.read_bytes() == FAILING_HOOK


def test_commit_restores_uncommitted_edit_when_ref_update_fails(user, pool):
    path = Path(user.deposit("locked", "--shareable")["path"])
    edited_content = path.read_bytes().replace(b"timeout=30", b"timeout=60")
    path.write_bytes(edited_content)
    expected_status = get_status(pool)
    install_failing_hook(pool, "reference-transaction")
    assert user.run(*DEPOSIT).exit_code == 1
    assert user.run("amend", path).exit_code == 1
    assert get_status(pool) == expected_status
    assert path.read_bytes() == edited_content


def test_lock_removes_git_lock_only_when_it_is_stale(user, pool, monkeypatch):
    monkeypatch.setattr("evox_git.git.work_tree._GIT_LOCK_TIMEOUT", 0)
    lock = pool / ".git" / "index.lock"
    lock.touch()
    assert "index.lock" in user.run(*DEPOSIT).stderr
    two_hours_ago = time.time() - 7200
    os.utime(lock, (two_hours_ago, two_hours_ago))
    user.run_json(*DEPOSIT)
    user.deposit("shallow")
    (user.home / "personal" / ".git" / "index.lock").touch()
    user.deposit("locked")


def test_commit_ignores_repository_variables_of_calling_hook(user, pool, monkeypatch):
    expected_head = run_git(pool, "rev-parse", "HEAD")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DIR", str(pool / ".git"))
        patch.setenv("GIT_INDEX_FILE", str(pool / ".git" / "index"))
        user.deposit()
    assert run_git(pool, "rev-parse", "HEAD") == expected_head
    assert get_status(pool) == ""


@pytest.mark.skipif(sys.platform == "win32", reason="symbolic links need a privilege on Windows")
def test_commit_is_refused_when_directory_is_symbolic_link(user, pool, tmp_path):
    target = tmp_path / "target"
    target.mkdir()
    (pool / "genes").symlink_to(target)
    assert "symbolic link" in user.run(*DEPOSIT).stderr
    assert list(target.iterdir()) == []


def test_quarantine_overrides_approval_when_clock_is_behind(user, monkeypatch):
    gene = user.deposit()
    past = "2020-01-01T00:00:00.000Z"
    monkeypatch.setattr("evox_git.records.clock.get_current_timestamp", lambda: past)
    response = user.run_json("quarantine", gene["id"], "--reason", "It is wrong.")
    assert response["state"] == "quarantined"


def test_find_default_branch_returns_ref_when_name_is_uncommon(tmp_path):
    run_git(tmp_path, "init", "--quiet", "--initial-branch=live", "source")
    run_git(tmp_path / "source", "commit", "--quiet", "--allow-empty", "-m", "first")
    run_git(tmp_path, "clone", "--quiet", "source", "clone")
    assert Repository(tmp_path / "source").find_default_branch() == "refs/heads/live"
    assert Repository(tmp_path / "clone").find_default_branch() == "refs/remotes/origin/live"
