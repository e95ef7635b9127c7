"""The timestamps of new ledger entries."""

from evox_git.records import clock


def test_get_next_timestamp_increments_latest_when_it_is_in_the_future():
    assert clock.get_next_timestamp("2999-12-31T23:59:59.999Z") == "3000-01-01T00:00:00.000Z"


def test_get_next_timestamp_returns_current_time_when_latest_is_in_the_past():
    assert clock.get_next_timestamp("2001-01-01T00:00:00.000Z") > "2026"
