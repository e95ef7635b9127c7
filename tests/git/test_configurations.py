"""Pools in repositories with non-default formats, safety settings and filters."""

import os
import shutil
import subprocess

import pytest

from evox_git.git.repository import Repository
from tests.support.teams import SOURCE, Team
from tests.support.users import run_git

GIT_VERSION = tuple(map(int, run_git(".", "--version").split()[2].split(".")[:2]))
requires_reftable = pytest.mark.skipif(GIT_VERSION < (2, 45), reason="reftable needs git 2.45")
BINARY_ASSET = b"\x89PNG\r\n\x1a\n\0\0\0\1\2"


def run_team_workflow(directory, person):
    """Publish, pull, share and quarantine genes, and check what is recalled after each step."""
    team = Team(directory, person)
    member = team.subscribe(team.add_member("member"))
    published = team.publish_gene()
    member.run_json("pull")
    assert member.recall_ids() == [published["id"]]

    shared = member.deposit("locked", "--shareable")
    team.merge_branch(member.run_json("share")["branch"])
    team.maintainer.run_json("quarantine", published["id"], "--reason", "wrong")
    team.push()
    member.run_json("pull")
    assert member.recall_ids() == []
    assert team.maintainer.recall_ids("locked") == [shared["id"]]
    assert member.run_json("verify", "--pool", "team")["ok"]


@requires_reftable
def test_team_workflow_succeeds_when_refs_use_reftable(tmp_path, create_user, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    run_team_workflow(tmp_path, create_user)
    assert (tmp_path / "team" / ".git" / "reftable").is_dir()


def test_team_workflow_succeeds_when_objects_use_sha256(tmp_path, create_user, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    run_team_workflow(tmp_path, create_user)
    assert len(run_git(tmp_path / "team", "rev-parse", "HEAD")) == 64


def test_team_workflow_succeeds_when_bare_repositories_must_be_explicit(tmp_path, create_user):
    run_git(tmp_path, "config", "--global", "safe.bareRepository", "explicit")
    run_team_workflow(tmp_path, create_user)


def test_team_workflow_succeeds_when_directory_name_contains_variable(tmp_path, create_user):
    directory = tmp_path / "$HOME and %HOME%"
    directory.mkdir()

    def create_nested_user(name):
        user = create_user(name)
        user.home, user.cwd = directory / "homes" / name, directory
        return user

    run_team_workflow(directory, create_nested_user)
    assert (directory / "homes" / "member" / "personal" / ".git").is_dir()


@pytest.mark.parametrize(
    ("remote_format", "local_format"), [("sha1", "sha256"), ("sha256", "sha1")]
)
def test_pull_and_share_succeed_when_hash_formats_differ(
    tmp_path, create_user, monkeypatch, remote_format, local_format
):
    monkeypatch.setenv("GIT_DEFAULT_HASH", remote_format)
    team = Team(tmp_path, create_user)
    member, gene = team.add_member("member"), team.publish_gene()
    monkeypatch.setenv("GIT_DEFAULT_HASH", local_format)
    team.subscribe(member)
    assert member.recall_ids() == [gene["id"]]
    member.deposit("locked", "--shareable")
    assert member.run_json("share")["branch"] in run_git(team.remote, "branch")


@requires_reftable
def test_deposit_is_refused_when_cherry_pick_is_recorded_in_reftable(user, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    user.run_json("init", "pool", "--source", SOURCE)
    run_git(tmp_path / "pool", "update-ref", "CHERRY_PICK_HEAD", "HEAD")
    arguments = ("--error", "KeyError: 'tenant'", "--fix", "Set TENANT_ID.", "--pool", "pool")
    error = user.run_json("deposit", *arguments, exit_code=1)["error"]
    assert "cherry-pick" in error["cause"]


def test_init_is_refused_in_bare_repository_when_discovery_is_disabled(user, tmp_path):
    run_git(tmp_path, "init", "--quiet", "--bare", "remote.git")
    run_git(tmp_path, "config", "--global", "safe.bareRepository", "explicit")
    assert user.run_json("init", "remote.git", exit_code=1)["error"]["code"] == "E_GUARD"


@pytest.mark.parametrize("command", [("list",), ("verify", "--base", "HEAD"), ("pull",)])
def test_command_reports_git_remedy_when_directory_has_another_owner(team, monkeypatch, command):
    shutil.rmtree(team.maintainer.home / "cache", ignore_errors=True)
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    result = team.maintainer.run(*command)
    assert result.exit_code == 1
    assert "git config --global --add safe.directory" in result.stderr + result.stdout


def test_repository_ignores_hook_variables_without_changing_environment(tmp_path, monkeypatch):
    run_git(tmp_path, "init", "--quiet", "other")
    (tmp_path / "own").mkdir()
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other" / ".git"))
    changed_names = []
    with monkeypatch.context() as patch:
        patch.setattr(os, "putenv", lambda name, _value: changed_names.append(name))
        patch.setattr(os, "unsetenv", changed_names.append)
        repository = Repository(tmp_path / "own")
        repository.create()
        git_directory = repository.git_directory
    assert git_directory.samefile(tmp_path / "own" / ".git")
    assert changed_names == []


def configure_lfs(repository):
    if not shutil.which("git-lfs"):
        pytest.skip("git-lfs is not installed")
    run_git(repository, "lfs", "install", "--local")
    return "*.png filter=lfs -text\n*.yaml filter=lfs -text\n"


def configure_uppercase_filter(repository):
    run_git(repository, "config", "filter.upper.clean", "tr a-z A-Z")
    return "*.png filter=upper\n*.yaml filter=upper\n*.md filter=upper ident\n"


@pytest.mark.parametrize("configure_filter", [configure_lfs, configure_uppercase_filter])
@pytest.mark.parametrize("has_filter_rules", [True, False])
def test_signed_files_stay_intact_when_repository_has_filters(
    user, tmp_path, configure_filter, has_filter_rules
):
    user.cwd = repository = tmp_path / "project"
    run_git(tmp_path, "init", "--quiet", repository)
    (repository / ".gitattributes").write_text(configure_filter(repository), encoding="utf-8")
    run_git(repository, "add", ".")
    run_git(repository, "commit", "--quiet", "-m", "Add filters")
    user.run_json("init", "--source", SOURCE)
    if not has_filter_rules:  # as in a pool that 0.1.0 created
        (repository / ".evox" / ".gitattributes").write_bytes(b"/genes/** text=auto eol=lf\n")
        run_git(repository, "commit", "--quiet", "-m", "Reset attributes", ".evox/.gitattributes")
    skill = tmp_path / "logo"
    skill.mkdir()
    (skill / "SKILL.md").write_bytes(
        b"---\nname: logo\ndescription: Draw the logo in documents.\n---\nUse logo.png.\n"
    )
    (skill / "logo.png").write_bytes(BINARY_ASSET)

    user.run_json("skill", "add", skill, "--pool", ".")
    user.deposit("yaml", "--shareable")
    signed_directories = (".evox/skills", ".evox/genes", ".evox/ledger", ".evox/trust")
    run_git(repository, "add", "--renormalize", *signed_directories)

    assert run_git(repository, "diff", "--cached", "--name-only", *signed_directories) == ""
    command = ["git", "-C", repository, "cat-file", "blob", ":.evox/skills/logo/logo.png"]
    assert subprocess.check_output(command) == BINARY_ASSET
    assert user.run_json("verify", "--base", "HEAD~2")["ok"]
    assert (repository / ".evox/skills/logo/logo.png").read_bytes() == BINARY_ASSET
