from datetime import UTC, datetime, timedelta

import pytest

from evox_git.pool.fold import SignedEntry
from evox_git.recall.feedback import FeedbackSummary, combine_factors

NOW = datetime(2026, 6, 1, tzinfo=UTC)


def create_entry(verb, signer="a", age_days=0, **payload):
    timestamp = (NOW - timedelta(days=age_days)).strftime("%Y-%m-%dT%H:%M:%S.000Z")
    return SignedEntry("id", "record", signer, verb, "gene", timestamp, payload)


def compute_factor(*entries, provenance=(), **agent):
    """Return the combined factor of a gene with the feedback `entries`, for `agent`."""
    factors = FeedbackSummary(entries).compute_factors(NOW.timestamp(), dict(provenance), agent)
    return combine_factors(factors)


HIT = create_entry("hit")
NEGATION = create_entry("negate")
OTHER_NEGATION = create_entry("negate", signer="b")


def test_factor_halves_after_ninety_days():
    old_hit = create_entry("hit", age_days=90)
    assert compute_factor(old_hit) == pytest.approx(compute_factor(HIT) / 2)


def test_factor_has_lower_bound():
    assert compute_factor(create_entry("hit", age_days=900)) == 0.25


def test_factor_has_small_bonus_when_gene_has_no_feedback():
    assert 1 < compute_factor() < compute_factor(HIT) < 1.1


def test_negation_does_not_reset_age():
    old_hit = create_entry("hit", age_days=60)
    assert compute_factor(old_hit, OTHER_NEGATION) < compute_factor(old_hit)


def test_each_negation_lowers_factor():
    assert compute_factor(NEGATION, OTHER_NEGATION) < compute_factor(NEGATION) < compute_factor()


@pytest.mark.parametrize("entry", [HIT, NEGATION], ids=["hit", "negate"])
def test_factor_counts_only_latest_entry_of_each_key(entry):
    repeated_entries = [entry] * 50
    assert compute_factor(*repeated_entries) == compute_factor(entry)
    assert compute_factor(NEGATION, HIT, entry) == compute_factor(entry)


def test_model_specific_negation_has_full_weight_only_for_that_model():
    negation = create_entry("negate", cause="other-model", model="small")
    assert compute_factor(negation, model="small") == compute_factor(NEGATION)
    assert compute_factor(negation) > compute_factor(NEGATION)


@pytest.mark.parametrize("name", ["model", "kv"])
def test_factor_rises_only_when_agent_matches_provenance(name):
    provenance = {name: "x"}
    baseline = compute_factor(provenance=provenance)
    assert compute_factor(provenance=provenance, **{name: "x"}) > baseline
    assert compute_factor(provenance=provenance, **{name: "y"}) == compute_factor()


def test_skipped_proof_keeps_previous_result():
    proven = create_entry("prove", result="proven")
    assert compute_factor(proven, create_entry("prove", result="skipped")) > compute_factor()
    assert compute_factor(proven, create_entry("prove", result="failed")) < compute_factor()


def test_needs_review_requires_two_negating_keys_and_no_more_hits():
    negations = [NEGATION, OTHER_NEGATION]
    hits = [create_entry("hit", signer) for signer in "cde"]
    assert FeedbackSummary(negations).needs_review
    assert not FeedbackSummary([NEGATION] * 9).needs_review
    assert not FeedbackSummary(negations + hits).needs_review
