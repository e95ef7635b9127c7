"""Decide which proofs may run and where their results are recorded."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from evox_git.errors import GuardError, InputError
from evox_git.pool import locations
from evox_git.pool.fold import GeneState, SignedEntry
from evox_git.pool.locations import PoolLocation, PoolTier
from evox_git.records.gene_fields import GeneFields
from evox_git.records.verbs import Verb

MAX_TIMEOUT_SECONDS = 3_600
_UNTRUSTED_APPROVAL = "approved only by a pool that you have not trusted"


class ProvableGene(NamedTuple):
    """A gene that has a proof."""

    id: str
    fields: GeneFields
    approval_problem: str | None
    """Why the proof needs confirmation, as a phrase that completes "The gene is ..."."""


def validate_timeout(timeout_seconds: float) -> None:
    """Raise InputError unless `timeout_seconds` is a valid timeout for one proof."""
    if not 0 < timeout_seconds <= MAX_TIMEOUT_SECONDS:
        raise InputError(
            f"The timeout of {timeout_seconds:g} seconds is out of range.",
            f"Use a value above 0 and at most {MAX_TIMEOUT_SECONDS:,}.",
        )


def list_trusted_roots(pool: str | None, cwd: str | None) -> set[str]:
    """Return the roots of the pools whose approval lets a proof run without confirmation.

    The checkout around `cwd` is not trusted by default: any cloned repository can contain a pool.
    """
    candidates = [locations.get_personal_pool(), *locations.list_registered_pools()]
    if pool:
        candidates.append(locations.resolve_pool(pool, cwd))
    return {location.root for location in candidates if location.tier != PoolTier.COMMUNITY}


def find_approval_problem(
    state: str, trusted_decisions: Iterable[SignedEntry | None]
) -> str | None:
    """Return why a gene with `state` and `trusted_decisions` needs confirmation, if it does."""
    if state != GeneState.APPROVED:
        return state
    if any(decision and decision.verb == Verb.APPROVE for decision in trusted_decisions):
        return None
    return _UNTRUSTED_APPROVAL


def require_confirmation(
    genes: Iterable[ProvableGene], confirm: Callable[[ProvableGene], bool] | None
) -> None:
    """Raise GuardError unless `confirm` accepts each of `genes` that has an approval problem."""
    for gene in genes:
        if gene.approval_problem and not (confirm and confirm(gene)):
            raise GuardError(
                f"Gene {gene.id[:12]} is {gene.approval_problem}. "
                "A proof is arbitrary code, so no proof was run.",
                "Read it with `evox show`, then approve it or run `evox prove` in a terminal.",
            )


def filter_trusted_genes(genes: Sequence[ProvableGene]) -> tuple[list[ProvableGene], list[str]]:
    """Return the `genes` without an approval problem, and a warning if any were removed.

    Raise GuardError if all were removed.
    """
    trusted_genes = [gene for gene in genes if not gene.approval_problem]
    skipped_count = len(genes) - len(trusted_genes)
    if skipped_count == 0:
        return trusted_genes, []
    cause = f"{skipped_count:,} proof(s) did not run, as their genes are {_UNTRUSTED_APPROVAL}."
    next_step = "Read them, then run `evox prove --pool PATH` or `evox pool trust`."
    if not trusted_genes:
        raise GuardError(cause, next_step)
    return trusted_genes, [f"{cause} {next_step}"]


def select_result_pool(
    pool: str | None, cwd: str | None, can_contribute: Callable[[PoolLocation], bool]
) -> str | None:
    """Return `pool`, or the personal pool's name if the user cannot write to the destination.

    The destination is that of feedback: `pool`, or else the checkout around `cwd`.
    """
    location = locations.resolve_pool(pool, cwd) if pool else locations.find_enclosing_checkout(cwd)
    if location is None or (location.has_work_tree and can_contribute(location)):
        return pool
    return locations.get_personal_pool().name
