"""Sharing genes, decisions, feedback and sessions with a team's pool."""

import os
import sys
from pathlib import Path

import pytest

from tests.support.teams import SOURCE
from tests.support.users import run_git

REASON_FLAGS = ("--reason", "It is wrong.")


def write_script(path, commands):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{commands}\n", "utf-8")
    path.chmod(0o755)


def get_checkout_state(directory):
    return run_git(directory, "status", "-sb"), run_git(directory, "rev-parse", "HEAD")


def test_share_sends_only_approved_shareable_genes_and_their_entries(team, member, create_user):
    gene_id = member.deposit("yaml", "--shareable")["id"]
    member.deposit("locked")
    member.deposit("shallow", "--shareable", approve=False)
    member.run_json("hit", gene_id)

    result = member.run_json("share")
    assert result["entries"] == {"approve": 1, "hit": 1}
    repeated_result = member.run_json("share")
    assert repeated_result["branch"] is None
    assert repeated_result["waiting"][0]["branch"] == result["branch"]

    team.merge_branch(result["branch"])
    colleague = team.subscribe(create_user("colleague"))
    assert colleague.get_gene_states() == {gene_id: "approved"}
    assert colleague.recall_ids() == [gene_id]
    assert member.run_json("share")["branch"] is None
    assert member.run_json("show", gene_id)["hits"] == 1


def test_share_does_not_modify_checkout(team):
    author = team.clone_pool(team.add_member("author"))
    gene = author.deposit("yaml", "--shareable")
    (author.cwd / "notes.txt").write_text("untracked", encoding="utf-8")
    initial_state = get_checkout_state(author.cwd)

    result = author.run_json("share")

    assert get_checkout_state(author.cwd) == initial_state
    team.merge_branch(result["branch"])
    assert team.maintainer.get_gene_states() == {gene["id"]: "approved"}
    run_git(author.cwd, "pull", "--quiet", "--no-rebase", "--no-edit")
    author.run_json("verify")


def test_share_sends_and_marks_private_gene_when_given_id_without_dry_run(team, member):
    gene_id = member.deposit("yaml")["id"]
    member.deposit("locked", "--shareable")

    assert member.run_json("share", gene_id, "--dry-run")["genes"][0]["id"] == gene_id
    assert run_git(team.remote, "branch", "--format=%(refname:short)") == "main"
    assert not member.run_json("show", gene_id)["shareable"]

    result = member.run_json("share", gene_id[:8])
    assert [gene["id"] for gene in result["genes"]] == [gene_id]
    assert member.run_json("show", gene_id)["shareable"]


def test_share_omits_gene_when_it_was_shared_by_id_with_another_pool(member, tmp_path):
    member.run_json("share", member.deposit()["id"])
    member.run_json("init", "other", "--source", SOURCE)
    run_git(tmp_path, "clone", "--quiet", "--bare", "other", "other.git")
    run_git(tmp_path / "other", "remote", "add", "origin", tmp_path / "other.git")
    assert member.run_json("share", "--pool", "other")["genes"] == []


def test_share_enforces_gates_and_membership_of_target_pool(team, member, create_user):
    team.maintainer.run_json("policy", "--add-code-name", "nightjar")
    team.push()
    member.deposit("yaml", "--shareable", summary="The nightjar service needs PyYAML")
    assert member.run_json("share", exit_code=1)["branch"] is None

    non_member = team.subscribe(create_user("non-member"))
    non_member.deposit("locked", "--shareable")
    assert "member add" in non_member.run("share").stderr


def test_share_lifts_quarantine_only_when_approved_after_fetching_it(team, member):
    gene_id = member.deposit("yaml", "--shareable")["id"]
    team.merge_branch(member.run_json("share")["branch"])
    team.maintainer.run_json("quarantine", gene_id, *REASON_FLAGS)
    team.push()

    # This approval is later than the quarantine, which the member has not fetched yet.
    member.run_json("approve", gene_id, "--skip-evidence")
    result = member.run_json("share")
    assert result["branch"] is None
    assert len(result["warnings"]) == 1
    assert member.recall_ids() == []

    member.run_json("approve", gene_id, "--skip-evidence")
    team.merge_branch(member.run_json("share")["branch"])
    assert team.maintainer.recall_ids() == [gene_id]


def test_pool_approval_lifts_personal_quarantine_when_it_was_shared(team, member):
    gene_id = team.publish_gene()["id"]
    member.run_json("pull")
    member.run_json("quarantine", gene_id, *REASON_FLAGS)
    assert member.recall_ids() == []

    team.merge_branch(member.run_json("share")["branch"])
    team.maintainer.run_json("approve", gene_id, "--skip-evidence")
    team.push()
    member.run_json("pull")
    assert member.recall_ids() == [gene_id]


def test_share_omits_gene_when_pool_quarantined_same_text(team, member):
    team.maintainer.run_json("quarantine", team.publish_gene()["id"], *REASON_FLAGS)
    team.push()
    member.run_json("pull")

    duplicate = member.deposit("yaml", "--shareable")
    assert duplicate["state"] == "pending"
    assert member.recall_ids() == []

    member.run_json("approve", duplicate["id"], "--skip-evidence")
    assert member.run_json("share")["branch"] is None


def test_share_omits_self_approval_when_policy_is_peer(team, member):
    team.maintainer.run_json("policy", "--approve", "peer")
    team.push()
    gene = member.deposit("yaml", "--shareable")
    team.merge_branch(member.run_json("share")["branch"])
    assert team.maintainer.get_gene_states() == {gene["id"]: "pending"}


def test_share_sends_closed_sessions_once_when_requested(team, member):
    member.run_json("session", "open", "A finished task")
    member.run_json("session", "close", "Done.")
    member.run_json("session", "open", "An unfinished task")
    assert member.run_json("share")["branch"] is None

    result = member.run_json("share", "--sessions")
    assert result["entries"] == {"open": 1, "close": 1}
    assert member.run_json("share", "--sessions")["branch"] is None
    team.merge_branch(result["branch"])


def test_share_supersedes_merged_gene_when_amended_twice(team, member):
    original = member.deposit("yaml", "--shareable")
    team.merge_branch(member.run_json("share")["branch"])
    first = member.run_json("amend", original["id"], "--fix", "Run uv ad PyYAML.", "--auto-approve")
    second = member.run_json("amend", first["id"], "--fix", "Run uv add PyYAML.", "--auto-approve")

    team.merge_branch(member.run_json("share")["branch"])

    expected_states = {original["id"]: "superseded", second["id"]: "approved"}
    assert team.maintainer.get_gene_states() == expected_states


def test_amend_supersedes_gene_when_it_was_shared_from_checkout(team):
    author = team.clone_pool(team.add_member("author"))
    gene_id = author.deposit("yaml", "--shareable")["id"]
    author.run_json("share")
    amended = author.run_json("amend", gene_id, "--fix", "Run uv add PyYAML.", "--auto-approve")
    assert amended["supersedes"] == gene_id


@pytest.mark.skipif(sys.platform == "win32", reason="the fake gh is a shell script")
def test_share_opens_pull_request_with_summaries_in_code_block(member, tmp_path, monkeypatch):
    fake_gh = tmp_path / "bin" / "gh"
    write_script(fake_gh, '(echo "$@"; cat) > "$0.log"; echo https://example.com/pull/1')
    monkeypatch.setenv("PATH", f"{fake_gh.parent}{os.pathsep}{os.environ['PATH']}")
    member.deposit("yaml", "--shareable", summary="yaml import\n```\n# @everyone fails")

    result = member.run_json("share")

    arguments, *body_lines = Path(f"{fake_gh}.log").read_text("utf-8").splitlines()
    assert result["url"] == "https://example.com/pull/1"
    assert arguments.startswith(f"pr create --base main --head {result['branch']}")
    (summary_line,) = [line for line in body_lines if "everyone" in line]
    assert summary_line.startswith("    ")


@pytest.mark.skipif(sys.platform == "win32", reason="the fake gh is a shell script")
def test_share_shows_error_when_gh_fails(member, tmp_path, monkeypatch):
    write_script(tmp_path / "bin" / "gh", "echo 'Run gh auth login' >&2; exit 4")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    member.deposit("yaml", "--shareable")
    result = member.run("share")
    assert result.exit_code == 0
    assert "Run gh auth login" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="the server's hook is a shell script")
def test_share_returns_merge_request_url_when_server_prints_one(team, member):
    url = "https://git.example.com/g/p/-/merge_requests/new?merge_request%5Bsource_branch%5D=x"
    write_script(team.remote / "hooks" / "post-receive", f"echo '  {url}'")
    member.deposit("yaml", "--shareable")
    assert member.run_json("share")["url"] == url


def test_approve_pushes_gene_when_share_is_set(team, member):
    gene_id = member.deposit("yaml", approve=False)["id"]
    result = member.run_json("approve", gene_id, "--skip-evidence", "--share", "--pool", "team")
    team.merge_branch(result["share"]["branch"])
    assert team.maintainer.get_gene_states() == {gene_id: "approved"}


def test_share_sends_pending_gene_when_role_is_agent(team):
    agent = team.subscribe(team.add_member("cloud", "--role", "agent"))
    gene_id = agent.deposit("yaml", "--shareable", approve=False)["id"]
    team.merge_branch(agent.run_json("share")["branch"])
    assert team.maintainer.get_gene_states() == {gene_id: "pending"}


def test_pull_lists_arrivals_when_pool_changed(team, member):
    withdrawn_id = team.publish_gene("locked")["id"]
    member.run_json("pull")
    team.maintainer.run_json("quarantine", withdrawn_id, *REASON_FLAGS)
    new_id = team.publish_gene("yaml")["id"]

    _, *lines = member.run("pull").stdout.splitlines()

    expected_rows = [["quarantined", withdrawn_id[:12]], ["new", new_id[:12]]]
    assert [line.split()[:2] for line in lines] == expected_rows
    assert member.run_json("pull", "team")["arrived"] == []
