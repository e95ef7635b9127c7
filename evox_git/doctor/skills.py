"""Check that the installed copies of skills agree with their pools."""

import os
from collections.abc import Iterator

from evox_git.doctor.diagnostics import Diagnostic, create_warning, format_command
from evox_git.errors import EvoxError
from evox_git.skills.sync.problems import list_installation_problems

# A sync leaves edited and shadowing copies, whose messages give the user's choices.
_RULES_FIXED_BY_SYNC = ("missing-copy", "outdated-copy", "withdrawn-copy")


def check_skills() -> Iterator[Diagnostic]:
    """Yield a warning for each installed copy that is missing, outdated, edited or shadowed."""
    try:
        problems = list_installation_problems()
    except (EvoxError, OSError) as error:
        message = f"Cannot check the installed skills: {error}"
        yield create_warning("unchecked-skills", message, "evox skill verify")
        return
    for problem in problems:
        if problem.rule in _RULES_FIXED_BY_SYNC:
            remedy = format_command("evox", "skill", "sync", "--to", os.path.dirname(problem.path))
        else:
            remedy = format_command("evox", "skill", "verify", problem.name)
        yield create_warning(problem.rule, f"{problem.path}: {problem.message}", remedy)
