"""A combined view of the skills in all active pools."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from evox_git.errors import GuardError, InputError, NotFoundError
from evox_git.index.pool_set import PoolSet
from evox_git.pool import locations
from evox_git.pool.locations import PERSONAL, PoolKind, PoolLocation, PoolTier
from evox_git.records.verbs import Verb
from evox_git.skills.catalog.bundled import BUNDLED_NAMES
from evox_git.skills.catalog.pool_skills import PoolSkills
from evox_git.skills.catalog.summaries import CandidateSummary, SkillStatus
from evox_git.skills.catalog.withdrawals import SkillWithdrawals, format_withdrawal

if TYPE_CHECKING:
    from evox_git.pool.skills.validation import Skill

# An id prefix has at least four digits, so that a mistyped skill name is not parsed as one.
_CANDIDATE_REFERENCE = r"^([0-9a-f]{4,64})$|[-/\\]([0-9a-f]{12})(?:\.yaml|\.md|[/\\])?$"


class SkillWarning(NamedTuple):
    """A warning, with the name of the skill that it concerns."""

    skill_name: str
    message: str


class PoolCandidate(NamedTuple):
    """The summary of a candidate, and the pool that contains it."""

    pool: PoolSkills
    summary: CandidateSummary


class SkillCatalog:
    """The skills of the pools at `pool_locations`, which are in order of precedence.

    The governing pool of a skill is the first one that contains its name.
    """

    def __init__(
        self, pool_set: PoolSet, pool_locations: list[PoolLocation], frontmatter_only: bool
    ) -> None:
        self.pool_set = pool_set
        self.written_locations: list[PoolLocation] = []
        self._locations = pool_locations
        self._frontmatter_only = frontmatter_only
        self._open_pools: dict[tuple[str, str], PoolSkills] = {}

    @property
    def pools(self) -> list[PoolSkills]:
        """The skills of each pool, in order of precedence."""
        return [self.get_pool(location) for location in self._locations]

    def get_pool(self, location: PoolLocation) -> PoolSkills:
        """Return the skills of the pool at `location`."""
        key = (location.kind, location.root)
        if key not in self._open_pools:
            index = self.pool_set.get_index(location)
            self._open_pools[key] = PoolSkills(index, self._frontmatter_only)
        return self._open_pools[key]

    def close_pools(self) -> None:
        """Close every pool's snapshot, so that the next access reads the pool again."""
        while self._open_pools:
            _, pool = self._open_pools.popitem()
            pool.close()
        with suppress(AttributeError):  # The cached property has not been computed.
            del self._personal_pool
        with suppress(AttributeError):
            del self.withdrawals

    def record_write(self, location: PoolLocation) -> None:
        """Record a write to `location`, and include that pool if the write created it."""
        self.written_locations.append(location)
        if all(location.root != other.root for other in self._locations):
            self._locations = sorted([*self._locations, location], key=_get_precedence)

    @cached_property
    def _personal_pool(self) -> PoolSkills | None:
        location = locations.get_personal_pool()
        return self.get_pool(location) if location.exists() else None

    @cached_property
    def withdrawals(self) -> SkillWithdrawals:
        """The withdrawals that this machine has seen, including those in the pools now."""
        withdrawals = SkillWithdrawals(self.pool_set.withdrawal_log)
        for pool in self.pools:
            # A work tree can contain anyone's unreviewed branch.
            if pool.location.kind != PoolKind.CHECKOUT:
                withdrawals.record_pool(pool)
        return withdrawals

    def record_withdrawals(self) -> None:
        """Store the withdrawals of the trusted pools, and of the checkouts that were written."""
        withdrawals = self.withdrawals
        for location in self.written_locations:
            if location.kind == PoolKind.CHECKOUT:
                withdrawals.record_pool(self.get_pool(location))

    def read_effective_skill(self, pool: PoolSkills, name: str) -> Skill:
        """Read the skill `name` from `pool`, without the lessons that are withdrawn elsewhere."""
        skill = pool.read_skill(name)
        skill.withheld_ids = self.withdrawals.find_lesson_withdrawals(pool, name).keys()
        return skill

    def require_not_withdrawn(self, pool: PoolSkills, name: str) -> None:
        """Raise GuardError if the skill `name` in `pool` has the status WITHDRAWN."""
        if self.get_status(pool, name) == SkillStatus.WITHDRAWN:
            raise GuardError(*self._describe_withdrawal(pool, name))

    def _describe_withdrawal(self, pool: PoolSkills, name: str) -> tuple[str, str]:
        cause = format_withdrawal(self.withdrawals.find_version_withdrawals(pool, name)[0])
        return (
            f"Skill {name} in pool {pool.location.name} is withheld, because {cause}.",
            f"To use it anyway, a person can run `evox skill enable {name}`.",
        )

    def is_disabled_by_user(self, name: str) -> bool:
        """Return whether the personal pool disables `name`, which applies to every pool."""
        personal_pool = self._personal_pool
        if personal_pool is None or name not in personal_pool.summaries:
            return False
        return personal_pool.summaries[name]["switched_off"]

    def get_status(self, pool: PoolSkills, name: str) -> SkillStatus:
        """Return the status of the skill `name` in `pool`, restricted by the user's decisions."""
        status = pool.summaries[name]["state"]
        if status != SkillStatus.ENABLED:
            return SkillStatus(status)
        if self.is_disabled_by_user(name):
            return SkillStatus.DISABLED
        if self.withdrawals.find_version_withdrawals(pool, name):
            return SkillStatus.WITHDRAWN
        if self.is_unapproved(pool, name):
            return SkillStatus.UNAPPROVED
        return SkillStatus.ENABLED

    def is_unapproved(self, pool: PoolSkills, name: str) -> bool:
        """Return whether `pool` is a community pool whose version of `name` lacks an approval."""
        if not pool.is_community:
            return False
        personal_pool = self._personal_pool
        entries = personal_pool.list_entries(name) if personal_pool else []
        approved_digests = [
            entry.payload.get("digest") for entry in entries if entry.verb == Verb.ADOPT
        ]
        return pool.summaries[name]["installed"] not in approved_digests

    def require_approved(self, location: PoolLocation, name: str) -> None:
        """Raise GuardError if the skill `name` at `location` lacks a required approval."""
        if self.is_unapproved(self.get_pool(location), name):
            raise GuardError(
                f"Skill {name} from community pool {location.name} is unapproved.",
                f"Read it with `evox skill show {name}`, then run `evox skill approve {name}`.",
            )

    def group_pools_by_skill(self) -> dict[str, list[PoolSkills]]:
        """Map each skill name, in sorted order, to the pools that contain it."""
        pools_by_name: dict[str, list[PoolSkills]] = {}
        for pool in self.pools:
            for name, summary in pool.summaries.items():
                if summary["state"] != SkillStatus.ABSENT:
                    pools_by_name.setdefault(name, []).append(pool)
        return dict(sorted(pools_by_name.items()))

    def map_governing_pools(self) -> dict[str, PoolSkills]:
        """Map each skill name, in sorted order, to its governing pool."""
        return {name: pools[0] for name, pools in self.group_pools_by_skill().items()}

    def has_skill(self, name: str) -> bool:
        return name in self.group_pools_by_skill()

    def is_bundled(self, name: str) -> bool:
        """Return whether `name` is a skill that ships with evox, and no pool overrides it."""
        return name in BUNDLED_NAMES and not self.has_skill(name)

    def get_governing_pool(self, name: str) -> PoolSkills:
        """Return the governing pool of the skill `name`, or raise NotFoundError."""
        governing_pools = self.map_governing_pools()
        if name in governing_pools:
            return governing_pools[name]

        from difflib import get_close_matches  # Too slow to import for every listing.

        next_step = "Run `evox skill list` to list the skills."
        if similar_names := get_close_matches(name[:70].lower(), governing_pools, 1):
            next_step = f"Did you mean `{similar_names[0]}`? {next_step}"
        raise NotFoundError(f"Skill `{name[:70]}` does not exist.", next_step)

    def get_enabled_names(self) -> set[str]:
        return {
            name
            for name, pool in self.map_governing_pools().items()
            if self.get_status(pool, name) == SkillStatus.ENABLED
        }

    def list_candidates(self) -> list[PoolCandidate]:
        """Return the candidates of all pools, in order of pool precedence."""
        return [
            PoolCandidate(pool, candidate)
            for pool in self.pools
            for summary in pool.summaries.values()
            for candidate in summary["candidates"]
        ]

    def resolve_candidate(self, reference: str, skill_name: str | None = None) -> PoolCandidate:
        """Return the candidate that `reference`, an id prefix or a path, identifies.

        With `skill_name`, consider only the candidates of that skill.
        """
        id_prefix = parse_candidate_reference(reference)
        candidates = self.list_candidates() if id_prefix else []
        matches = [
            candidate
            for candidate in candidates
            if candidate.summary["id"].startswith(id_prefix)
            and skill_name in (None, candidate.summary["skill"])
        ]
        if not matches:
            subject = f"candidate of skill {skill_name}" if skill_name else "candidate"
            raise NotFoundError(
                f"No {subject} has an id that starts with `{reference[:70]}`.",
                "Run `evox skill candidates --all` to list the ids.",
            )
        if len({match.summary["id"] for match in matches}) > 1:
            raise InputError(
                f"Id prefix {id_prefix} matches more than one candidate.", "Use a longer prefix."
            )
        return matches[0]

    def list_warnings(self) -> list[SkillWarning]:
        """Return a warning for each invalid or withheld skill, and each that shadows another."""
        warnings = [
            SkillWarning(name, f"In pool {pool.location.name}, {summary['problem']}")
            for pool in self.pools
            for name, summary in pool.summaries.items()
            if summary["problem"]
        ]
        for name, pools in self.group_pools_by_skill().items():
            governing_pool = pools[0]
            warnings += self._list_withdrawal_warnings(governing_pool, name)
            for pool in pools[1:]:
                if pool.summaries[name]["installed"] != governing_pool.summaries[name]["installed"]:
                    message = (
                        f"Skill {name} in pool {governing_pool.location.name} shadows a different "
                        f"version in pool {pool.location.name}."
                    )
                    warnings.append(SkillWarning(name, message))
        return warnings

    def _list_withdrawal_warnings(self, pool: PoolSkills, name: str) -> list[SkillWarning]:
        if self.get_status(pool, name) == SkillStatus.WITHDRAWN:
            return [SkillWarning(name, " ".join(self._describe_withdrawal(pool, name)))]
        return [
            SkillWarning(
                name,
                f"Lesson {lesson_id[:12]} of skill {name} is withheld, because "
                f"{format_withdrawal(withdrawal)}.",
            )
            for lesson_id, withdrawal in self.withdrawals.find_lesson_withdrawals(
                pool, name
            ).items()
        ]


@contextmanager
def open_catalog(
    pool: str | None = None, cwd: str | None = None, trusted_only: bool = False
) -> Iterator[SkillCatalog]:
    """Open the catalog of `pool`, or by default of all pools that are active in `cwd`.

    Installation uses `trusted_only`. It excludes work trees, which may have any branch checked
    out, and runs the gates on all of a skill's text before reporting the skill as enabled.
    """
    if pool:
        pool_locations = [locations.resolve_pool(pool, cwd)]
    else:
        pool_locations = _list_active_locations(cwd, trusted_only)
    with PoolSet(pool_locations) as pool_set:
        existing_locations = [location for location in pool_locations if location.exists()]
        catalog = SkillCatalog(pool_set, existing_locations, frontmatter_only=not trusted_only)
        try:
            yield catalog
            if catalog.written_locations:
                # Refill the summary cache while the verifier is loaded, so the next read is fast.
                catalog.group_pools_by_skill()
                catalog.record_withdrawals()
        finally:
            catalog.close_pools()


@contextmanager
def open_catalog_for_skill(name: str, pool: str | None, cwd: str | None) -> Iterator[SkillCatalog]:
    """Open the catalog for a change to the skill `name` that is written to `pool`.

    The personal pool accepts candidates for the skills of any pool, so if `pool` is the personal
    pool and does not contain `name`, open all active pools.
    """
    with open_catalog(pool, cwd) as catalog:
        if pool != PERSONAL or catalog.has_skill(name):
            yield catalog
            return
    with open_catalog(None, cwd) as catalog:
        yield catalog


def parse_candidate_reference(reference: str) -> str:
    """Return the id prefix in `reference`, which is a prefix or a candidate's path, or ""."""
    match = re.search(_CANDIDATE_REFERENCE, reference.strip().lower())
    if match is None:
        return ""
    return match[1] or match[2]


def _list_active_locations(cwd: str | None, trusted_only: bool) -> list[PoolLocation]:
    active_locations = locations.list_active_pools(cwd, trusted_only=True)
    checkout = None if trusted_only else locations.find_enclosing_checkout(cwd)
    if checkout:
        others = [location for location in active_locations if location.root != checkout.root]
        active_locations = [checkout, *others]
    return sorted(active_locations, key=_get_precedence)


def _get_precedence(location: PoolLocation) -> int:
    """Order team pools first, then the personal pool, then community pools.

    A shared skill thus supersedes its personal copy, and a community skill shadows no other.
    """
    if location.tier == PoolTier.COMMUNITY:
        return 2
    return 1 if location.kind == PoolKind.PERSONAL else 0
