"""Sealing of a skill's directory after a manual edit or a merge."""

from evox_git.errors import GuardError
from evox_git.pool.locations import PoolLocation
from evox_git.pool.skills.content import read_skill_files
from evox_git.pool.skills.digests import SkillFiles, hash_directory
from evox_git.pool.skills.document import validate_skill_name
from evox_git.pool.skills.paths import LESSONS_DIRECTORY, MAIN_FILE, is_ignored_path
from evox_git.pool.sources import GitTreeSource
from evox_git.skills.catalog.skill_catalog import SkillCatalog
from evox_git.skills.editing.guards import raise_on_findings
from evox_git.skills.editing.options import EditOptions
from evox_git.skills.editing.results import ChangeKind, SkillChangeResult
from evox_git.skills.editing.revision import seal_or_propose
from evox_git.skills.editing.targets import resolve_target
from evox_git.skills.editing.transaction import open_skill_transaction


def seal_skill(catalog: SkillCatalog, name: str, options: EditOptions) -> SkillChangeResult:
    """Sign and commit the files that the skill `name` has in its pool's work tree."""
    target = resolve_target(catalog, validate_skill_name(name))
    if target.is_remote:
        raise GuardError(
            f"Skill {name} is in pool {target.source.name}, which is not checked out.",
            "Run this command in a checkout of that pool.",
        )
    enabled_names = catalog.get_enabled_names()
    with open_skill_transaction(catalog, target.destination, name) as transaction:
        skill, change = transaction.skill, transaction.change
        committed_files = read_committed_files(target.destination, skill.directory, "HEAD")
        if MAIN_FILE not in skill.files:
            raise_on_findings(skill.findings[:1])
        # After a merge, the committed files match no seal and cannot be the base of an edit.
        has_valid_base = (
            not committed_files or hash_directory(committed_files) == skill.lifecycle.digest
        )
        old_files = committed_files if has_valid_base else skill.files
        outcome = seal_or_propose(transaction, old_files, skill.files, options, enabled_names)
        if has_valid_base and outcome["change"] == ChangeKind.PROPOSED:
            # The candidate stores the edit, so revert the work tree.
            transaction.replace_files(skill.files, committed_files)
        else:
            transaction.replace_files(committed_files, skill.files)
            if not change.title:
                change.title = f"Restore skill {name}"
        change.consumed.update(change.files)
    return transaction.build_result(outcome)


def read_committed_files(location: PoolLocation, directory: str, revision: str) -> SkillFiles:
    """Read the skill in `directory` from `revision`, without its lessons."""
    lessons_prefix = f"{directory}{LESSONS_DIRECTORY}/"
    repository = location.open_repository()
    try:
        tree = GitTreeSource(repository, revision, location.prefix)
        entries = [
            entry
            for entry in tree.list_files(directory)
            if not entry.path.startswith(lessons_prefix) and not is_ignored_path(entry.path)
        ]
        return read_skill_files(entries, directory, tree.read_file)
    finally:
        repository.close()
