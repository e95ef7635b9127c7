"""Pulling pools: tiers, scene filters, verification and retries."""

import sys
from pathlib import Path

import pytest

from evox_git.git import remotes
from tests.support.users import run_git

REASON_FLAGS = ("--reason", "It is wrong.")


def revert_last_commit(team):
    run_git(team.maintainer.cwd, "revert", "--no-edit", "HEAD")
    run_git(team.maintainer.cwd, "push", "--quiet")


def rewrite_history(team):
    run_git(team.maintainer.cwd, "push", "--quiet", "--force", "origin", "HEAD~:main")


def move_remote(team):
    team.remote.rename(team.remote.with_name("moved"))


def test_pull_requires_own_approval_when_tier_is_community(team, user):
    gene_id = team.publish_gene()["id"]
    assert user.run_json("pull", team.remote)["tier"] == "community"
    assert user.get_gene_states() == {gene_id: "pending"}
    assert user.recall_ids() == []

    user.run_json("approve", gene_id)
    assert user.recall_ids() == [gene_id]

    team.maintainer.run_json("quarantine", gene_id, *REASON_FLAGS)
    team.push()
    user.run_json("pull", "team")
    assert user.recall_ids() == []


def test_pulled_quarantine_applies_to_personal_gene_only_when_tier_is_official(team, user):
    gene = user.deposit()
    team.maintainer.run_json("policy", "--contribute", "anyone")
    team.maintainer.run_json("deposit", gene["path"], "--shareable")
    team.maintainer.run_json("quarantine", gene["id"], *REASON_FLAGS)
    team.push()

    team.subscribe(user, "community")
    assert user.recall_ids() == [gene["id"]]
    user.run_json("pull", "team", "--tier", "official")
    assert user.recall_ids() == []


def test_pull_filters_by_scene_and_pool_remove_deletes_clone(team, user):
    build_gene = team.publish_gene("yaml", "--scene", "Build")
    team.publish_gene("locked")
    assert user.run_json("pull", team.remote, "--tier=official", "--scene=build")["genes"] == 1
    assert user.get_gene_states() == {build_gene["id"]: "approved"}

    clone = Path(user.run_json("pool", "list")["pools"][0]["path"])
    user.run_json("pool", "remove", "team")
    assert user.get_gene_states() == {}
    assert not clone.exists()


@pytest.mark.parametrize("break_remote", [revert_last_commit, rewrite_history, move_remote])
def test_pull_keeps_last_verified_state_when_it_fails(team, user, break_remote):
    approved_id = team.publish_gene("yaml")["id"]
    quarantined_id = team.publish_gene("locked")["id"]
    team.maintainer.run_json("quarantine", quarantined_id, *REASON_FLAGS)
    team.push()
    team.subscribe(user)

    break_remote(team)

    assert user.run("pull", "team").exit_code == 1
    assert user.run("pull").exit_code == 1
    assert user.get_gene_states() == {approved_id: "approved", quarantined_id: "quarantined"}


def test_pull_keeps_tracking_branch_of_trusted_checkout_when_history_is_rewritten(team, user):
    team.maintainer.run_json("quarantine", team.publish_gene()["id"], *REASON_FLAGS)
    team.push()
    pool_name = team.clone_pool(user).run_json("pool", "trust")["name"]

    rewrite_history(team)

    assert "rewritten" in user.run("pull", pool_name).stderr
    assert run_git(user.cwd, "rev-parse", "origin/main") == run_git(user.cwd, "rev-parse", "HEAD")


def test_pull_registers_nothing_when_repository_has_no_pool(user, tmp_path):
    run_git(tmp_path, "init", "--quiet", "code")
    run_git(tmp_path / "code", "commit", "--quiet", "--allow-empty", "-m", "Initial commit")
    assert "contains no pool" in user.run("pull", tmp_path / "code").stderr
    assert [pool["name"] for pool in user.run_json("pool", "list")["pools"]] == ["personal"]


@pytest.mark.skipif(sys.platform == "win32", reason="the failing transport is a shell command")
@pytest.mark.parametrize(("failure_count", "exit_code"), [(3, 0), (4, 1)])
def test_pull_retries_three_times_when_failure_is_transient(
    member, tmp_path, monkeypatch, failure_count, exit_code
):
    monkeypatch.setattr(remotes, "RETRY_DELAYS", (0, 0, 0))
    attempt_log = tmp_path / "attempts"
    upload_pack = (
        f'echo >> "{attempt_log}"; [ $(wc -l < "{attempt_log}") -le {failure_count} ]'
        ' && echo "Connection reset" >&2 && exit 1; git-upload-pack'
    )
    clone = member.run_json("pool", "list")["pools"][0]["path"]
    run_git(clone, "config", "remote.origin.uploadpack", upload_pack)
    assert member.run("pull").exit_code == exit_code
