"""Options that all edits share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from evox_git.pool.findings import Finding
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.records.skill import CandidateOrigin

# Returns whether a person confirms that the findings, all of unsure rules, are harmless.
type ConfirmFindings = Callable[[Sequence[Finding]], bool]


class EditOptions(NamedTuple):
    """Who makes a change and why. `propose_only` stages it even if it could be applied."""

    origin: CandidateOrigin = "person"
    propose_only: bool = False
    reason: str = ""
    confirm: ConfirmFindings | None = None

    def can_apply_to(self, location: PoolLocation) -> bool:
        """Return whether the change may take effect at `location` without a promotion."""
        if self.propose_only:
            return False
        if self.origin == "agent":
            return location.kind == PoolKind.PERSONAL
        return self.origin == "person"


DEFAULT_EDIT_OPTIONS = EditOptions()
