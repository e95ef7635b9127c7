"""Changes to skills. Each function also updates the installed copies."""

from collections.abc import Sequence

from evox_git.errors import InputError
from evox_git.index.pool_set import retry_on_corruption
from evox_git.pool.locations import PERSONAL
from evox_git.pool.skills.document import validate_skill_name
from evox_git.pool.skills.paths import MAIN_FILE
from evox_git.skills import share_marks
from evox_git.skills.catalog.skill_catalog import open_catalog, open_catalog_for_skill
from evox_git.skills.editing import activation, addition, revision, sealing, transfer
from evox_git.skills.editing.addition import CollectionResult
from evox_git.skills.editing.content import rewrite_main_file
from evox_git.skills.editing.importer import read_sources
from evox_git.skills.editing.options import DEFAULT_EDIT_OPTIONS, EditOptions
from evox_git.skills.editing.results import SkillChangeResult
from evox_git.skills.editing.targets import (
    resolve_target,
    select_checkout,
    select_new_skill_location,
)
from evox_git.skills.sync.installation import sync_changed_skill, sync_changed_skills


@retry_on_corruption
def create_skill(
    name: str,
    description: str | None = None,
    content: str | None = None,
    *,
    shareable: bool = False,
    options: EditOptions = DEFAULT_EDIT_OPTIONS,
    pool: str | None = None,
    cwd: str | None = None,
) -> SkillChangeResult:
    """Create the skill `name` in the personal pool, or with `shareable` in the checkout."""
    files = rewrite_main_file({}, validate_skill_name(name), description, content)
    location, share_pool_id = select_new_skill_location(pool, shareable, cwd)
    with open_catalog(None if share_pool_id else pool, cwd) as catalog:
        result = revision.create_skill(catalog, location, name, files, options)
    _mark_for_sharing(result, share_pool_id)
    return sync_changed_skill(result)


@retry_on_corruption
def add_skills(
    sources: Sequence[str],
    *,
    replace: bool = False,
    conform: bool = False,
    shareable: bool = False,
    dry_run: bool = False,
    options: EditOptions = DEFAULT_EDIT_OPTIONS,
    pool: str | None = None,
    cwd: str | None = None,
) -> SkillChangeResult | CollectionResult:
    """Import the skills in `sources`, which are skills, directories of skills or git URLs.

    With `replace`, a skill may be a new version of an existing one. With `conform`, frontmatter is
    rewritten as strict YAML. If `sources` is one skill, return its result or raise its error.
    """
    location, share_pool_id = select_new_skill_location(pool, shareable, cwd)
    skills, skipped_skills, is_collection = read_sources(sources, cwd, conform)
    catalog_pool = None if share_pool_id else location.root if shareable else pool
    with open_catalog(catalog_pool, cwd) as catalog:
        request = addition.AddRequest(location, options, replace, dry_run)
        results, failed_skills = addition.add_skills(catalog, skills, request)
    skipped_skills += failed_skills
    if not is_collection and skipped_skills:
        raise skipped_skills[0].error
    if not dry_run:
        for result in results:
            _mark_for_sharing(result, share_pool_id)
        sync_changed_skills(results)
    if is_collection:
        return addition.build_collection_result(results, skipped_skills, dry_run)
    return results[0]


def _mark_for_sharing(result: SkillChangeResult, pool_id: str) -> None:
    if pool_id and result["pool"] == PERSONAL:
        share_marks.mark_skill(result["name"], pool_id)
        result["marked"] = True


@retry_on_corruption
def edit_skill(
    name: str,
    description: str | None = None,
    content: str | None = None,
    *,
    options: EditOptions = DEFAULT_EDIT_OPTIONS,
    pool: str | None = None,
    cwd: str | None = None,
) -> SkillChangeResult:
    """Replace the `description`, the `content` or both of the skill `name`."""
    if description is None and content is None:
        raise InputError("Neither `description` nor `content` is given.", "Pass one or both.")
    with open_catalog_for_skill(name, pool, cwd) as catalog:
        target = resolve_target(catalog, name, private=pool == PERSONAL)
        result = revision.edit_skill(catalog, target, description, content, options)
    return sync_changed_skill(result)


@retry_on_corruption
def patch_skill(
    name: str,
    find: str,
    replace: str = "",
    *,
    file: str = MAIN_FILE,
    options: EditOptions = DEFAULT_EDIT_OPTIONS,
    pool: str | None = None,
    cwd: str | None = None,
) -> SkillChangeResult:
    """Change the single occurrence of `find` in `file` of the skill `name` to `replace`."""
    with open_catalog_for_skill(name, pool, cwd) as catalog:
        target = resolve_target(catalog, name, private=pool == PERSONAL)
        result = revision.patch_skill(catalog, target, file, find, replace, options)
    return sync_changed_skill(result)


@retry_on_corruption
def seal_skill(
    name: str,
    *,
    options: EditOptions = DEFAULT_EDIT_OPTIONS,
    pool: str | None = None,
    cwd: str | None = None,
) -> SkillChangeResult:
    """Sign the current files of the skill `name`, after a manual edit or a merge."""
    with open_catalog(pool, cwd) as catalog:
        result = sealing.seal_skill(catalog, name, options)
    return sync_changed_skill(result)


@retry_on_corruption
def share_subject(
    subject: str,
    *,
    options: EditOptions = DEFAULT_EDIT_OPTIONS,
    pool: str | None = None,
    cwd: str | None = None,
) -> SkillChangeResult:
    """Copy `subject`, a personal skill with its lessons or one candidate, into a checkout."""
    location = select_checkout(pool, cwd, subject)
    with (
        open_catalog(PERSONAL, cwd) as personal_catalog,
        open_catalog(location.root, cwd) as team_catalog,
    ):
        result = transfer.share_subject(personal_catalog, team_catalog, location, subject, options)
    return sync_changed_skill(result)


@retry_on_corruption
def disable_skill(
    name: str,
    *,
    options: EditOptions = DEFAULT_EDIT_OPTIONS,
    pool: str | None = None,
    cwd: str | None = None,
) -> SkillChangeResult:
    """Disable the skill `name`: for everyone in a checkout that has it, else for this user."""
    with open_catalog_for_skill(name, pool, cwd) as catalog:
        result = activation.disable_skill(catalog, name, options, private=pool == PERSONAL)
    return sync_changed_skill(result)


@retry_on_corruption
def enable_skill(
    name: str,
    *,
    options: EditOptions = DEFAULT_EDIT_OPTIONS,
    pool: str | None = None,
    cwd: str | None = None,
) -> SkillChangeResult:
    """Enable the skill `name`: for this user if the user disabled it, else in its pool."""
    with open_catalog(pool, cwd) as catalog:
        result = activation.enable_skill(catalog, name, options, pool)
    return sync_changed_skill(result)


@retry_on_corruption
def delete_skill(
    name: str,
    *,
    options: EditOptions = DEFAULT_EDIT_OPTIONS,
    pool: str | None = None,
    cwd: str | None = None,
) -> SkillChangeResult:
    """Remove the skill `name` and its lessons. They remain in the git history."""
    with open_catalog(pool, cwd) as catalog:
        result = activation.delete_skill(catalog, name, options)
    if result["pool"] == PERSONAL:
        share_marks.unmark_skill(name)
    return sync_changed_skill(result)


@retry_on_corruption
def approve_skill(name: str) -> SkillChangeResult:
    """Allow the current version of the community skill `name` to be installed."""
    with open_catalog(trusted_only=True) as catalog:
        result = activation.approve_skill(catalog, name)
    return sync_changed_skill(result)
