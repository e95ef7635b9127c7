"""Simulated conversations with a known effect, as the journal events that hooks record."""

import math
import random
from typing import NamedTuple

from evox_git.reports.effect.counts import count_conversations
from evox_git.reports.effect.estimate import estimate_effect


class Behavior(NamedTuple):
    """An error recurs with probability `recurrence`, and then `mean_repeats` times on average."""

    recurrence: float
    mean_repeats: float

    @property
    def mean_failed_calls(self):
        return self.recurrence * self.mean_repeats


class Scenario(NamedTuple):
    injected: Behavior
    withheld: Behavior
    conversation_count: int
    percent: int


SCENARIOS = {
    "no effect": Scenario(Behavior(0.4, 2), Behavior(0.4, 2), 60, 50),
    "no effect, small holdout": Scenario(Behavior(0.3, 4), Behavior(0.3, 4), 200, 10),
    "no effect, rare recurrence": Scenario(Behavior(0.05, 2), Behavior(0.05, 2), 100, 30),
    "benefit": Scenario(Behavior(0.2, 1.5), Behavior(0.6, 3), 80, 50),
    "benefit, small holdout": Scenario(Behavior(0.2, 1.5), Behavior(0.5, 4), 200, 10),
    "harm": Scenario(Behavior(0.5, 3), Behavior(0.3, 2), 100, 25),
    "benefit, large sample": Scenario(Behavior(0.3, 2), Behavior(0.4, 3), 600, 50),
}


def generate_events(scenario, rng):
    """Yield the events of the conversations in `scenario`. Repeats are geometric."""
    for number in range(scenario.conversation_count):
        is_withheld = rng.random() * 100 < scenario.percent
        behavior = scenario.withheld if is_withheld else scenario.injected
        source = {"host": "pi", "conversation": str(number), "genes": ["gene"], "trigger": "T3"}
        group = "withheld" if is_withheld else "injected"
        yield {"kind": "assignment", "group": group, "percent": scenario.percent, **source}
        if rng.random() < behavior.recurrence:
            repeat_count = 1 + int(rng.expovariate(-math.log(1 - 1 / behavior.mean_repeats)))
            for _ in range(repeat_count):
                yield {"kind": "error", **source}
                yield {"kind": "recall", **source}
                yield {"kind": "outcome", "outcome": "recurred", **source}
        yield {"kind": "outcome", "outcome": "recovered", **source}


def measure_coverage(scenario, run_count, seed=0):
    """Return, for each measure, the share of reported intervals that contain the true effect."""
    rng = random.Random(seed)
    true_effects = {
        "recurrence": scenario.injected.recurrence - scenario.withheld.recurrence,
        "failed_calls": scenario.injected.mean_failed_calls - scenario.withheld.mean_failed_calls,
    }
    effects = [
        estimate_effect(count_conversations(generate_events(scenario, rng)), scenario.percent)
        for _ in range(run_count)
    ]
    effects = [effect for effect in effects if effect["status"] == "estimated"]
    return {
        name: sum(e[name]["low"] <= value <= e[name]["high"] for e in effects) / len(effects)
        for name, value in true_effects.items()
    }
