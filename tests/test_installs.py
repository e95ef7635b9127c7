"""The dependency lock, and the main workflow from an installation outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from evox_git.records import yaml_reader
from tests.support.ci_jobs import (
    LOCK_PATH,
    PROJECT_ROOT,
    get_installed_versions,
    get_locked_versions,
    read_lock,
)
from tests.support.users import run_git

SCRIPTS = "Scripts" if os.name == "nt" else "bin"


@pytest.fixture
def source(tmp_path):
    """A new git repository with a copy of the project's work tree."""
    directory = tmp_path / "source"
    shutil.copytree(
        PROJECT_ROOT,
        directory,
        ignore=shutil.ignore_patterns(".git", ".venv", "*_cache", "__pycache__"),
    )
    run_git(directory, "init", "--quiet")
    run_git(directory, "add", "--all")
    run_git(directory, "commit", "--quiet", "-m", "The project")
    return directory


def test_lock_contains_only_exact_versions():
    pins = read_lock()
    assert pins
    assert [pin for pin in pins if pin.url] == []
    assert [pin for pin in pins if not re.fullmatch(r"==[\w.]+", str(pin.specifier))] == []


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
@pytest.mark.parametrize("python", ["3.14", "3.15"])
def test_lock_satisfies_pyproject(python, platform):
    environment = {
        "python_version": python,
        "python_full_version": f"{python}.0",
        "sys_platform": platform,
    }
    locked = get_locked_versions(**environment)
    project = tomllib.loads((PROJECT_ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for requirement in map(Requirement, project["dependencies"]):
        if not requirement.marker or requirement.marker.evaluate(environment):
            assert locked[canonicalize_name(requirement.name)] in requirement.specifier, requirement


def test_every_pre_commit_hook_is_constrained_by_lock():
    hooks = yaml_reader.parse((PROJECT_ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))
    assert {tuple(hook["additional_dependencies"]) for hook in hooks} == {
        (f"--constraint={LOCK_PATH}",)
    }


def test_each_action_is_pinned_to_one_commit_in_all_files():
    """Dependabot cannot parse the template's workflows, so their pins must follow the others."""
    patterns = (
        "action.yml",
        ".github/workflows/*",
        "pool-template/.github/workflows/*",
        "docs/*.md",
    )
    text = "".join(path.read_text("utf-8") for name in patterns for path in PROJECT_ROOT.glob(name))
    pins = set(re.findall(r"uses: (actions/[\w-]+)@(\S+)", text))
    assert sorted(name for name, _ in pins) == ["actions/checkout", "actions/setup-python"]
    assert all(re.fullmatch("[0-9a-f]{40}", revision) for _, revision in pins)


def install_with_pip(requirement, directory):
    """Install `requirement` in a new virtual environment, and return its scripts directory."""
    venv.create(directory, with_pip=True)
    scripts_directory = directory / SCRIPTS
    subprocess.run(
        [scripts_directory / "python", "-m", "pip", "install", "-q", requirement], check=True
    )
    return scripts_directory


def install_with_uv(wheel, directory):
    """Install `wheel` as a uv tool, constrained by its own lock, and return the bin directory."""
    env = {**os.environ, "UV_TOOL_DIR": str(directory), "UV_TOOL_BIN_DIR": str(directory / "bin")}
    command = ["uv", "tool", "install", "--python", sys.executable, "--constraints", "-", wheel]
    lock = zipfile.Path(wheel, LOCK_PATH).read_bytes()
    subprocess.run([sys.executable, "-m", *command], input=lock, env=env, check=True)
    installed = get_installed_versions(directory / "evox-git" / SCRIPTS / "python")
    assert installed == get_locked_versions()
    return directory / "bin"


@pytest.mark.tools
@pytest.mark.parametrize("method", ["wheel", "git URL", "uv tool"])
def test_installed_evox_deposits_and_recalls_from_clone(source, tmp_path, method):
    requirement = f"git+{source.as_uri()}"
    if method != "git URL":
        subprocess.run([sys.executable, "-m", "build", "-o", tmp_path / "dist", source], check=True)
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    install = install_with_uv if method == "uv tool" else install_with_pip
    scripts_directory = install(requirement, tmp_path / "env")
    shutil.rmtree(source, ignore_errors=True)

    def run_evox(home, directory, *arguments):
        env = {**os.environ, "EVOX_HOME": str(tmp_path / home)}
        env["PATH"] = f"{scripts_directory}{os.pathsep}{env['PATH']}"
        command = ["git", "evox", *arguments, "--json"]
        return json.loads(subprocess.check_output(command, cwd=tmp_path / directory, env=env))

    run_evox("maintainer", ".", "init", "pool")
    run_evox("maintainer", "pool", "starter", "--pool", ".")
    run_git(tmp_path, "clone", "--quiet", "--depth=1", (tmp_path / "pool").as_uri(), "clone")
    error = "fatal: refusing to merge unrelated histories"
    (result,) = run_evox("reader", "clone", "recall", "--error", error)["results"]
    assert "--allow-unrelated-histories" in result["fix"]
    assert run_evox("reader", "clone", "verify")["findings"] == []
    assert run_evox(
        "reader", "clone", "completion", "bash"
    )  # loads every command and its libraries
