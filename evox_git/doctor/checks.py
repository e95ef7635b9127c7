"""Run all checks, and collect their diagnostics."""

from collections.abc import Sequence
from enum import StrEnum
from typing import TypedDict

from evox_git.doctor import environment
from evox_git.doctor.diagnostics import Diagnostic
from evox_git.doctor.genes import check_genes
from evox_git.doctor.hosts import check_hosts
from evox_git.doctor.journal import check_journal
from evox_git.doctor.pools import check_pools
from evox_git.doctor.skills import check_skills
from evox_git.installer.status import InstallStatus
from evox_git.pool.findings import FindingLevel

_CHECK_NAMES = ("home", "key", "pools", "genes", "skills", "hosts", "journal")


class CheckStatus(StrEnum):
    """The outcome of one check. It is skipped if something that it requires is broken."""

    OK = "ok"
    WARNING = "warning"
    ERROR = "error"
    SKIPPED = "skipped"


class DiagnosticJson(TypedDict):
    """A diagnostic of the check `check`. `mend` is its remedy."""

    check: str
    level: FindingLevel
    rule: str
    message: str
    mend: str


class DoctorResult(TypedDict):
    """The status of each check, and all diagnostics (`faults`). `ok` means no errors."""

    ok: bool
    checks: dict[str, CheckStatus]
    faults: list[DiagnosticJson]
    warnings: list[str]


def run_checks(installations: Sequence[InstallStatus], cwd: str | None) -> DoctorResult:
    """Check the user's environment, the pools in use in `cwd`, and the host `installations`."""
    warnings: list[str] = []
    settings_errors = list(environment.check_settings())
    git_errors = list(environment.check_git())
    results = {
        "home": [
            *git_errors,
            *environment.check_directories(),
            *environment.check_model(),
            *settings_errors,
        ]
    }
    if not settings_errors:
        results["key"] = list(environment.check_key())
    if not settings_errors and not git_errors:
        results["pools"], readable_pools = check_pools(cwd)
        results["genes"] = list(check_genes(readable_pools, warnings, cwd))
        results["skills"] = list(check_skills())
    results["hosts"] = list(check_hosts(installations))
    results["journal"] = list(check_journal())

    statuses = {name: _get_status(results.get(name)) for name in _CHECK_NAMES}
    return {
        "ok": CheckStatus.ERROR not in statuses.values(),
        "checks": statuses,
        "faults": [
            _convert_to_json(name, diagnostic)
            for name, diagnostics in results.items()
            for diagnostic in diagnostics
        ],
        "warnings": warnings,
    }


def _get_status(diagnostics: list[Diagnostic] | None) -> CheckStatus:
    if diagnostics is None:
        return CheckStatus.SKIPPED
    if any(diagnostic.level == FindingLevel.ERROR for diagnostic in diagnostics):
        return CheckStatus.ERROR
    return CheckStatus.WARNING if diagnostics else CheckStatus.OK


def _convert_to_json(check_name: str, diagnostic: Diagnostic) -> DiagnosticJson:
    return {
        "check": check_name,
        "level": diagnostic.level,
        "rule": diagnostic.rule,
        "message": diagnostic.message,
        "mend": diagnostic.remedy,
    }
