"""Verification of the installed copies of skills against their pools."""

import os
import shlex
from typing import NamedTuple

from evox_git.skills.catalog.bundled import BUNDLED_NAMES
from evox_git.skills.sync.installation import (
    SKIP_MESSAGES,
    list_saved_directories,
    sync_directories,
)
from evox_git.skills.sync.shadowing import find_shadowing_copies
from evox_git.skills.sync.synchronizer import SyncOutcome

_SYNC_HINT = "Run `evox skill sync --to {root}`."
# The rule and the message of each outcome that shows a difference from the pool.
_PROBLEMS_BY_OUTCOME = {
    SyncOutcome.INSTALLED: ("missing-copy", f"The installed copy is missing. {_SYNC_HINT}"),
    SyncOutcome.UPDATED: ("outdated-copy", f"The installed copy is outdated. {_SYNC_HINT}"),
    SyncOutcome.REMOVED: ("withdrawn-copy", f"The skill is no longer enabled. {_SYNC_HINT}"),
    SyncOutcome.EDITED: (
        "edited-copy",
        "The installed copy differs from its pool. Import it with "
        "`evox skill add {path} --replace`, or delete the directory.",
    ),
    SyncOutcome.DEACTIVATED: (
        "edited-copy",
        "The edited copy is of a skill that its pool no longer provides. Delete the directory.",
    ),
    SyncOutcome.FOREIGN: ("shadowed-copy", SKIP_MESSAGES[SyncOutcome.FOREIGN]),
}


class InstallationProblem(NamedTuple):
    """A difference between the skill `name` in its pool and its copy at `path`."""

    name: str
    path: str
    rule: str
    message: str


def list_installation_problems(name: str | None = None) -> list[InstallationProblem]:
    """Compare the installed copies of the skill `name`, or of all skills, with their pools."""
    roots = list_saved_directories()
    if not roots:
        return []
    report = sync_directories(roots, dry_run=True, is_thorough=True)
    problems = [
        InstallationProblem(
            skill["name"],
            skill["path"],
            rule,
            message.format(
                path=shlex.quote(skill["path"]), root=shlex.quote(os.path.dirname(skill["path"]))
            ),
        )
        for outcome, (rule, message) in _PROBLEMS_BY_OUTCOME.items()
        for skill in report.skills_by_outcome[outcome]
    ]
    installed_skills = report.skills_by_outcome[SyncOutcome.UNCHANGED]
    for root in roots:
        names = [
            skill["name"] for skill in installed_skills if os.path.dirname(skill["path"]) == root
        ]
        problems += [
            InstallationProblem(
                skill_name, os.path.join(root, skill_name), "shadowed-copy", message
            )
            for skill_name, message in find_shadowing_copies(root, names)
        ]
    if name:
        return [problem for problem in problems if problem.name == name]
    return [problem for problem in problems if problem.name not in BUNDLED_NAMES]
