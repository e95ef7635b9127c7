"""Permissions, and changes to a pool's members and policy."""

import pytest

from evox_git.records import clock
from tests.support.users import run_git

REASON_FLAG = "--reason=The fix is incorrect."


def remove_compromised_contributor(maintainer, date_or_commit):
    arguments = ("member", "remove", "contributor", "--compromised-since", date_or_commit)
    return maintainer.run_json(*arguments)


def test_write_commits_nothing_when_user_is_not_a_member(user, pool, create_user):
    gene = user.deposit("yaml", "--shareable")
    non_member = create_user("non-member")
    non_member.cwd = pool
    head = run_git(pool, "rev-parse", "HEAD")
    for arguments in (
        ["deposit", "--shareable", "--summary", "Slow", "--fix", "Run npm ci."],
        ["quarantine", gene["id"], REASON_FLAG],
        ["member", "add", "non-member", non_member.key],
        ["policy", "--contribute", "anyone"],
        ["purge", gene["id"]],
    ):
        assert non_member.run_json(*arguments, exit_code=1)["error"]["code"] == "E_TRUST"
    assert run_git(pool, "rev-parse", "HEAD") == head
    assert run_git(pool, "status", "--porcelain") == ""


def test_deposit_by_non_member_is_pending_when_anyone_may_contribute(user, pool, create_user):
    user.run_json("policy", "--contribute", "anyone")
    non_member = create_user("non-member")
    non_member.cwd = pool
    assert non_member.deposit("locked", "--shareable")["state"] == "pending"


def test_approve_rejects_second_key_of_author_when_policy_is_peer(user, contributor, create_user):
    second_device = create_user("second-device")
    second_device.cwd = user.cwd
    user.run_json("member", "add", "Contributor", second_device.key)
    earlier_gene = contributor.deposit("locked", "--shareable")
    assert user.run_json("policy", "--approve", "peer")["standing"] == 1

    gene = contributor.deposit("yaml", "--shareable")
    assert "own work" in second_device.run("approve", gene["id"]).stderr
    assert user.get_gene_states() == {earlier_gene["id"]: "approved", gene["id"]: "pending"}
    assert user.run_json("approve", gene["id"])["state"] == "approved"
    user.run_json("verify")


def test_remove_member_keeps_existing_records_valid(user, contributor):
    gene = contributor.deposit("yaml", "--shareable")
    assert user.run_json("member", "remove", "contributor")["standing"] == 2
    assert user.recall_ids() == [gene["id"]]
    assert "removed" in contributor.run("hit", gene["id"]).stderr
    assert [member["name"] for member in user.run_json("member", "list")["members"]] == ["user"]
    user.run_json("verify")


@pytest.mark.parametrize("cutoff_type", ["date", "commit"])
def test_remove_member_invalidates_later_records_except_quarantines_when_key_is_compromised(
    user, contributor, pool, cutoff_type
):
    earlier_gene = contributor.deposit("yaml", "--shareable")
    quarantined_gene = user.deposit("shallow", "--shareable")
    cutoffs = {"date": clock.get_current_timestamp(), "commit": run_git(pool, "rev-parse", "HEAD")}
    contributor.deposit("locked", "--shareable")
    contributor.run_json("quarantine", quarantined_gene["id"], REASON_FLAG)

    result = remove_compromised_contributor(user, cutoffs[cutoff_type])

    assert len(result["void"]) == 3
    assert user.get_gene_states() == {
        earlier_gene["id"]: "approved",
        quarantined_gene["id"]: "quarantined",
    }
    assert {finding["level"] for finding in user.run_json("verify")["findings"]} == {"warning"}
    assert "compromised" in user.run("member", "add", "contributor", contributor.key).stderr


def test_remove_member_invalidates_backdated_record_when_key_is_compromised(
    user, contributor, monkeypatch
):
    cutoff = clock.get_current_timestamp()
    with monkeypatch.context() as patch:
        patch.setattr(clock, "get_current_timestamp", lambda: "2020-01-01T00:00:00.000Z")
        patch.setenv("GIT_COMMITTER_DATE", "2099-01-01T00:00:00Z")
        contributor.deposit("locked", "--shareable")
    remove_compromised_contributor(user, cutoff)
    assert user.get_gene_states() == {}


def test_remove_member_fails_when_date_is_ambiguous(user, contributor):
    result = user.run("member", "remove", "contributor", "--compromised-since", "01/02/2027")
    assert result.exit_code == 1
    assert "2027-01-31" in result.stderr


def test_member_change_fails_when_no_maintainer_would_remain(user, pool):
    removal = user.run("member", "remove", "user")
    assert "no maintainer" in removal.stderr
    demotion = user.run("member", "add", "user", user.key, "--role=contributor")
    assert "no maintainer" in demotion.stderr


def test_add_member_resolves_concurrent_links_when_repeated(team, create_user):
    second_maintainer = team.clone_pool(team.add_member("second", "--role", "maintainer"))
    arguments = ("member", "add", "new-member", create_user("new-member").key)
    second_maintainer.run_json(*arguments)
    team.add_member("concurrent-member")
    run_git(second_maintainer.cwd, "fetch", "--quiet")

    assert second_maintainer.run_json(*arguments)["warnings"]

    run_git(second_maintainer.cwd, "merge", "--no-edit", "origin/main")
    second_maintainer.run_json("verify", "--base", "origin/main")
    assert len(second_maintainer.run_json("member", "list")["members"]) == 4
