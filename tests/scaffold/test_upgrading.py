"""`evox upgrade`, and the steps that remove a pool."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from evox_git.scaffold import first_release
from evox_git.scaffold.file_merging import PRE_COMMIT_CONFIG_PATH, load_mapping
from evox_git.scaffold.line_merging import merge_lines
from evox_git.scaffold.manifest import MANIFEST_NAME
from tests.support.users import run_git

WORKFLOW_PATH = ".github/workflows/evox.yml"
OLD_SOURCE = "--source=https://github.com/example/evox-git@v1"
NEW_SOURCE = "--source=https://github.com/example/evox-git@v2"
ALL_FILES_FLAGS = ("--forge=github", "--forge=gitlab", "--workflow=prove", "--workflow=evolve")
PROJECT_FILES = {
    PRE_COMMIT_CONFIG_PATH: "repos:\n- repo: https://example.com/lint\n  rev: v1\n  hooks: []\n",
    ".gitlab-ci.yml": "build:\n  script: make\n",
}


def create_project(user, name):
    """Create a code repository that has PROJECT_FILES. It becomes `user.cwd`."""
    user.cwd = directory = Path.cwd() / name
    run_git(directory.parent, "init", directory)
    for path, text in PROJECT_FILES.items():
        (directory / path).write_bytes(text.encode())
    run_git(directory, "add", "--all")
    run_git(directory, "commit", "-m", "Start")
    return directory


def edit_file(directory, path, old, new):
    content = (directory / path).read_bytes()
    assert old.encode() in content
    (directory / path).write_bytes(content.replace(old.encode(), new.encode()))
    run_git(directory, "commit", "-am", "Edit")


def list_doctor_rules(user):
    return [fault["rule"] for fault in user.run("doctor", "--json").data["faults"]]


@pytest.fixture
def old_project(user, monkeypatch):
    """A code repository whose pool has the files that evox 0.1.0 wrote."""
    directory = create_project(user, "old")
    with monkeypatch.context() as patch:
        old_files = first_release._TEMPLATE_DIRECTORY
        template = Path.cwd() / "template"
        old_files.copy(template)
        (template / "CODEOWNERS").touch()
        patch.setattr("evox_git.scaffold.template.find_template_directory", lambda: template)
        user.run_json("init", OLD_SOURCE, *ALL_FILES_FLAGS)
    run_git(directory, "rm", f".evox/{MANIFEST_NAME}")
    run_git(directory, "commit", "--amend", "--no-edit")
    return directory


def test_upgrade_gives_files_of_new_pool_when_pool_is_from_first_release(user, old_project):
    assert "upgrade-due" in list_doctor_rules(user)
    assert "evox upgrade" in user.run("policy", "--visibility=private").stderr
    result = user.run_json("upgrade", NEW_SOURCE)
    assert result["conflicts"] == {}
    assert "upgrade-due" not in list_doctor_rules(user)
    assert user.run_json("verify", "--base", "HEAD~")["findings"] == []
    assert user.run_json("upgrade", NEW_SOURCE)["commit"] is None

    new_project = create_project(user, "new")
    user.run_json("init", NEW_SOURCE, *ALL_FILES_FLAGS)
    for path in result["changed"]:
        assert (old_project / path).read_bytes() == (new_project / path).read_bytes(), path


def test_upgrade_keeps_local_edits_and_reports_overridden_changes(user, old_project):
    edit_file(old_project, WORKFLOW_PATH, "ubuntu-latest", "self-hosted")
    edit_file(old_project, WORKFLOW_PATH, "evox-git@v1", "evox-git@v1.5")
    edit_file(old_project, WORKFLOW_PATH, "\n", "\r\n")
    edit_file(old_project, ".gitlab-ci.yml", "python:3.13", "mirror/python:3")
    run_git(old_project, "rm", ".github/workflows/evox-prove.yml")
    run_git(old_project, "commit", "-m", "Remove a workflow")

    result = user.run_json("upgrade", NEW_SOURCE)

    workflow = (old_project / WORKFLOW_PATH).read_bytes().decode()
    job = load_mapping((old_project / ".gitlab-ci.yml").read_text("utf-8"))["evox-verify"]
    assert "runs-on: self-hosted\r\n" in workflow
    assert "reopened, edited]\r\n" in workflow
    assert workflow.endswith("evox-git@v2\r\n")
    assert job["image"] == "mirror/python:3"
    assert "rules" in job
    assert list(result["conflicts"]) == [".gitlab-ci.yml"]
    assert "+  image: python:3.14" in result["conflicts"][".gitlab-ci.yml"]
    assert not (old_project / ".github/workflows/evox-prove.yml").exists()


@pytest.mark.slow
def test_upgrade_changes_nothing_when_file_has_uncommitted_edit(user, old_project):
    with (old_project / WORKFLOW_PATH).open("a", encoding="utf-8") as workflow:
        workflow.write("# Uncommitted.\n")
    assert "uncommitted changes" in user.run("upgrade", NEW_SOURCE).stderr
    assert run_git(old_project, "status", "--porcelain") == f"M {WORKFLOW_PATH}"


@pytest.mark.slow
def test_upgrade_replaces_old_wheel_and_switches_forge(user, tmp_path):
    user.cwd = pool = Path(user.run_json("init", "pool")["path"])
    [wheel] = pool.glob("checker/*.whl")
    run_git(pool, "mv", wheel, "checker/evox_git-0.0.1-py3-none-any.whl")
    run_git(pool, "commit", "-m", "Use an old wheel")
    user.run_json("upgrade", "--forge=gitlab")
    assert list(pool.glob("checker/*")) == [wheel]
    assert run_git(pool, "ls-files", ".git*").split() == [
        ".gitattributes",
        ".gitignore",
        ".gitlab-ci.yml",
    ]


def test_upgrade_refuses_when_pool_is_from_newer_version(user, pool):
    manifest = json.loads((pool / MANIFEST_NAME).read_bytes()) | {"version": "99.0.0"}
    (pool / MANIFEST_NAME).write_text(json.dumps(manifest), encoding="utf-8")
    assert "Upgrade evox itself" in user.run("upgrade").stderr


@pytest.mark.parametrize(
    ("local", "new", "expected"),
    [
        ("aXbc", "Abc", "AXbc"),
        ("XabcY", "AbC", "XAbCY"),
        ("Abc", "Abc", "Abc"),
        ("ac", "abC", "aC"),
    ],
)
def test_merge_lines_applies_both_edits_when_they_are_adjacent(local, new, expected):
    assert merge_lines(list("abc"), list(local), list(new)) == (list(expected), [])


@pytest.mark.slow
def test_commit_succeeds_when_readme_removal_steps_are_followed(user, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    user.cwd = project = tmp_path / "project"
    run_git(tmp_path, "init", project)
    (project / "app.py").touch()
    run_git(project, "add", "app.py")
    run_git(project, "commit", "-m", "Start")
    name = user.run_json("init")["name"]
    readme = (project / ".evox/README.md").read_text(encoding="utf-8")
    removal_commands = re.findall(r"`((?:pre-commit uninstall|git rm) [^`]+)`", readme)

    for command in ["pre-commit install -t pre-commit -t commit-msg", *removal_commands]:
        subprocess.run(command, shell=True, cwd=project, check=True)
    user.run_json("pool", "remove", name)
    run_git(project, "rm", PRE_COMMIT_CONFIG_PATH, "CODEOWNERS")
    run_git(project, "commit", "-m", "Remove the pool")

    assert run_git(project, "ls-files") == "app.py"
