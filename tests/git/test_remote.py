"""Timeouts of remote commands, and partial clones. Every remote is a local directory."""

import sys
import time

import psutil
import pytest

from evox_git.api.recall import recall
from evox_git.git import repository as repository_module
from evox_git.git.repository import GitError, Repository
from tests.support.users import GENES, run_git

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="transports are shell commands")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def set_upload_pack(directory, command):
    """Run the shell `command` before each fetch from `origin`."""
    run_git(directory, "config", "remote.origin.uploadpack", f"{command}; git-upload-pack")


def recall_as_hook(user, name):
    with user.activate():
        results = recall(error=GENES[name]["error"], unasked=True)["results"]
    return [result["id"] for result in results]


def test_run_remote_terminates_transport_when_it_is_silent(team, tmp_path, monkeypatch):
    monkeypatch.setattr(repository_module, "REMOTE_IDLE_TIMEOUT", 2)
    pid_file = tmp_path / "pid"
    set_upload_pack(team.maintainer.cwd, f'echo $$ > "{pid_file}"; exec sleep 600')
    with pytest.raises(GitError, match="no response for 2 s"):
        Repository(team.maintainer.cwd).run_remote("ls-remote", "origin")
    wait_until(lambda: not is_running(int(pid_file.read_bytes())))


def test_run_remote_outlasts_timeout_when_transport_reports_progress(team, monkeypatch):
    monkeypatch.setattr(repository_module, "REMOTE_IDLE_TIMEOUT", 2)
    set_upload_pack(team.maintainer.cwd, "for i in $(seq 25); do echo . >&2; sleep 0.1; done")
    assert "refs/heads/main" in Repository(team.maintainer.cwd).run_remote("ls-remote", "origin")


def test_pull_succeeds_while_another_pull_is_stalled(team, create_user, tmp_path):
    member = team.subscribe(create_user("member"))
    first_gene = team.publish_gene()
    stalled, resume = tmp_path / "stalled", tmp_path / "resume"
    # The first connection answers, and the second, which fetches, waits.
    set_upload_pack(
        member.run_json("pool", "list")["pools"][0]["path"],
        f'if ! mkdir "{tmp_path}/listed" && mkdir "{stalled}"; then '
        f'until [ -e "{resume}" ]; do sleep 0.1; done; fi',
    )
    with member.start_process("pull") as stalled_pull:
        try:
            wait_until(stalled.exists)
            second_gene = team.publish_gene("locked")
            assert member.run_json("pull")["pools"][0]["changed"]
        finally:
            resume.touch()
        stalled_pull.communicate()
    assert stalled_pull.returncode == 0
    assert member.recall_ids() == [first_gene["id"]]
    assert member.recall_ids("locked") == [second_gene["id"]]


def test_pull_reports_error_when_url_is_an_option(user):
    result = user.run("pull", "--json", "--", "--upload-pack=touch marker:x")
    assert result.data["error"]["code"] == "E_IO"
    assert not list(user.cwd.rglob("marker*"))


@pytest.fixture(params=["blob:none", pytest.param("tree:0", marks=pytest.mark.slow)])
def partial_member(request, team):
    """A member who trusts a partial clone, which lacks the files of the latest fetched commit."""
    run_git(team.remote, "config", "uploadpack.allowFilter", "true")
    member = team.add_member("member")
    published = team.publish_gene()
    team.clone_pool(member, f"--filter={request.param}").run_json("pool", "trust")
    assert recall_as_hook(member, "yaml") == [published["id"]]
    team.maintainer.run_json("quarantine", published["id"], "--reason", "wrong")
    team.publish_gene("shallow")
    run_git(member.cwd, "fetch", "--quiet")
    return member


def test_hook_does_not_contact_remote_when_clone_is_partial(partial_member, tmp_path):
    partial_member.cwd, checkout = tmp_path, partial_member.cwd
    set_upload_pack(checkout, f'touch "{tmp_path}/contacted"')
    personal_gene = partial_member.deposit("locked")
    assert recall_as_hook(partial_member, "locked") == [personal_gene["id"]]
    assert recall_as_hook(partial_member, "yaml") == []
    assert not (tmp_path / "contacted").exists()


@pytest.mark.parametrize("update", ["evox pull", "git merge"])
def test_hook_resumes_when_partial_clone_receives_missing_files(partial_member, update):
    assert recall_as_hook(partial_member, "shallow") == []
    if update == "evox pull":
        partial_member.run_json("pull")
    else:
        run_git(partial_member.cwd, "merge", "--quiet", "origin/main")
    assert len(recall_as_hook(partial_member, "shallow")) == 1
    assert recall_as_hook(partial_member, "yaml") == []


def test_commands_fetch_missing_files_when_clone_is_partial(partial_member):
    assert partial_member.run_json("verify", "--base", "HEAD", "--head", "origin/main")["ok"]
    assert partial_member.recall_ids() == []
    partial_member.deposit("locked", "--pool", "personal", "--shareable")
    assert partial_member.run_json("share")["branch"]
    assert len(partial_member.run_json("share")["waiting"]) == 1


def test_recall_withholds_pool_when_partial_clone_cannot_reach_remote(partial_member, team):
    team.remote.rename(team.remote.with_name("moved.git"))
    response = partial_member.run_json("recall", "--error", GENES["yaml"]["error"])
    assert response["results"] == []
    assert "evox pull" in response["warnings"][0]
