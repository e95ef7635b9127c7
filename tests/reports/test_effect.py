"""The holdout, from the hooks to the report."""

import json
from pathlib import Path

import pytest

from evox_git.hooks import holdout
from evox_git.reports.effect.estimate import estimate_effect
from tests.support.fake_hosts import NO_OUTPUT, read_journal
from tests.support.holdout_simulation import SCENARIOS, measure_coverage
from tests.support.sample_app import FAILING_COMMAND
from tests.support.users import GENES

YAML = GENES["yaml"]


def build_counts(conversations, recurred, failed_calls=None):
    """Return the counts of a group in which each conversation has at most one failed call."""
    failed_calls = recurred if failed_calls is None else failed_calls
    return {
        "conversations": conversations,
        "recurred": recurred,
        "unrecovered": 0,
        "failed_calls": failed_calls,
        "failed_calls_squared": failed_calls,
    }


def build_stratum(percent, injected, withheld):
    return {
        "percent": percent,
        "injected": build_counts(*injected),
        "withheld": build_counts(*withheld),
    }


def write_counts(path, source_digit, *strata):
    document = {"format": "evox-holdout-counts@1", "source": source_digit * 16, "strata": strata}
    Path(path).write_text(json.dumps(document), encoding="utf-8")


@pytest.fixture
def holdout_journal(user, claude, monkeypatch):
    """One conversation that recovers with the fix, and one that fails twice more without it."""
    user.deposit("yaml")
    user.run_json("config", "--holdout", "20%")
    groups = iter([holdout.Group.INJECTED, holdout.Group.WITHHELD])
    monkeypatch.setattr(holdout, "draw_group", lambda percent: next(groups))
    assert YAML["fix"] in claude.finish_command(FAILING_COMMAND, YAML["error"], 1).text
    claude.finish_command(f"pip install PyYAML && {FAILING_COMMAND}")
    claude.conversation = "two"
    outputs = [
        claude.finish_command("make", "error: before any match", 1),
        claude.finish_command(FAILING_COMMAND, YAML["error"], 1),
        claude.finish_command("pip install yaml", "error: no distribution", 1),
        claude.finish_command(FAILING_COMMAND, YAML["error"], 1),
        claude.finish_command(f"uv sync && {FAILING_COMMAND}"),
        claude.finish_command("cargo build", "error: after the recovery", 1),
        claude.stop_turn(),
    ]
    assert set(outputs) == {NO_OUTPUT}


def test_hook_assigns_no_group_when_holdout_is_off(user, claude):
    user.deposit("yaml")
    assert YAML["fix"] in claude.finish_command(FAILING_COMMAND, YAML["error"], 1).text
    assert read_journal("assignment") == []
    assert user.run_json("report")["effect"]["status"] == "off"


def test_draw_group_withholds_configured_share():
    groups = [holdout.draw_group(20) for _ in range(10_000)]
    assert groups.count("withheld") == pytest.approx(2000, abs=240)  # Six standard deviations.


@pytest.mark.parametrize("percent", ["101", "-1", "half", "2.5"])
def test_config_refuses_holdout_when_it_is_not_a_percentage(user, percent):
    result = user.run("config", f"--holdout={percent}")
    assert result.exit_code != 0
    assert percent in result.stderr


def test_report_counts_groups_and_needed_data_when_sample_is_small(user, holdout_journal):
    report = user.run_json("report")
    effect = report["effect"]
    assert effect["injected"] == build_counts(1, 0)
    assert effect["withheld"] == build_counts(1, 1, 2) | {"failed_calls_squared": 4}
    assert effect["recurrence"] is None
    assert effect["conversations_needed"] == 70
    assert report["activity"]["observed_recoveries"] == 1
    assert "about 70 more" in user.run("report").stdout


def test_report_counts_each_source_once_when_counts_are_shared(user, holdout_journal):
    user.run_json("report", "--counts", "own.json")
    assert set(json.loads(Path("own.json").read_bytes())) == {"format", "source", "strata"}
    write_counts("old.json", "a", build_stratum(20, (8, 1), (2, 2)))
    write_counts("new.json", "a", build_stratum(20, (79, 8), (19, 15)))
    arguments = ["report", "--add-counts", "new.json", "own.json", "old.json"]

    effect = user.run_json(*arguments)["effect"]

    assert effect["sources"] == 2
    assert effect["recurrence"]["difference"] == -0.7
    assert effect["recurrence"]["high"] < 0
    assert "-70 points" in user.run(*arguments).stdout
    user.run_json(*arguments, "--html", "page.html")
    assert "lower with the fix" in Path("page.html").read_text(encoding="utf-8")


def test_report_refuses_counts_when_they_are_impossible(user):
    write_counts("bad.json", "a", build_stratum(20, (1, 5), (1, 0)))
    assert "bad.json is not a counts file" in user.run("report", "--add-counts", "bad.json").stderr


def test_report_keeps_existing_file_when_it_is_not_own_counts(user):
    Path("notes.json").write_text("original", encoding="utf-8")
    assert user.run("report", "--counts", "notes.json").exit_code == 1
    assert Path("notes.json").read_text(encoding="utf-8") == "original"


def test_estimate_effect_gives_newcombe_interval_when_there_is_one_stratum():
    recurrence = estimate_effect([build_stratum(50, (70, 56), (80, 48))], 50)["recurrence"]
    assert recurrence["low"] == 0.0428
    assert recurrence["high"] == 0.3422


def test_estimate_effect_is_zero_when_only_strata_differ():
    strata = [build_stratum(10, (180, 18), (20, 2)), build_stratum(50, (100, 80), (100, 80))]
    assert estimate_effect(strata, 50)["recurrence"]["difference"] == 0


@pytest.mark.parametrize("name", ["no effect", "benefit"])
def test_intervals_cover_effect_when_simulated_briefly(name):
    assert min(measure_coverage(SCENARIOS[name], 500).values()) >= 0.93


@pytest.mark.slow
@pytest.mark.parametrize("name", SCENARIOS)
def test_intervals_cover_effect_when_simulated(name):
    assert min(measure_coverage(SCENARIOS[name], 4000).values()) >= 0.93
