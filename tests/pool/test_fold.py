"""Gene states as a function of ledger entries."""

import random

import pytest

from evox_git.pool import fold
from evox_git.pool.fold import GeneState, SignedEntry
from evox_git.records.verbs import Verb

GENE_IDS = [f"{number:064x}" for number in range(6)]


def compute_states(entries, supersedes):
    """Return the state of each of GENE_IDS."""
    decisions = fold.resolve_decisions(entries)

    def is_approved(gene_id):
        state = fold.compute_gene_state(decisions.get(gene_id), superseded=False)
        return state == GeneState.APPROVED

    successors = fold.map_successors(supersedes, is_approved)
    return {
        gene_id: fold.compute_gene_state(decisions.get(gene_id), superseded=gene_id in successors)
        for gene_id in GENE_IDS
    }


def build_entry(verb, gene_id, second=0, entry_id="0"):
    return SignedEntry(entry_id, "", "", verb, gene_id, f"2027-01-01T00:00:{second:02}.000Z", {})


@pytest.mark.parametrize("seed", range(25))
def test_fold_ignores_order_and_duplicates_of_entries(seed):
    rng = random.Random(seed)
    verbs = [Verb.APPROVE, Verb.QUARANTINE, Verb.HIT, Verb.NEGATE]
    entries = [
        build_entry(
            rng.choice(verbs), rng.choice(GENE_IDS), rng.randrange(3), rng.randbytes(8).hex()
        )
        for _ in range(30)
    ]
    supersedes = {GENE_IDS[index]: [rng.choice(GENE_IDS[:index])] for index in (1, 3, 5)}
    expected = compute_states(entries, supersedes)
    for _ in range(20):
        shuffled_entries = entries + rng.sample(entries, 5)
        rng.shuffle(shuffled_entries)
        assert compute_states(shuffled_entries, supersedes) == expected


def test_fold_selects_latest_timestamp_then_greatest_id():
    entries = [
        build_entry(Verb.APPROVE, GENE_IDS[0], second=2, entry_id="a"),
        build_entry(Verb.QUARANTINE, GENE_IDS[0], second=1, entry_id="b"),
        build_entry(Verb.APPROVE, GENE_IDS[1], second=1, entry_id="a"),
        build_entry(Verb.QUARANTINE, GENE_IDS[1], second=1, entry_id="b"),
    ]
    states = compute_states(entries, {})
    assert states[GENE_IDS[0]] == GeneState.APPROVED
    assert states[GENE_IDS[1]] == GeneState.QUARANTINED
    assert states[GENE_IDS[2]] == GeneState.PENDING


def test_fold_supersedes_transitively_only_when_successor_is_approved():
    oldest_id, middle_id, newest_id = GENE_IDS[:3]
    supersedes = {middle_id: [oldest_id], newest_id: [middle_id]}
    entries = [build_entry(Verb.APPROVE, oldest_id)]
    assert compute_states(entries, supersedes)[oldest_id] == GeneState.APPROVED
    entries.append(build_entry(Verb.APPROVE, newest_id))
    assert compute_states(entries, supersedes)[oldest_id] == GeneState.SUPERSEDED
