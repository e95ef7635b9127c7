"""Creation and revision of a skill's files, either applied directly or staged as a candidate."""

from collections.abc import Collection

from evox_git.errors import GuardError, InputError
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.pool.skills.digests import SkillFiles, hash_directory
from evox_git.pool.skills.document import validate_skill_name
from evox_git.pool.skills.policy import find_seal_violation
from evox_git.skills.catalog.skill_catalog import SkillCatalog
from evox_git.skills.editing import content
from evox_git.skills.editing.dependencies import find_unmet_dependencies
from evox_git.skills.editing.guards import require_not_guide, require_sealed
from evox_git.skills.editing.options import EditOptions
from evox_git.skills.editing.results import (
    ChangeKind,
    ChangeOutcome,
    SkillChangeResult,
    build_proposal_outcome,
    format_share_hint,
)
from evox_git.skills.editing.targets import EditTarget
from evox_git.skills.editing.transaction import SkillTransaction, open_skill_transaction


def create_skill(
    catalog: SkillCatalog,
    location: PoolLocation,
    name: str,
    files: SkillFiles,
    options: EditOptions,
) -> SkillChangeResult:
    """Create the skill `name` with `files` in the pool at `location`."""
    validate_skill_name(name)
    conflicting_pools = []
    if location.kind == PoolKind.PERSONAL:
        # A team's skill of the same name would shadow the new one.
        pools = catalog.group_pools_by_skill().get(name, [])
        conflicting_pools = [pool.location.name for pool in pools if not pool.is_community]
    enabled_names = catalog.get_enabled_names()
    with open_skill_transaction(catalog, location, name) as transaction:
        if transaction.skill.exists:
            conflicting_pools.append(location.name)
        if conflicting_pools:
            raise InputError(
                f"Pool {conflicting_pools[0]} already has a skill named {name}.",
                "Use another name, or run `evox skill edit`, `patch` or `add --replace`.",
            )
        outcome = seal_or_propose(transaction, {}, files, options, enabled_names)
    return transaction.build_result(outcome)


def edit_skill(
    catalog: SkillCatalog,
    target: EditTarget,
    description: str | None,
    new_content: str | None,
    options: EditOptions,
) -> SkillChangeResult:
    """Replace the `description`, the content or both in the SKILL.md of `target`."""
    skill = target.skill
    require_sealed(skill)
    files = content.rewrite_main_file(skill.files, skill.name, description, new_content)
    return revise_skill(catalog, target, files, options)


def patch_skill(
    catalog: SkillCatalog,
    target: EditTarget,
    path: str,
    find: str,
    replace: str,
    options: EditOptions,
) -> SkillChangeResult:
    """Change the single occurrence of `find` in the file `path` of `target` to `replace`."""
    require_sealed(target.skill)
    files = content.patch_file(target.skill.files, path, find, replace)
    return revise_skill(catalog, target, files, options)


def revise_skill(
    catalog: SkillCatalog, target: EditTarget, files: SkillFiles, options: EditOptions
) -> SkillChangeResult:
    """Replace the files of `target` with `files`."""
    skill = target.skill
    require_sealed(skill)
    catalog.require_approved(target.source, skill.name)
    enabled_names = catalog.get_enabled_names()
    if target.is_remote:
        options = options._replace(propose_only=True)
    with open_skill_transaction(catalog, target.destination, skill.name) as transaction:
        if not target.is_remote and transaction.skill.files != skill.files:
            raise GuardError(
                f"A concurrent command has changed the skill {skill.name}.", "Repeat this command."
            )
        outcome = seal_or_propose(transaction, skill.files, files, options, enabled_names)
    if target.is_remote and "candidate" in outcome:
        outcome["next_step"] = format_share_hint(outcome["candidate"])
    return transaction.build_result(outcome)


def seal_or_propose(
    transaction: SkillTransaction,
    old_files: SkillFiles,
    new_files: SkillFiles,
    options: EditOptions,
    enabled_names: Collection[str],
    **seal_payload: str,
) -> ChangeOutcome:
    """Seal `new_files` if `options` and the policy allow it, and otherwise stage a candidate.

    `enabled_names` are the skills that can satisfy a dependency.
    """
    if options.origin != "person":
        require_not_guide(transaction.skill.name)
    transaction.validate_files(new_files, options.confirm)
    old_digest = hash_directory(old_files)
    new_digest = hash_directory(new_files)
    # Empty if the skill is in another pool than the transaction's, or has never been sealed.
    sealed_digest = transaction.skill.lifecycle.digest
    violation = find_seal_violation(transaction.trust, transaction.signer_key)
    can_seal = options.can_apply_to(transaction.location) and not violation
    if old_files and old_digest == new_digest and sealed_digest in ("", new_digest):
        # The digest ignores line endings, so no candidate can change only those.
        has_same_bytes = all(old_files[path].data == file.data for path, file in new_files.items())
        if has_same_bytes or not can_seal:
            return {"change": ChangeKind.NONE}

    unmet_dependencies = sorted(
        find_unmet_dependencies(new_files, enabled_names)
        - find_unmet_dependencies(old_files, enabled_names)
    )
    if can_seal:
        # A rollback may restore only files that were sealed.
        rollback_files = old_files if old_digest == sealed_digest else {}
        transaction.seal_files(
            rollback_files, new_files, options.origin, options.reason, **seal_payload
        )
        return {"change": ChangeKind.SEALED, "digest": new_digest, "warnings": unmet_dependencies}

    if unmet_dependencies:
        raise GuardError(
            f"The candidate has an unmet dependency. {unmet_dependencies[0]}",
            "Add the dependency first.",
        )
    diff = transaction.sign_candidate(
        "edit" if old_files else "creation",
        options.origin,
        old_files,
        new_files,
        text=options.reason,
    )
    candidate_id = transaction.propose_candidate(diff)
    return build_proposal_outcome(candidate_id, violation.cause if violation else "")
