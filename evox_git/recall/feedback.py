"""Ordering factors from a gene's feedback. They reorder matches, and never add or remove one."""

from collections.abc import Iterable, Mapping
from math import prod

from evox_git.index.pool_set import PoolSet
from evox_git.pool.fold import SignedEntry, get_sort_key
from evox_git.records.verbs import Verb

FEEDBACK_VERBS = (Verb.HIT, Verb.NEGATE, Verb.PROVE)
NOT_RELEVANT = "not-relevant"
HALF_LIFE_DAYS = 90
MIN_COMBINED_FACTOR = 0.25
BONUS = 0.05
_SECONDS_PER_DAY = 86_400
_PROOF_FACTORS = {"proven": 1 + BONUS, "stale": 1 - BONUS, "failed": 0.5}


def find_feedback_entries(pools: PoolSet, gene_id: str) -> list[SignedEntry]:
    """Return the feedback on `gene_id` and on the genes that it supersedes, oldest first.

    Negations and proof results carry over only if the fix is unchanged.
    """
    entries = pools.find_entries(*FEEDBACK_VERBS, subject=gene_id)
    fields = pools.get_gene_fields(gene_id)
    for predecessor_id in fields.get("supersedes", ()):
        is_stored = pools.find_containing_pools(predecessor_id)
        has_same_fix = is_stored and pools.get_gene_fields(predecessor_id)["fix"] == fields["fix"]
        verbs = FEEDBACK_VERBS if has_same_fix else (Verb.HIT,)
        entries += pools.find_entries(*verbs, subject=predecessor_id)
    return sorted(entries, key=get_sort_key)


class FeedbackSummary:
    """The hits, negations and proof result in `entries`, which are ordered oldest first.

    Only the latest hit or negation of each key counts, so repeating one has no effect. A negation
    as `not-relevant` is ignored, because it is about one query and not about the fix.
    """

    __slots__ = ("hits", "negations", "proof_result")

    def __init__(self, entries: Iterable[SignedEntry]) -> None:
        latest_by_signer: dict[str, SignedEntry] = {}
        self.proof_result: str | None = None
        for entry in entries:
            if entry.payload.get("cause") == NOT_RELEVANT:
                continue
            if entry.verb != Verb.PROVE:
                latest_by_signer[entry.signer] = entry
            # A proof that was skipped for lack of its tools says nothing about the gene.
            elif entry.payload.get("result") != "skipped":
                self.proof_result = entry.payload.get("result")
        self.hits = [entry for entry in latest_by_signer.values() if entry.verb == Verb.HIT]
        self.negations = [entry for entry in latest_by_signer.values() if entry.verb == Verb.NEGATE]

    @property
    def needs_review(self) -> bool:
        return len(self.negations) >= max(2, len(self.hits))

    def compute_factors(
        self, now: float, provenance: Mapping[str, object], agent: Mapping[str, str]
    ) -> dict[str, float]:
        """Return the factors other than 1 at time `now`, by name.

        `provenance` and `agent` hold the `model` and `kv` of the gene's author and of the caller.
        """
        hit_count = len(self.hits)
        negation_weight = sum(_get_negation_weight(entry, agent) for entry in self.negations)
        factors = {
            "age": 0.5 ** (self._count_idle_days(now) / HALF_LIFE_DAYS),
            "negations": (1 + hit_count) / (1 + hit_count + negation_weight),
            "hits": 1 + 2 * BONUS * hit_count / (1 + hit_count),
            "little used": 1 + BONUS / 2 / (1 + hit_count + len(self.negations)),
            "proof": _PROOF_FACTORS.get(str(self.proof_result), 1),
        }
        for name in ("model", "kv"):
            if agent.get(name) and agent[name] == provenance.get(name):
                factors[f"same {name}"] = 1 + BONUS
        return {name: factor for name, factor in factors.items() if factor != 1}

    def _count_idle_days(self, now: float) -> float:
        # A negation must not reset the age of a gene whose last hit is old.
        entries = self.hits if self.hits else self.negations
        if not entries:
            return 0
        # Imported on demand: most genes have no feedback, and the hooks' start-up time is limited.
        from datetime import datetime

        latest_time = datetime.fromisoformat(max(entry.timestamp for entry in entries)).timestamp()
        return max(0, now - latest_time) / _SECONDS_PER_DAY


def combine_factors(factors: Mapping[str, float]) -> float:
    return max(MIN_COMBINED_FACTOR, prod(factors.values()))


def _get_negation_weight(negation: SignedEntry, agent: Mapping[str, str]) -> float:
    """Return 1 if the fix is wrong for `agent`, and 0.5 if it failed in another environment."""
    cause, model = negation.payload.get("cause"), negation.payload.get("model")
    is_same_model = cause == "other-model" and bool(model) and model == agent.get("model")
    return 1 if cause in (None, "fix-wrong") or is_same_model else 0.5
