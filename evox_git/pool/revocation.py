"""Find the records that a link must list in `standing` when it revokes a permission.

Records are validated against the head of the trust chain, never by their own timestamps. A record
that was valid before such a link, and would be invalid after it, remains valid only if the link
lists it.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from evox_git.pool.trust import TrustChain
from evox_git.pool.validation import ValidationResult
from evox_git.records.verbs import SKILL_VERBS, VERBS, Permission, Verb

_NON_MEMBER_KEY = "non-member"


class PermissionClaim(NamedTuple):
    """A permission that the record `id` requires of its `signer`.

    `author` is the key that signed the approved content. `timestamp` is the record's own, and is
    not verified.
    """

    id: str
    signer: str
    permission: Permission
    author: str = ""
    timestamp: str = ""
    is_skill_entry: bool = False


def list_claims(
    trust: TrustChain, results: Iterable[ValidationResult]
) -> Iterator[PermissionClaim]:
    """Yield the claims of the rulings in `trust`, and of the records in `results`."""
    results = list(results)
    author_keys = {result.id: result.signer for result in results}
    for ruling in trust.rulings:
        yield PermissionClaim(
            ruling.id, ruling.record.signer, Permission.MAINTAINER, timestamp=ruling.record.at
        )
    for result in results:
        if result.gene:
            created = result.gene.get("created", "")
            yield PermissionClaim(
                result.id, result.signer, Permission.CONTRIBUTE, timestamp=created
            )
        for entry in result.entries:
            if entry.verb == Verb.APPROVE:
                author = author_keys.get(entry.subject, "")
            elif trust.policy.approve == "peer":
                author = ""  # the author of a skill was checked when the entry was merged
            else:
                author = result.signer  # the author of a skill is unknown, and may be the signer
            yield PermissionClaim(
                result.id,
                result.signer,
                VERBS[entry.verb],
                author,
                entry.timestamp,
                is_skill_entry=entry.verb in SKILL_VERBS,
            )


def find_revoked_ids(
    before: TrustChain, after: TrustChain, claims: Iterable[PermissionClaim]
) -> set[str]:
    """Return the ids of the records whose `claims` all hold in `before`, but not in `after`."""
    has_new_skill_policy = before.policy.skills != after.policy.skills
    invalid_ids = set()
    revoked_ids = set()
    for claim in claims:
        if not _is_granted(before, claim):
            invalid_ids.add(claim.id)
        is_affected_by_skill_policy = claim.is_skill_entry and has_new_skill_policy
        if is_affected_by_skill_policy and not after.is_grandfathered(claim.id):
            revoked_ids.add(claim.id)
        if not _is_granted(after, claim):
            revoked_ids.add(claim.id)
    return revoked_ids - invalid_ids


def find_revoked_records(
    before: TrustChain, after: TrustChain, results: Iterable[ValidationResult]
) -> set[str]:
    """Return the ids of the rulings and `results` that are valid in `before` but not in `after`."""
    return find_revoked_ids(before, after, list_claims(before, results))


def revokes_permissions(before: TrustChain, after: TrustChain) -> bool:
    """Return whether any record could be valid in `before` and invalid in `after`.

    If not, the caller does not have to read the pool.
    """
    if before.policy.skills != after.policy.skills:
        return True
    claims = [
        PermissionClaim("", key, permission, author)
        for key, permission in product([*before.members, _NON_MEMBER_KEY], Permission)
        for author in ("", key)
    ]
    return any(_is_granted(before, claim) and not _is_granted(after, claim) for claim in claims)


def _is_granted(trust: TrustChain, claim: PermissionClaim) -> bool:
    return trust.check_permission(claim.signer, claim.permission, claim.id, claim.author) is None
