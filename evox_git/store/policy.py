"""Change the policy of a pool."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evox_git.errors import InputError
from evox_git.pool.change import Change
from evox_git.pool.locations import PoolLocation
from evox_git.records.base import validate_fields
from evox_git.records.trust import Policy
from evox_git.store.links import LinkResult, add_link


class PolicyUpdate(NamedTuple):
    """Requested changes. The keys of the term mappings are `domains`, `code_names`, `allowed`."""

    contribute: str | None
    approve: str | None
    visibility: str | None
    added_terms: Mapping[str, Sequence[str]]
    removed_terms: Mapping[str, Sequence[str]]
    skill_settings: Mapping[str, str]

    @property
    def is_empty(self) -> bool:
        has_terms = any(self.added_terms.values()) or any(self.removed_terms.values())
        has_choice = self.contribute or self.approve or self.visibility
        return not (has_choice or self.skill_settings or has_terms)


def update_policy(change: Change, location: PoolLocation, update: PolicyUpdate) -> LinkResult:
    """Add a link that applies `update`, unless the policy would stay the same."""
    policy = _apply_update(change.trust.policy, update)
    if change.trust.is_personal and policy.visibility != "private":
        raise InputError(
            "The personal pool is always private.", "Pass a team pool to the --pool option."
        )
    if policy == change.trust.policy:
        return {}
    change.title = "Change the policy"
    return add_link(change, location, {"policy": policy.to_link_fields()})


def _apply_update(policy: Policy, update: PolicyUpdate) -> Policy:
    fields = policy.model_dump()
    if update.contribute:
        fields["contribute"] = update.contribute
    if update.approve:
        fields["approve"] = update.approve
    if update.visibility:
        fields["visibility"] = update.visibility
    for name in update.added_terms.keys() | update.removed_terms.keys():
        terms = set(fields[name])
        added_terms = {term.strip() for term in update.added_terms.get(name, ())}
        removed_terms = set(update.removed_terms.get(name, ()))
        if missing_terms := removed_terms - terms:
            raise InputError(
                f"`{min(missing_terms)}` is not in the policy's `{name}`.",
                "Show the current terms with `evox policy`.",
            )
        fields[name] = sorted((terms | added_terms) - removed_terms)
    for name, value in update.skill_settings.items():
        is_list = isinstance(fields["skills"].get(name), list)
        fields["skills"][name] = value.replace(",", " ").split() if is_list else value
    return validate_fields(Policy, fields)
