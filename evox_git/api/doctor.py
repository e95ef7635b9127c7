"""Diagnose an installation."""

from evox_git.doctor.checks import DoctorResult, run_checks
from evox_git.index.pool_set import retry_on_corruption
from evox_git.installer.status import list_installations


@retry_on_corruption
def doctor(*, cwd: str | None = None) -> DoctorResult:
    """Check the environment, and the pools and hosts in use in `cwd`. Only indexes are modified."""
    return run_checks(list_installations(cwd), cwd)
