"""Checks of a commit before git creates it."""

import os
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from evox_git.errors import NotFoundError
from evox_git.git.repository import Repository
from evox_git.verification.pre_commit import CHECKS, check_commit_message, check_staged_change

if TYPE_CHECKING:  # This module loads the record models, which most commits do not need.
    from evox_git.verification.results import CheckResult


def check_staged(
    checks: Sequence[str] = CHECKS, files: Sequence[str] = (), cwd: str | None = None
) -> CheckResult:
    """Run `checks` on the staged change, and on the work tree content of `files`."""
    cwd = os.path.realpath(cwd or os.getcwd())
    with closing(_open_repository(cwd)) as repository:
        paths = [
            os.path.relpath(os.path.join(cwd, file), repository.directory).replace(os.sep, "/")
            for file in files
        ]
        return check_staged_change(repository, checks, paths)


def check_message(file: str, cwd: str | None = None) -> CheckResult:
    """Run the redaction gate on the commit message in `file`."""
    with closing(_open_repository(cwd or os.getcwd())) as repository:
        return check_commit_message(repository, file)


def _open_repository(cwd: str) -> Repository:
    repository = Repository(cwd, in_hook=True)
    # Git starts its hooks in the work tree root, so this usually saves a subprocess.
    if os.path.exists(os.path.join(cwd, ".git")):
        return repository
    root = repository.try_query("rev-parse", "--show-toplevel")
    if root is None:
        raise NotFoundError(
            f"The directory {cwd} is not in a git work tree.", "Run the command in a checkout."
        )
    return Repository(root, in_hook=True)
