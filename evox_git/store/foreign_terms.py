"""Keep the private terms of the user's other pools out of a checkout, which will be pushed."""

import re
from functools import cached_property

from evox_git import gates
from evox_git.errors import GuardError
from evox_git.pool import locations
from evox_git.pool.change import Change
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.store.known_pools import load_known_pools
from evox_git.store.private_terms import has_removed_pools, list_private_terms, list_text_forms

_TERM_RULE_PREFIX = "policy-"
# Keys and signatures are random, so a short code name can occur in one by chance.
_KEY_TEXT = re.compile(r"[A-Za-z0-9+/=]{60,}|[A-Za-z0-9+/=]+(?=\s+-----END SSH)")
_LINE_WITHOUT_MEMBER_NAME = re.compile(r"(?m)^(?! *member:).+")


class ForeignTerms:
    """The terms that `change`, to the pool at `location`, must not contain. They load on demand."""

    def __init__(self, location: PoolLocation, change: Change) -> None:
        self._location = location
        self._change = change

    @cached_property
    def _terms_by_pool(self) -> list[tuple[str, gates.PolicyTerms]]:
        roots = {pool.root for pool in locations.list_registered_pools()}
        has_other_pools = bool(roots - {self._location.root}) or has_removed_pools()
        if self._location.kind != PoolKind.CHECKOUT or not has_other_pools:
            return []
        destination = self._change.trust
        return [
            (
                label,
                terms._replace(
                    is_private=True, allowed=(*terms.allowed, *destination.terms.allowed)
                ),
            )
            for pool_id, label, terms in list_private_terms(load_known_pools())
            if pool_id != destination.pool_id
        ]

    def mask_text(self, text: str) -> str:
        """Return `text` with its leaks masked, under the destination's and the others' terms."""
        text = gates.mask_leaks(text, self._change.trust.terms)
        for _, terms in self._terms_by_pool:
            text = gates.mask_leaks(text, terms)
        return text

    def require_clean_files(self) -> None:
        """Raise GuardError if a gene, a skill file or a member name has another pool's term."""
        for path, content in self._change.files.items():
            for pool_name, terms in self._terms_by_pool:
                text = _KEY_TEXT.sub("", (content or b"").decode(errors="replace"))
                if path.startswith("trust/"):  # a policy may list the same term as private
                    text = _LINE_WITHOUT_MEMBER_NAME.sub("", text)
                for form in list_text_forms(text):
                    self._check_text(path, form, pool_name, terms)

    def _check_text(self, path: str, text: str, pool_name: str, terms: gates.PolicyTerms) -> None:
        for leak in gates.check_leaks(text, terms):
            if leak.rule.startswith(_TERM_RULE_PREFIX):
                raise GuardError(
                    f"Nothing was written: line {leak.line} of {path} has a private term of pool "
                    f"{pool_name} ({leak.excerpt}).",
                    f"Remove the term, or add it to the allowed terms of {self._location.name}.",
                )
