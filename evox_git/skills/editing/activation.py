"""Disabling, enabling, deletion and approval of skills."""

from evox_git.errors import GuardError
from evox_git.pool import locations
from evox_git.pool.locations import PERSONAL
from evox_git.pool.skills.policy import find_approval_violation
from evox_git.records.verbs import Verb
from evox_git.skills.catalog.skill_catalog import SkillCatalog
from evox_git.skills.catalog.summaries import SkillStatus
from evox_git.skills.editing.guards import raise_on_findings, raise_on_violation, require_sealed
from evox_git.skills.editing.options import EditOptions
from evox_git.skills.editing.results import (
    ChangeKind,
    SkillChangeResult,
    build_proposal_outcome,
    format_share_hint,
)
from evox_git.skills.editing.targets import EditTarget, resolve_target
from evox_git.skills.editing.transaction import open_skill_transaction


def disable_skill(
    catalog: SkillCatalog, name: str, options: EditOptions, private: bool
) -> SkillChangeResult:
    """Disable the skill `name`.

    In a checkout that contains the skill, this affects everyone. Elsewhere, or with `private`, it
    affects only this user.
    """
    if catalog.is_bundled(name):
        location = locations.get_personal_pool()
    else:
        target = resolve_target(catalog, name, private)
        if not options.can_apply_to(target.source):
            return propose_disabling(catalog, target, options)
        location = target.destination
    with open_skill_transaction(catalog, location, name) as transaction:
        if transaction.skill.lifecycle.enabled:
            transaction.append_entry(Verb.DISABLE, options.reason)
    return transaction.build_result({"change": ChangeKind.DISABLED})


def propose_disabling(
    catalog: SkillCatalog, target: EditTarget, options: EditOptions
) -> SkillChangeResult:
    """Stage a candidate that disables `target`."""
    skill = target.skill
    require_sealed(skill)
    with open_skill_transaction(catalog, target.destination, skill.name) as transaction:
        diff = transaction.sign_candidate(
            "disabling", options.origin, skill.files, text=options.reason
        )
        candidate_id = transaction.propose_candidate(diff)
    outcome = build_proposal_outcome(candidate_id)
    if target.is_remote:
        outcome["next_step"] = format_share_hint(candidate_id)
    return transaction.build_result(outcome)


def enable_skill(
    catalog: SkillCatalog, name: str, options: EditOptions, pool: str | None
) -> SkillChangeResult:
    """Enable the skill `name` in its pool, or for this user if the user has disabled it.

    A `pool` other than the personal pool always selects the former.
    """
    was_withdrawn = catalog.has_skill(name) and _lift_withdrawals(catalog, name, options)
    is_user_decision = catalog.is_disabled_by_user(name) and pool in (None, PERSONAL)
    if was_withdrawn or is_user_decision or catalog.is_bundled(name):
        location = locations.get_personal_pool()
    else:
        location = catalog.get_governing_pool(name).location
    if not location.has_work_tree or not options.can_apply_to(location):
        raise GuardError(
            f"Only a member of pool {location.name} can enable the skill {name}.",
            f"A member can run `evox skill enable {name}` in a checkout of that pool.",
        )
    with open_skill_transaction(catalog, location, name) as transaction:
        lifecycle = transaction.skill.lifecycle
        if not lifecycle.enabled:
            raise_on_violation(
                find_approval_violation(
                    transaction.trust, transaction.signer_key, lifecycle.authors
                )
            )
            transaction.append_entry(Verb.ENABLE, options.reason)
    return transaction.build_result({"change": ChangeKind.ENABLED})


def _lift_withdrawals(catalog: SkillCatalog, name: str, options: EditOptions) -> bool:
    """Let this user keep the withheld skill `name`. Return False if it is not withheld."""
    pool = catalog.get_governing_pool(name)
    if catalog.get_status(pool, name) != SkillStatus.WITHDRAWN:
        return False
    if options.origin != "person":
        catalog.require_not_withdrawn(pool, name)
    catalog.withdrawals.lift_version_withdrawals(pool, name)
    return True


def delete_skill(catalog: SkillCatalog, name: str, options: EditOptions) -> SkillChangeResult:
    """Remove the skill `name` and its lessons, or propose disabling it if `options` forbid that."""
    target = resolve_target(catalog, name)
    if not options.can_apply_to(target.source):
        return propose_disabling(catalog, target, options)
    if target.is_remote:
        raise GuardError(
            f"Skill {name} is in pool {target.source.name}, which is not checked out.",
            f"Run this command in a checkout of that pool, or run `evox skill disable {name}`.",
        )
    with open_skill_transaction(catalog, target.destination, name) as transaction:
        findings = transaction.skill.findings
        raise_on_findings(finding for finding in findings if finding.rule == "bad-folder")
        transaction.remove_directory()
        transaction.append_entry(Verb.DELETE, options.reason)
    return transaction.build_result({"change": ChangeKind.DELETED})


def approve_skill(catalog: SkillCatalog, name: str) -> SkillChangeResult:
    """Allow the current version of the community skill `name` to be installed."""
    pool = catalog.get_governing_pool(name)
    require_sealed(pool.read_skill(name))
    if not pool.is_community:
        raise GuardError(
            f"Skill {name} needs no approval: {pool.location.name} is not a community pool.",
            "To apply a candidate, use `evox skill promote`.",
        )
    digest = pool.summaries[name]["installed"]
    with open_skill_transaction(catalog, locations.get_personal_pool(), name) as transaction:
        transaction.append_entry(Verb.ADOPT, digest=digest)
    return transaction.build_result({"change": ChangeKind.APPROVED, "digest": digest})
