"""`git commit` under the real pre-commit, with the configuration that `init` writes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.ci_jobs import copy_project, get_installed_versions, get_locked_versions
from tests.support.pool_builder import TOKEN
from tests.support.users import run_git

WHITESPACE_FIXER_CONFIG = """\
repos:
  - repo: local
    hooks:
      - {id: tabs, name: tabs, entry: trailing-whitespace-fixer, language: system, types: [text]}
      - {id: ends, name: ends, entry: end-of-file-fixer, language: system, types: [text]}
"""


@pytest.fixture(autouse=True)
def tools_on_path(monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])


def run_process(directory, *command):
    """Run `command` in `directory`, and return its exit code and combined output."""
    process = subprocess.run(command, cwd=directory, capture_output=True, encoding="utf-8")
    return process.returncode, process.stdout + process.stderr


def commit_all(directory, *options):
    """Stage and commit all changes with the hooks, and return the exit code and output."""
    run_git(directory, "add", "--all")
    return run_process(directory, "git", "commit", "-m", "Add a gene", *options)


def create_pool_with_hooks(user, *options):
    """Run `evox init OPTIONS` and `pre-commit install`, and return the pool's path."""
    user.run_json("init", "pool", *options)
    user.cwd /= "pool"
    assert run_process(user.cwd, "pre-commit", "install")[0] == 0
    return user.cwd


@pytest.mark.parametrize(
    "source", ["committed copy", pytest.param("git repository", marks=pytest.mark.tools)]
)
def test_commit_succeeds_only_when_records_are_valid(user, tmp_path, source):
    is_remote = source == "git repository"
    options = ["--source", copy_project(tmp_path / "evox", outdated=True)] if is_remote else []
    pool = create_pool_with_hooks(user, *options)
    gene = user.deposit("yaml", "--shareable")
    run_git(pool, "reset", "--soft", "HEAD~")
    initial_commit = run_git(pool, "rev-parse", "HEAD")
    invalid_path = pool / "genes/bad.yaml"
    invalid_path.write_text(f"summary: A pitfall\nfix: TODO\nerror: {TOKEN}\n", encoding="utf-8")
    exit_code, output = commit_all(pool)
    assert exit_code == 1
    assert run_git(pool, "rev-parse", "HEAD") == initial_commit
    assert "genes/bad.yaml:2: [deposition/placeholder]" in output
    assert "genes/bad.yaml:3: [redaction/provider-token]" in output
    assert "[signature/unsigned]" in output
    assert TOKEN not in output

    invalid_path.unlink()
    exit_code, output = commit_all(pool)
    assert (exit_code, output.count("Passed")) == (0, 4), output

    (pool / gene["path"]).unlink()
    exit_code, output = run_process(pool, "git", "commit", "-am", "Only delete")
    assert exit_code == 1
    assert "deleted-gene" in output

    if is_remote:
        (python,) = Path.home().glob(".cache/pre-commit/repo*/py_env-*/bin/python")
        assert get_installed_versions(python) == get_locked_versions(tmp_path / "evox")


def test_whitespace_fixers_do_not_change_records(user, tmp_path):
    pool = create_pool_with_hooks(user)
    error = "Traceback:  \n\n\tindented\t\n   \nValueError: the end \r\n\n\n"
    user.deposit("yaml", "--shareable", error=error, fix="Run this:  \n\n    pip install PyYAML \n")
    config = tmp_path / "fixers.yaml"
    config.write_text(WHITESPACE_FIXER_CONFIG, encoding="utf-8")
    exit_code, output = run_process(pool, "pre-commit", "run", "--all-files", "--config", config)
    assert (exit_code, run_git(pool, "status", "--porcelain")) == (0, ""), output
    assert user.run_json("verify")["findings"] == []


@pytest.mark.slow
def test_hooks_check_message_and_all_files_in_linked_work_tree(user, tmp_path):
    pool = create_pool_with_hooks(user)
    linked = tmp_path / "linked"
    run_git(pool, "worktree", "add", linked)
    assert commit_all(linked, "--allow-empty", "-m", f"#12 needs {TOKEN}")[0] == 1
    (linked / "notes.md").write_text(TOKEN, encoding="utf-8")
    assert commit_all(linked)[0] == 1
    assert commit_all(linked, "--no-verify")[0] == 0
    assert run_process(pool, "pre-commit", "run", "--all-files")[0] == 0
    exit_code, output = run_process(linked, "pre-commit", "run", "--all-files")
    assert exit_code == 1
    assert "notes.md:1:" in output


@pytest.mark.skipif(os.name == "nt", reason="hides evox by linking the other programs")
def test_commit_outside_pool_succeeds_when_evox_is_missing(user, tmp_path, monkeypatch):
    run_git(tmp_path, "init", "pool")
    (tmp_path / "pool/app.py").write_text("pass\n", encoding="utf-8")
    project = create_pool_with_hooks(user)
    bin_directory = tmp_path / "bin"
    bin_directory.mkdir()
    for name in ("git", "sh", "bash", "dirname"):
        (bin_directory / name).symlink_to(shutil.which(name))
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(bin_directory))
        assert commit_all(project)[0] == 0
        (project / ".evox/trust/0001.yaml").unlink()
        assert commit_all(project)[0] == 1
    assert "replaced-founding-link" in commit_all(project)[1]


@pytest.mark.tools
def test_try_repo_runs_published_hooks(pool, tmp_path):
    (pool / "notes.md").write_text(TOKEN, encoding="utf-8")
    run_git(pool, "add", "--all")
    exit_code, output = run_process(pool, "pre-commit", "try-repo", copy_project(tmp_path / "evox"))
    assert (exit_code, output.count("Passed"), output.count("Failed")) == (1, 2, 1), output
