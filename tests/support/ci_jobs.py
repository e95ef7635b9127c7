"""The checkouts and events of CI jobs, built with real git, and the dependency lock."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.users import run_git

PROJECT_ROOT = Path(__file__).parents[2]
LOCK_PATH = "evox_git/requirements.txt"
OUTDATED_VERSIONS = {"smmap": "5.0.2"}
EVENTS = ("pull_request", "merge_group", "push", "new branch", "forced push")


class CiJob(NamedTuple):
    """A GitHub event with its shallow `checkout`. `base` is the expected base commit."""

    event_name: str
    payload: dict
    checkout: Path
    base: str


def create_job(event, remote, checkout):
    """Create the job for one of EVENTS, with a shallow clone of `remote` in `checkout`.

    `remote` must have the branches `main` and `change`. `change` may be behind `main`.
    """
    main, change = run_git(remote, "rev-parse", "main", "change").split()
    merge_base = run_git(remote, "merge-base", main, change)
    tree = run_git(remote, "merge-tree", "--write-tree", main, change)
    merge = run_git(remote, "commit-tree", tree, "-p", main, "-p", change, "-m", "Merge")
    request = {"number": 1, "base": {"ref": "main", "sha": merge_base}, "head": {"sha": change}}
    head, payload = {
        "pull_request": (merge, {"pull_request": request}),
        "merge_group": (merge, {"merge_group": {"base_sha": main, "head_sha": merge}}),
        "push": (merge, {"ref": "refs/heads/main", "before": main}),
        "new branch": (change, {"ref": "refs/heads/change", "before": "0" * 40, "created": True}),
        "forced push": (change, {"ref": "refs/heads/main", "before": main, "forced": True}),
    }[event]
    payload |= {"after": head, "repository": {"default_branch": "main"}}

    run_git(remote, "update-ref", "refs/job", head)
    run_git(remote, "init", "--quiet", checkout)
    run_git(checkout, "remote", "add", "origin", Path(remote).as_uri())
    run_git(checkout, "fetch", "--quiet", "--depth=1", "origin", "refs/job:refs/remotes/job")
    run_git(checkout, "checkout", "--quiet", "FETCH_HEAD")
    event_name = "push" if event in ("new branch", "forced push") else event
    return CiJob(event_name, payload, checkout, main)


def copy_project(directory, outdated=False):
    """Copy this project to a new git repository in `directory`, tag it v1, and return its path.

    With `outdated`, its lock pins OUTDATED_VERSIONS, which no unlocked install would select.
    """
    ignore_caches = shutil.ignore_patterns("__pycache__")
    for name in ("evox_git", "pool-template"):
        shutil.copytree(PROJECT_ROOT / name, directory / name, ignore=ignore_caches)
    for name in ("pyproject.toml", "README.md", "LICENSE", "action.yml", ".pre-commit-hooks.yaml"):
        shutil.copy(PROJECT_ROOT / name, directory)
    if outdated:
        lock = (directory / LOCK_PATH).read_text(encoding="utf-8")
        for name, version in OUTDATED_VERSIONS.items():
            lock = re.sub(rf"(?m)^{name}==\S+", f"{name}=={version}", lock)
        (directory / LOCK_PATH).write_text(lock, encoding="utf-8")
    for command in ("init -q", "add -A", "commit -qm evox", "tag v1"):
        run_git(directory, *command.split())
    return directory


def read_lock(project=PROJECT_ROOT):
    """Return the requirements in the lock file of `project`."""
    lines = (project / LOCK_PATH).read_text(encoding="utf-8").splitlines()
    return [Requirement(line) for line in lines]


def get_locked_versions(project=PROJECT_ROOT, **environment):
    """Map each name to its locked version, for this platform or the given marker values."""
    return {
        pin.name: next(iter(pin.specifier)).version
        for pin in read_lock(project)
        if not pin.marker or pin.marker.evaluate(environment)
    }


def get_installed_versions(python):
    """Map each distribution in `python` to its version, except the installer and evox."""
    script = (
        "import importlib.metadata as m, json;"
        "print(json.dumps({d.name: d.version for d in m.distributions()}))"
    )
    versions = json.loads(subprocess.check_output([python, "-I", "-c", script]))
    return {
        canonicalize_name(name): version
        for name, version in versions.items()
        if canonicalize_name(name) not in ("pip", "evox-git")
    }
