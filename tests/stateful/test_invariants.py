"""Nothing that a user has seen withdrawn returns, and no private term reaches another pool.

Set TEST_STEP_COUNT and TEST_SEED for the slow form. Each episode has its own seed and directory.
"""

import os
import shutil
from collections import Counter

import pytest

from tests.stateful.simulation import Simulation

EPISODE_STEP_COUNT = 125
QUICK_STEP_COUNT = 20
REQUIRED_ACTIONS = ("quarantine_gene", "merge_branch")


def run_episode(directory, seed, step_count):
    """Run at least `step_count` steps, and return how often each action had an effect."""
    directory.mkdir()
    simulation = Simulation(directory, seed)
    try:
        for _ in range(step_count):
            simulation.run_step()
        while not all(simulation.counts[action] for action in REQUIRED_ACTIONS):
            simulation.run_step()
    except Exception as error:
        error.add_note("\n".join([f"TEST_SEED={seed}", *simulation.trace]))
        raise
    shutil.rmtree(directory, ignore_errors=True)
    return simulation.counts


def test_invariants_hold_when_episode_is_short(tmp_path):
    counts = run_episode(tmp_path / "episode", 1, QUICK_STEP_COUNT)
    assert counts["injected"] > 0


@pytest.mark.slow
def test_invariants_hold_when_episodes_are_long(tmp_path):
    step_count = int(os.environ.get("TEST_STEP_COUNT", "1000"))
    first_seed = int(os.environ.get("TEST_SEED", "0"))
    counts = Counter()
    for seed, start in enumerate(range(0, step_count, EPISODE_STEP_COUNT), first_seed):
        episode_step_count = min(EPISODE_STEP_COUNT, step_count - start)
        counts += run_episode(tmp_path / str(seed), seed, episode_step_count)
        print(f"Seed {seed} passed {episode_step_count} steps.", flush=True)
    print(dict(counts))
    assert counts["injected"] > 0
    assert counts["installed"] > 0
