"""The `evox skill sync` operation, and the automatic sync that follows a change."""

import os
import shlex
from collections.abc import Sequence
from typing import NamedTuple, NotRequired, TypedDict

from evox_git import home
from evox_git.errors import EvoxError, InputError
from evox_git.files import acquire_lock
from evox_git.hosts import registry
from evox_git.index.pool_set import retry_on_corruption
from evox_git.pool import locations
from evox_git.skills import schedule, usage
from evox_git.skills.catalog.bundled import BUNDLED_NAMES
from evox_git.skills.catalog.skill_catalog import SkillWarning, open_catalog
from evox_git.skills.sync.host_directory import WITHDRAWN_MAIN_FILE
from evox_git.skills.sync.shadowing import find_shadowing_copies
from evox_git.skills.sync.synchronizer import Synchronizer, SyncOutcome

SKIP_MESSAGES = {
    SyncOutcome.EDITED: (
        "Skipped {path} because it has local edits. Import them with "
        "`evox skill add {path} --replace`, or delete the directory."
    ),
    SyncOutcome.DEACTIVATED: (
        "The pool no longer provides {path}, which has local edits. Agents do not load it, and "
        f"your text is in its {WITHDRAWN_MAIN_FILE}. Delete the directory when you are done."
    ),
    SyncOutcome.FOREIGN: (
        "Skipped {path} because evox did not create it. Move it to install the pool's version."
    ),
}


class SyncedSkill(TypedDict):
    name: str
    path: str


class SyncResult(TypedDict):
    folders: list[str]
    installed: list[SyncedSkill]
    updated: list[SyncedSkill]
    removed: list[SyncedSkill]
    unchanged: list[SyncedSkill]
    edited: list[SyncedSkill]
    foreign: list[SyncedSkill]
    dry_run: bool
    warnings: list[str]


class SkillResult(TypedDict):
    """The base type of results of operations that change the skill `name`."""

    name: str
    installed: NotRequired[bool]
    warnings: NotRequired[list[str]]


class SyncReport(NamedTuple):
    skills_by_outcome: dict[SyncOutcome, list[SyncedSkill]]
    personal_skills: list[str]
    warnings: list[SkillWarning]


def sync_skills(
    *,
    hosts: Sequence[str] = (),
    project: str | None = None,
    directories: Sequence[str] = (),
    dry_run: bool = False,
) -> SyncResult:
    """Install the enabled skills of the trusted pools, and uninstall all others.

    The targets are `directories`, and the directories of `hosts` (default: all) in `project`
    (default: the user's home). If only `directories` is given, host directories are skipped.
    The targets are saved in the settings, so that `resync_skills` updates them.
    """
    host_directories = []
    if hosts or project or not directories:
        host_directories = _resolve_paths(_list_host_directories(hosts, project))
    roots = _resolve_paths([*host_directories, *directories])
    report = sync_directories(roots, dry_run)

    warnings = [warning.message for warning in report.warnings]
    if host_directories and _is_in_untrusted_checkout():
        warnings.append("This checkout's skills are installed only after `evox pool trust .`.")
    if project and report.personal_skills:
        warnings.append(
            f"The project now contains personal skills, such as {report.personal_skills[0]}. "
            "Do not commit them."
        )
    if not dry_run:
        _save_directories(roots)
    skills = report.skills_by_outcome
    return {
        "folders": roots,
        "installed": skills[SyncOutcome.INSTALLED],
        "updated": skills[SyncOutcome.UPDATED],
        "removed": skills[SyncOutcome.REMOVED],
        "unchanged": skills[SyncOutcome.UNCHANGED],
        "edited": skills[SyncOutcome.EDITED] + skills[SyncOutcome.DEACTIVATED],
        "foreign": skills[SyncOutcome.FOREIGN],
        "dry_run": dry_run,
        "warnings": warnings,
    }


def resync_skills() -> list[str]:
    """Update the saved directories that still exist, and return warnings."""
    return [warning.message for warning in _resync_directories(records_withdrawals=True)]


def sync_changed_skill[Result: SkillResult](result: Result) -> Result:
    """Update the installed copies after a change, and add the outcome to the change's `result`."""
    sync_changed_skills([result])
    return result


def sync_changed_skills(results: Sequence[SkillResult]) -> None:
    """Update the installed copies, and add to each of `results` what concerns its skill."""
    warnings = _resync_directories()
    installed_names = usage.get_install_times()
    for result in results:
        result["warnings"] = result.get("warnings", []) + [
            warning.message for warning in warnings if warning.skill_name in ("", result["name"])
        ]
        result["installed"] = result["name"] in installed_names


def list_saved_directories() -> list[str]:
    saved_directories = schedule.get_skill_settings().get("folders", [])
    return _resolve_paths([path for path in saved_directories if os.path.isdir(path)])


def _resync_directories(records_withdrawals: bool = False) -> list[SkillWarning]:
    """Sync the saved directories. With `records_withdrawals`, read the pools even without any."""
    try:
        if roots := list_saved_directories():
            return sync_directories(roots, dry_run=False).warnings
        if records_withdrawals:
            with open_catalog(trusted_only=True) as catalog:
                catalog.record_withdrawals()
    except (EvoxError, OSError) as error:
        # The caller's own operation has succeeded, so it must not be reported as a failure.
        message = f"The installed skills are out of date: {error} Run `evox skill sync`."
        return [SkillWarning("", message)]
    return []


@retry_on_corruption
def sync_directories(roots: Sequence[str], dry_run: bool, is_thorough: bool = False) -> SyncReport:
    """Update `roots`. With `is_thorough`, detect edits by content even if timestamps show none."""
    skills_by_outcome: dict[SyncOutcome, list[SyncedSkill]] = {key: [] for key in SyncOutcome}
    home.create_home()
    with (
        acquire_lock(home.get_data_path("skills.lock")),
        open_catalog(trusted_only=True) as catalog,
    ):
        synchronizer = Synchronizer(catalog, is_thorough)
        warnings = catalog.list_warnings()
        for root in roots:
            for name, outcome in synchronizer.sync_directory(root, dry_run):
                path = os.path.join(root, name)
                skills_by_outcome[outcome].append({"name": name, "path": path})
                if outcome in SKIP_MESSAGES:
                    warnings.append(
                        SkillWarning(name, SKIP_MESSAGES[outcome].format(path=shlex.quote(path)))
                    )
    for root in roots:
        warnings += find_shadowing_copies(root, sorted(synchronizer.expected_digests))
    for name in synchronizer.list_unapproved_skills():
        message = (
            f"Skill {name} is from a community pool. Read it with `evox skill show {name}`, then "
            f"run `evox skill approve {name}`."
        )
        warnings.append(SkillWarning(name, message))
    if not dry_run:
        names = [name for name in synchronizer.expected_digests if name not in BUNDLED_NAMES]
        usage.record_installed_skills(names)
    return SyncReport(skills_by_outcome, synchronizer.list_personal_skills(), warnings)


def _list_host_directories(host_names: Sequence[str], project: str | None) -> list[str]:
    if unknown_names := set(host_names).difference(registry.HOOK_HOSTS):
        raise InputError(
            f"Host `{min(unknown_names)[:40]}` is unknown.",
            f"Use one of {', '.join(registry.HOOK_HOSTS)}.",
        )
    if host_names:
        return [registry.get_host(name).get_skills_directory(project) for name in host_names]

    directories = []
    # The directory that most hosts share comes first.
    for host in sorted(registry.list_hosts(), key=lambda host: not host.reads_shared_skills):
        directory = host.get_skills_directory(project)
        is_installed = not project and os.path.isdir(os.path.dirname(directory))
        if is_installed or not host.sync_only_if_installed:
            directories.append(directory)
    return directories


def _resolve_paths(paths: Sequence[str]) -> list[str]:
    """Resolve symbolic links in `paths` and remove duplicates, preserving the order."""
    return list(dict.fromkeys(os.path.realpath(path) for path in paths))


def _save_directories(directories: Sequence[str]) -> None:
    saved_directories = schedule.get_skill_settings().get("folders", [])
    if new_directories := set(directories).difference(saved_directories):
        schedule.update_skill_settings(folders=[*saved_directories, *sorted(new_directories)])


def _is_in_untrusted_checkout() -> bool:
    """Return whether the current directory is in a checkout whose skills are not installed."""
    checkout = locations.find_enclosing_checkout()
    if checkout is None or not os.path.isdir(os.path.join(checkout.root, "skills")):
        return False
    trusted_roots = {location.root for location in locations.list_active_pools(trusted_only=True)}
    return checkout.root not in trusted_roots
