"""Failure tracking for the commands that a person runs."""

import time

from evox_git.hooks.command_runs import has_open_failure, track_command_run
from tests.support.fake_hosts import read_journal
from tests.support.sample_app import ERROR, FAILING_COMMAND


def test_track_command_run_returns_runnable_deposit_when_changed_command_succeeds(user):
    assert track_command_run("npm ci", "npm error code ERESOLVE", 1, "/project") is None
    arguments = track_command_run("npm ci --legacy-peer-deps", "", 0, "/project")
    (gene,) = user.run_json(*arguments)["deposited"]
    assert "Run `npm ci --legacy-peer-deps`." in user.run("show", gene["id"]).stdout
    assert [event["kind"] for event in read_journal("error", "fix")] == ["error", "fix"]
    assert not has_open_failure("/project")


def test_track_command_run_returns_placeholder_when_fix_was_not_observed():
    track_command_run(FAILING_COMMAND, ERROR, 1, "/project")
    assert track_command_run(FAILING_COMMAND, "", 0, "/other") is None
    assert track_command_run(FAILING_COMMAND, "", 0, "/project")[-1].startswith("TODO")


def test_track_command_run_returns_none_when_fix_is_known():
    track_command_run(FAILING_COMMAND, ERROR, 1, "/project", has_known_fix=True)
    assert track_command_run(FAILING_COMMAND, "", 0, "/project") is None


def test_track_command_run_returns_none_when_outage_ended():
    track_command_run("git fetch", "The requested URL returned error: 502", 128, "/project")
    assert track_command_run("git fetch", "", 0, "/project") is None


def test_track_command_run_returns_none_when_failure_expired(monkeypatch):
    track_command_run(FAILING_COMMAND, ERROR, 1, "/project")
    next_day = time.time() + 86_400
    monkeypatch.setattr(time, "time", lambda: next_day)
    assert track_command_run(FAILING_COMMAND, "", 0, "/project") is None
