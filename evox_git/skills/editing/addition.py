"""The `evox skill add` operation: many skills in one commit, each accepted or not by itself."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypedDict, final

from evox_git import gates
from evox_git.errors import EvoxError, GuardError, InputError
from evox_git.pool.change import Change
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.pool.skills.digests import hash_directory
from evox_git.pool.validation import check_payload
from evox_git.records.verbs import Verb
from evox_git.skills.catalog.diffs import format_diff
from evox_git.skills.catalog.skill_catalog import SkillCatalog
from evox_git.skills.editing.guards import UnconfirmedError, require_sealed
from evox_git.skills.editing.importer import ImportedSkill, SkippedSkill
from evox_git.skills.editing.options import EditOptions
from evox_git.skills.editing.results import (
    ChangeKind,
    ChangeOutcome,
    SkillChangeResult,
    format_share_hint,
)
from evox_git.skills.editing.revision import seal_or_propose
from evox_git.skills.editing.targets import EditTarget, resolve_target
from evox_git.skills.editing.transaction import SkillTransaction, open_skill_change, revert_on_error


class AddRequest(NamedTuple):
    """The options of an addition. New skills are written to `location`."""

    location: PoolLocation
    options: EditOptions
    replace: bool = False
    dry_run: bool = False


class SkippedSkillJson(TypedDict):
    path: str
    reason: str


@final
class CollectionResult(TypedDict):
    """The outcome for each skill. One that is `held` needs a person's confirmation."""

    skills: list[SkillChangeResult]
    held: list[SkippedSkillJson]
    refused: list[SkippedSkillJson]
    dry_run: bool
    warnings: list[str]


class _Addition(NamedTuple):
    imported: ImportedSkill
    existing: EditTarget | None  # The version that `imported` replaces.


def build_collection_result(
    results: list[SkillChangeResult], skipped_skills: Sequence[SkippedSkill], dry_run: bool
) -> CollectionResult:
    result = CollectionResult(skills=results, held=[], refused=[], dry_run=dry_run, warnings=[])
    for path, error in skipped_skills:
        group = result["held"] if isinstance(error, UnconfirmedError) else result["refused"]
        group.append({"path": path, "reason": str(error)})
    return result


def add_skills(
    catalog: SkillCatalog, skills: Sequence[ImportedSkill], request: AddRequest
) -> tuple[list[SkillChangeResult], list[SkippedSkill]]:
    """Add `skills`, with one commit in each pool that changes. Return those added and skipped."""
    skipped_skills = []
    locations_by_root: dict[str, PoolLocation] = {}
    additions_by_root: dict[str, list[_Addition]] = {}
    first_by_name: dict[str, ImportedSkill] = {}
    for skill in skills:
        first = first_by_name.setdefault(skill.name, skill)
        if first is not skill and first.files == skill.files:
            continue
        try:
            _require_unique(skill, first)
            existing = _find_existing_version(catalog, skill, request)
        except EvoxError as error:
            skipped_skills.append(SkippedSkill(skill.source_path, error))
            continue
        location = existing.destination if existing else request.location
        locations_by_root[location.root] = location
        additions_by_root.setdefault(location.root, []).append(_Addition(skill, existing))

    enabled_names = catalog.get_enabled_names() | first_by_name.keys()
    results = []
    for root, additions in additions_by_root.items():
        pool_request = request._replace(location=locations_by_root[root])
        results += _commit_additions(
            catalog, additions, pool_request, enabled_names, skipped_skills
        )
    return results, skipped_skills


def _require_unique(skill: ImportedSkill, first: ImportedSkill) -> None:
    if first is not skill:
        raise InputError(
            f"{first.source_path} also has the name {skill.name}.", "Rename one of the skills."
        )


def _find_existing_version(
    catalog: SkillCatalog, skill: ImportedSkill, request: AddRequest
) -> EditTarget | None:
    """Return the version that `skill` replaces, or raise an error if it may not replace that."""
    name, location = skill.name, request.location
    pools = catalog.group_pools_by_skill().get(name, [])
    if not request.replace:
        # A team's skill of the same name would shadow a new personal one.
        is_personal = location.kind == PoolKind.PERSONAL
        pools = [
            pool
            for pool in pools
            if pool.location.root == location.root or (is_personal and not pool.is_community)
        ]
    if not pools:
        return None
    target = resolve_target(catalog, name)
    is_identical = pools[0].summaries[name]["sealed"] == hash_directory(skill.files)
    if not request.replace and not (is_identical and skill.is_in_collection):
        raise InputError(
            f"Pool {pools[0].location.name} already has a skill named {name}.",
            "Add --replace to update it, and --dry-run to see the difference first.",
        )
    if (
        skill.base_digest
        and not is_identical
        and target.skill.lifecycle.digest != skill.base_digest
    ):
        raise GuardError(
            f"Skill {name} has changed since {skill.source_path} was installed, and "
            "replacing it would undo that change.",
            "Repeat your edit with `evox skill patch`, then delete the directory and sync.",
        )
    require_sealed(target.skill)
    catalog.require_approved(target.source, name)
    return target


def _commit_additions(
    catalog: SkillCatalog,
    additions: Sequence[_Addition],
    request: AddRequest,
    enabled_names: Collection[str],
    skipped_skills: list[SkippedSkill],
) -> list[SkillChangeResult]:
    """Commit `additions` to `request.location`. Append the failed ones to `skipped_skills`."""
    outcomes = []
    with open_skill_change(catalog, request.location) as (change, pool):
        for addition in additions:
            skill = pool.read_skill(addition.imported.name)
            transaction = SkillTransaction(change, skill, request.location)
            try:
                with revert_on_error(change):
                    outcome = _stage_addition(transaction, addition, request, enabled_names)
            except EvoxError as error:
                skipped_skills.append(SkippedSkill(addition.imported.source_path, error))
            else:
                outcomes.append((transaction, outcome))
        _set_title(change, [outcome for _, outcome in outcomes])
        if request.dry_run:
            change.files.clear()
            change.entries.clear()
    return [transaction.build_result(outcome) for transaction, outcome in outcomes]


def _stage_addition(
    transaction: SkillTransaction,
    addition: _Addition,
    request: AddRequest,
    enabled_names: Collection[str],
) -> ChangeOutcome:
    imported, existing = addition
    old_files = existing.skill.files if existing else {}
    is_remote = existing is not None and existing.is_remote
    if not is_remote and transaction.skill.files != old_files:
        raise GuardError(
            f"A concurrent command has changed the skill {imported.name}.", "Repeat this command."
        )
    options = request.options._replace(propose_only=True) if is_remote else request.options
    source_fields = _build_source_fields(transaction, imported)
    outcome = seal_or_propose(
        transaction, old_files, imported.files, options, enabled_names, **source_fields
    )
    outcome["files"] = sorted(imported.files)
    outcome["warnings"] = [*imported.warnings, *outcome.get("warnings", [])]
    outcome["source"] = imported.source
    outcome["revision"] = imported.revision
    if existing:
        outcome["diff"] = format_diff(old_files, imported.files)
        previous_entry = existing.skill.source_entry
        outcome["previous_revision"] = (
            previous_entry.payload.get("revision", "") if previous_entry else ""
        )
    if is_remote and "candidate" in outcome:
        outcome["next_step"] = format_share_hint(outcome["candidate"])
    if imported.is_disabled and outcome["change"] == ChangeKind.SEALED:
        title = transaction.change.title
        transaction.append_entry(Verb.DISABLE)
        transaction.change.title = title
        outcome["disabled"] = True
    return outcome


def _build_source_fields(transaction: SkillTransaction, imported: ImportedSkill) -> dict[str, str]:
    """Return the payload that records where `imported` is from, with private parts masked."""
    source = gates.mask_leaks(imported.source, transaction.trust.terms)
    fields = {"source": source, "revision": imported.revision}
    return {
        key: value
        for key, value in fields.items()
        if value and not check_payload(transaction.trust, {key: value})
    }


def _set_title(change: Change, outcomes: Sequence[ChangeOutcome]) -> None:
    changed_count = sum(outcome["change"] != ChangeKind.NONE for outcome in outcomes)
    if changed_count > 1:
        change.title = f"Add or update {changed_count} skills"
