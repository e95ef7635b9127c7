"""The pre-commit and commit-msg hooks.

Importing the record models takes longer than the rest of a hook, and most commits do not need them.
So `staged_checks` is imported only when there is something left to check.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from evox_git.git.repository import Repository
from evox_git.verification.staged_change import StagedChange

if TYPE_CHECKING:
    from evox_git.verification.results import CheckResult

_GATES_BY_CHECK = {"deposition": ("deposition", "injection"), "redaction": ("redaction",)}
CHECKS = (*_GATES_BY_CHECK, "signatures")


def check_staged_change(
    repository: Repository, checks: Sequence[str], paths: Sequence[str]
) -> CheckResult:
    """Run `checks` on the staged change, and on the work tree files in `paths`."""
    staged = StagedChange(repository, paths)
    gate_names = [gate for check in checks for gate in _GATES_BY_CHECK.get(check, ())]
    if gate_names and staged.has_only_clean_genes():
        gate_names = []
    check_signatures = "signatures" in checks and bool(staged.edits or staged.work_tree_files)
    if not gate_names and not check_signatures:
        return {"ok": True, "findings": []}

    from evox_git.verification.staged_checks import run_staged_checks

    return run_staged_checks(staged, gate_names, check_signatures)


def check_commit_message(repository: Repository, message_path: str) -> CheckResult:
    """Run the redaction gate on the file `message_path`, if the commit belongs to a pool."""
    staged = StagedChange(repository)
    if staged.prefix and not staged.edits:  # The commit does not change the embedded pool.
        return {"ok": True, "findings": []}

    from evox_git.verification.staged_checks import run_message_check

    return run_message_check(staged, message_path)
