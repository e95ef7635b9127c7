"""The schedule of automatic pulls."""

from unittest import mock

from evox_git.exchange import schedule


def test_auto_pull_is_opt_in_hourly_and_backs_off_after_five_failures(member, monkeypatch):
    run_detached = mock.Mock()
    monkeypatch.setattr("evox_git.background.run_detached", run_detached)
    clock = mock.Mock(return_value=1e9)
    monkeypatch.setattr(schedule.time, "time", clock)

    def start_pull_after(seconds):
        clock.return_value += seconds
        return schedule.start_pull_if_due()

    with member.activate():
        assert not start_pull_after(0)

        member.run_json("config", "--auto-pull", "on")
        assert start_pull_after(0)
        assert not start_pull_after(3000)
        assert start_pull_after(700)

        for _ in range(5):
            schedule.record_pull_outcome(is_reachable=False)
        assert not start_pull_after(3700)
        assert start_pull_after(3700)
    assert run_detached.call_args_list == [mock.call("evox_git", "pull")] * 3
