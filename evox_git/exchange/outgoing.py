"""Decide what may leave the machine. `share` and `export` pass everything through this module.

Outgoing text must satisfy the destination's policy, and contain no private term of another pool.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from evox_git import gates
from evox_git.errors import GuardError
from evox_git.gates.findings import Gate
from evox_git.gates.leaks import policy
from evox_git.gates.leaks.rule import LeakRule
from evox_git.gates.words import lower_ascii
from evox_git.git.commits import FALLBACK_IDENTITY
from evox_git.git.repository import Repository
from evox_git.index.builder import refresh_index
from evox_git.index.pool_set import PoolSet
from evox_git.pool import locations, pins
from evox_git.pool.change import Change
from evox_git.pool.locations import PoolKind
from evox_git.pool.trust import TrustChain
from evox_git.records.base import RecordFields
from evox_git.records.gene import Gene
from evox_git.records.keys import Signer
from evox_git.records.ledger import FULL_ID_PATTERN
from evox_git.records.signed import Signed, sign_record
from evox_git.scope.repositories import hash_repository_name
from evox_git.store.known_pools import KnownPool, load_known_pools
from evox_git.store.private_terms import PoolTerms, list_private_terms, list_text_forms

_MAX_EXCERPT_LENGTH = 120
_ENVELOPE_FIELDS = ("kind", "format", "created", "signer", "signature", "supersedes")
# Ids, keys and signatures are random, so a short code name can occur in one by chance.
_RANDOM_TEXT = re.compile(
    r"\b[0-9a-f]{12,64}\b|ssh-ed25519 [\w+/=]+|^ *\"?signature\"?: .*$", re.MULTILINE
)


class _PrivateTerm(NamedTuple):
    """The span of a text, from `start` to `end`, that the pool `pool_name` lists as private."""

    start: int
    end: int
    rule: LeakRule
    pool_name: str


class CommitAuthor(NamedTuple):
    """The author as `Name <address>`. `environment` is None if it is git's own identity."""

    label: str
    environment: dict[str, str] | None


type PrivateTerms = list[PoolTerms]


def load_private_terms(pools: PoolSet) -> PrivateTerms:
    """Return the terms of the user's current and removed pools. Raise GuardError if unreadable.

    Every tier counts, because `pull` registers a team's own pool as `community` by default.
    """
    known_pools = load_known_pools(index.location for index in pools.indexes)
    readable_roots = {pool.location.root for pool in known_pools}
    pool_ids = {pool.trust.pool_id for pool in known_pools}
    for location in locations.list_registered_pools():
        if location.root not in readable_roots and pins.read_pinned_id(location) not in pool_ids:
            raise GuardError(
                f"Pool {location.name} cannot be read at {location.root}, so outgoing text cannot "
                "be checked for its private terms.",
                f"Restore it, or run `evox pool remove {location.name}`.",
            )
    for index in pools.indexes:
        if index.location.kind == PoolKind.PERSONAL:
            known_pools.append(KnownPool(index.location, refresh_index(index)))
    return list_private_terms(known_pools)


class OutgoingFilter:
    """Checks text for the pool with the chain `destination` against the others' `private_terms`.

    The destination's own gates run when a gene or an entry is added to a change. `signer` is the
    user's key.
    """

    def __init__(
        self, destination: TrustChain, private_terms: PrivateTerms, signer: Signer
    ) -> None:
        self._signer = signer
        self.destination = destination
        self._other_terms = [
            (name, terms)
            for pool_id, name, terms in private_terms
            if pool_id != destination.pool_id
        ]

    def find_refusal_reason(self, text: str) -> str | None:
        """Return why `text` cannot leave, if it contains a private term of another pool."""
        if not self._other_terms:
            return None
        forms = list_text_forms(_RANDOM_TEXT.sub(" ", text))
        term = next(self._find_terms("\n".join(forms)), None)
        return _format_cause(term) if term else None

    def check_gene(self, fields: Mapping[str, Any]) -> list[gates.GateFinding]:
        """Return a finding for each of a gene's `fields` that cannot leave."""
        findings = []
        for name, value in fields.items():
            if name in _ENVELOPE_FIELDS or not self._other_terms:
                continue
            text = "\n".join(_iterate_strings(value))
            if term := next(self._find_terms(text), None):
                line = text.count("\n", 0, term.start) + 1
                excerpt = self.mask_text(text.split("\n")[line - 1])[:_MAX_EXCERPT_LENGTH]
                findings.append(
                    gates.GateFinding(
                        Gate.REDACTION,
                        term.rule.id,
                        name,
                        line,
                        excerpt,
                        _format_cause(term),
                        term.rule.remediation,
                    )
                )
        return findings

    def copy_without_private_references(
        self, fields: Mapping[str, Any], map_id: Callable[[str], str | None]
    ) -> Signed[Gene] | None:
        """Sign a copy of the gene `fields` that can leave, or return None if it needs no copy.

        `supersedes` keeps the ids that `map_id` returns. For a public destination, repository names
        become digests. Signing is deterministic, so every call yields the same id.
        """
        copy = dict(fields)
        original_ids = fields.get("supersedes", ())
        gene_ids = set(filter(None, map(map_id, original_ids)))
        if gene_ids != set(original_ids):
            copy["supersedes"] = sorted(gene_ids)
            if not gene_ids:
                del copy["supersedes"]
        repositories = fields.get("applies_to", {}).get("repositories")
        if repositories and not self.destination.terms.is_private:
            digests = [hash_repository_name(name) for name in repositories]
            copy["applies_to"] = {**fields["applies_to"], "repositories": digests}
        if copy == fields:
            return None
        del copy["signer"], copy["signature"]
        return sign_record(Gene, copy, self._signer)

    def select_author(self, repository: Repository, base_commit: str) -> CommitAuthor:
        """Return git's identity if it may leave, and otherwise one with no personal address."""
        labels = [
            (repository.try_query("var", variable) or "").rpartition(">")[0] + ">"
            for variable in ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT")
        ]
        if all(self._accepts_author(label, repository, base_commit) for label in labels):
            return CommitAuthor(labels[0], None)
        name = self.destination.member_names.get(self._signer.key, "evox")
        if self.mask_text(name) != name:
            name = "evox"
        environment = {**FALLBACK_IDENTITY, "GIT_AUTHOR_NAME": name, "GIT_COMMITTER_NAME": name}
        return CommitAuthor(f"{name} <{environment['GIT_AUTHOR_EMAIL']}>", environment)

    def _accepts_author(self, label: str, repository: Repository, base_commit: str) -> bool:
        if "<" not in label or self.find_refusal_reason(label):
            return False
        if self.mask_text(label) == label:
            return True
        # The destination's history already shows this address.
        options = ("-1", "--format=%H", "--fixed-strings", f"--author={label}")
        return bool(repository.try_query("log", *options, base_commit, "--"))

    def mask_text(self, text: str) -> str:
        """Return `text` with everything that cannot leave replaced by placeholders."""
        parts = []
        offset = 0
        # The destination's rules run first, so that they still match a whole e-mail address.
        text = gates.mask_leaks(text, self.destination.terms)
        for term in sorted(self._find_terms(text), key=lambda term: (term.start, -term.end)):
            if term.start >= offset:
                parts += [text[offset : term.start], term.rule.placeholder]
            offset = max(offset, term.end)
        return "".join(parts) + text[offset:]

    def mask_payload(self, payload: RecordFields) -> RecordFields:
        """Mask an entry's `payload`. Refusing it instead could block a quarantine for good."""
        return {
            name: self._mask_value(value)
            if isinstance(value, str)
            else [self._mask_value(item) for item in value]
            for name, value in payload.items()
        }

    def _mask_value(self, value: str) -> str:
        return value if FULL_ID_PATTERN.fullmatch(value) else self.mask_text(value)

    def require_clean_change(self, change: Change) -> None:
        """Raise GuardError if a path, file or entry of `change` has another pool's private term."""
        if not self._other_terms:
            return
        texts = {
            path: f"{path}\n{(content or b'').decode(errors='replace')}"
            for path, content in change.files.items()
            if not path.startswith("genes/")  # see `check_gene`
        }
        for entry in change.entries:
            strings = _iterate_strings([entry["subject"], *entry.get("payload", {}).values()])
            texts[f"The {entry['verb']} entry at {entry['at']} on {entry['subject']}"] = "\n".join(
                strings
            )
        for label, text in texts.items():
            if reason := self.find_refusal_reason(text):
                raise GuardError(f"Nothing was sent. {label}: {reason}", "Remove the term.")

    def _find_terms(self, text: str) -> Iterator[_PrivateTerm]:
        # `gates.check_leaks` merges overlapping leaks, which hides a domain in an e-mail address.
        lowercase_text = lower_ascii(text)
        for pool_name, terms in self._other_terms:
            for rule, pattern in policy.select_patterns(terms, lowercase_text):
                for start, end in pattern.find_spans(lowercase_text, text):
                    if not policy.is_allowed(text[start:end], terms):
                        yield _PrivateTerm(start, end, rule, pool_name)


def _format_cause(term: _PrivateTerm) -> str:
    kind = "domain" if term.rule.id == "policy-domain" else "code name"
    return f"The text contains a {kind} that pool {term.pool_name} lists as private."


def _iterate_strings(value: object) -> Iterator[str]:
    """Yield the strings in `value` at any depth, including mapping keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from _iterate_strings(list(value.items()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _iterate_strings(item)
