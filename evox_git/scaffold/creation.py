"""Select the location of a new pool, and make its first commit."""

import os
import re
from typing import NamedTuple

from evox_git.errors import GuardError, InputError
from evox_git.git.repository import Repository
from evox_git.git.work_tree import WorkTree
from evox_git.pool import locations, pins
from evox_git.pool.change import Change
from evox_git.pool.discovery import find_pool_prefix
from evox_git.pool.layout import EMBEDDED_DIRECTORY
from evox_git.pool.locations import PoolLocation
from evox_git.scaffold.planning import ScaffoldPlan, TemplateOptions, plan_scaffold

_CODE_OWNER_PATTERN = re.compile(r"@?(?P<handle>[\w.-]+(?:/[\w.-]+)*)|(?P<email>[\w.+-]+@[\w.-]+)")


class CreatedPool(NamedTuple):
    """A new pool. `name` is its registered name, and `plan` has its template files."""

    name: str
    commit: str
    committed_paths: list[str]
    plan: ScaffoldPlan


def normalize_code_owner(owner: str) -> str:
    """Return `owner` as CODEOWNERS requires it: `@user`, `@org/team` or an email address."""
    match = _CODE_OWNER_PATTERN.fullmatch(owner.strip())
    if not match:
        raise InputError(
            f"The code owner {owner[:80]!r} is not of the form @user or @org/team.",
            "Correct the --owner value.",
        )
    return match["email"] or f"@{match['handle']}"


def select_pool_location(directory: str, use_root: bool) -> PoolLocation:
    """Return the location of a new pool for `directory`, or raise GuardError.

    In a repository that has files, the pool goes in `.evox/` unless `use_root` is set.
    """
    directory = os.path.realpath(directory)
    _reject_git_directory(directory)
    parent, name = os.path.split(directory)
    if name == EMBEDDED_DIRECTORY and _is_repository(parent):
        return locations.get_checkout(directory)
    if not _is_repository(directory):
        top_level = Repository(directory).try_query("rev-parse", "--show-toplevel")
        if top_level and _has_files(directory):
            raise GuardError(
                f"{directory} is inside the repository at {top_level}.",
                f"Run `evox init` in {top_level}, or give a new directory for a separate pool.",
            )
        return locations.get_checkout(directory)
    if use_root or not _has_files(directory):
        return locations.get_checkout(directory)
    embedded_root = os.path.join(directory, EMBEDDED_DIRECTORY)
    if os.path.islink(embedded_root):
        raise GuardError(f"{embedded_root} is a symbolic link.", "Remove the link.")
    return locations.get_checkout(embedded_root)


def create_pool(
    location: PoolLocation, initial_change: Change, options: TemplateOptions
) -> CreatedPool:
    """Commit `initial_change` and the template at `location`, then pin and register the pool."""
    directory = location.repository_directory
    os.makedirs(directory, exist_ok=True)
    if not _is_repository(directory):
        Repository(directory).create("--initial-branch=main")
    work_tree = WorkTree(directory)
    with work_tree.lock():
        _reject_existing_pool(work_tree.repository)
        prefix = location.prefix
        plan = plan_scaffold(work_tree.repository, prefix, options)
        records = {prefix + path: content for path, content in initial_change.files.items()}
        edits = plan.committed | records
        commit = work_tree.commit(edits, initial_change.finalize())
        plan.write_uncommitted()
    pins.pin_pool_id(location, initial_change.trust.pool_id)
    return CreatedPool(locations.register_pool(location), commit, sorted(edits), plan)


def _is_repository(directory: str) -> bool:
    return os.path.exists(os.path.join(directory, ".git"))


def _has_files(directory: str) -> bool:
    """Return whether `directory` has a tracked file, or an untracked one that is not ignored."""
    options = ("--cached", "--others", "--exclude-standard", "--exclude=.DS_Store")
    listing = Repository(directory).run("ls-files", *options, "--directory", "--no-empty-directory")
    return bool(listing)


def _reject_git_directory(directory: str) -> None:
    # With `safe.bareRepository=explicit`, git does not discover a bare repository.
    for repository in (Repository(directory), Repository(directory, bare=True)):
        if repository.try_query("rev-parse", "--is-inside-git-dir") == "true":
            raise GuardError(
                f"{directory} is a bare repository or is inside a .git directory.",
                "Run `evox init` in a clone, then push.",
            )


def _reject_existing_pool(repository: Repository) -> None:
    directory = repository.directory
    embedded_root = os.path.join(directory, EMBEDDED_DIRECTORY)
    if locations.is_pool(directory) or locations.is_pool(embedded_root):
        raise GuardError(f"{directory} already contains a pool.", "Use the existing pool.")
    for revision in (repository.resolve_commit("HEAD"), repository.find_default_branch()):
        if revision and find_pool_prefix(repository, revision) is not None:
            raise GuardError(
                f"The revision {revision} already contains a pool.",
                "Merge or restore that pool, and use it.",
            )
