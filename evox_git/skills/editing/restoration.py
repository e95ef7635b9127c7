"""Reversal of a skill's deletion, from the git history of its pool."""

from evox_git.errors import GuardError, NotFoundError
from evox_git.pool.fold import SignedEntry, find_latest_entry, get_sort_key
from evox_git.pool.locations import PoolLocation
from evox_git.pool.skills.digests import SkillFiles, hash_directory
from evox_git.pool.skills.lifecycle import SkillLifecycle
from evox_git.pool.skills.paths import LESSONS_DIRECTORY, MAIN_FILE
from evox_git.pool.skills.validation import Skill
from evox_git.records.verbs import Verb
from evox_git.skills.catalog.pool_skills import PoolSkills
from evox_git.skills.catalog.rendering import get_lesson_slug
from evox_git.skills.catalog.skill_catalog import SkillCatalog
from evox_git.skills.editing.options import EditOptions
from evox_git.skills.editing.results import ChangeKind, DecisionResult
from evox_git.skills.editing.revision import seal_or_propose
from evox_git.skills.editing.sealing import read_committed_files
from evox_git.skills.editing.transaction import SkillTransaction, open_skill_transaction


def find_deleting_pool(catalog: SkillCatalog, name: str) -> PoolSkills | None:
    """Return the pool that has deleted the skill `name`, unless an earlier pool contains it."""
    for pool in catalog.pools:
        summary = pool.summaries.get(name)
        if summary and summary["sealed"]:
            return None
        withdrawals = summary["withdrawals"] if summary else []
        was_deleted = any(item["verb"] == Verb.DELETE for item in withdrawals)
        # Only a checkout can be restored, so otherwise the user's own copy is the better match.
        if was_deleted and (pool.location.has_work_tree or not catalog.has_skill(name)):
            return pool
    return None


def restore_skill(
    catalog: SkillCatalog, location: PoolLocation, name: str, reason: str | None
) -> DecisionResult:
    """Restore the files and lessons that the skill `name` had before its latest deletion."""
    if not location.has_work_tree:
        raise GuardError(
            f"Skill {name} was deleted in pool {location.name}, which is not checked out.",
            "Run this command in a checkout of that pool.",
        )
    enabled_names = catalog.get_enabled_names()
    with open_skill_transaction(catalog, location, name) as transaction:
        skill = transaction.skill
        deletion = find_latest_entry(entry for entry in skill.entries if entry.verb == Verb.DELETE)
        if skill.exists or deletion is None:
            raise GuardError(
                f"Pool {location.name} has files of the skill {name}.",
                f"Remove them, or sign them with `evox skill seal {name}`.",
            )
        earlier_entries = [
            entry for entry in skill.entries if get_sort_key(entry) < get_sort_key(deletion)
        ]
        previous_state = SkillLifecycle(transaction.trust, skill.records, earlier_entries)
        files = _find_deleted_files(location, skill, previous_state.digest)
        options = EditOptions(reason=reason or "")
        outcome = seal_or_propose(
            transaction, {}, files, options, enabled_names, restores=deletion.id
        )
        if outcome["change"] == ChangeKind.SEALED:
            _restore_lessons(transaction, deletion)
            if not previous_state.enabled:
                transaction.append_entry(Verb.DISABLE)
            transaction.change.title = f"Restore skill {name}"
    is_restored = outcome["change"] == ChangeKind.SEALED
    return {
        "candidate": outcome.get("candidate", deletion.id),
        "kind": "deletion" if is_restored else "creation",
        "state": "rolled-back" if is_restored else "pending",
        **transaction.get_commit_summary(),
        "warnings": [outcome["next_step"]] if "next_step" in outcome else [],
    }


def _find_deleted_files(location: PoolLocation, skill: Skill, digest: str) -> SkillFiles:
    """Return the version `digest` of `skill`, from the parent of a commit that removed it."""
    path = location.prefix + skill.directory + MAIN_FILE
    options = ("--format=%P", "--no-patch", "--full-history", "--no-renames", "--diff-filter=D")
    parents = location.open_repository().run("log", *options, "HEAD", "--", path).split()
    for commit in parents:
        files = read_committed_files(location, skill.directory, commit)
        if hash_directory(files) == digest:
            return files
    raise NotFoundError(
        f"The git history of pool {location.name} lacks the deleted files of {skill.name}.",
        "If the clone is shallow, run `git fetch --unshallow` and repeat the command.",
    )


def _restore_lessons(transaction: SkillTransaction, deletion: SignedEntry) -> None:
    """Write the lessons that `deletion` closed. Those retired separately remain retired."""
    directory = transaction.skill.directory + LESSONS_DIRECTORY
    for lesson in transaction.skill.lifecycle.candidates.values():
        was_closed = lesson.closing_entry is not None and lesson.closing_entry.id == deletion.id
        if was_closed and lesson.record.kind == "lesson":
            transaction.add_record(directory, get_lesson_slug(lesson.diff), lesson.diff.signed)
