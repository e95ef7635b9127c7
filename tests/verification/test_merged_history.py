"""`pull` accepts any series of changes that passed the check, and refuses what never could."""

import shutil

from tests.support.users import run_git


def push_verified(user):
    user.run_json("verify", "--base", "origin/main")
    run_git(user.cwd, "push", "--quiet")


def test_pull_applies_quarantine_when_later_policy_blocks_earlier_gene(team, user):
    gene_id = team.publish_gene()["id"]
    team.subscribe(user)
    team.publish_gene("locked", fix="Run make seed in the nightjar venv.")
    team.maintainer.run_json("policy", "--add-code-name", "nightjar")
    push_verified(team.maintainer)
    team.maintainer.run_json("quarantine", gene_id, "--reason", "It is wrong.")
    team.push()

    user.run_json("pull")

    assert user.get_gene_states() == {gene_id: "quarantined"}


def test_pull_omits_gene_when_it_merges_just_after_removal_of_author(team, user):
    member = team.clone_pool(team.add_member("member"))
    member.deposit("yaml", "--shareable")
    member.run_json("verify", "--base", "origin/main")
    team.maintainer.run_json("member", "remove", "member")
    team.push()
    team.subscribe(user)
    run_git(member.cwd, "pull", "--quiet", "--rebase")
    run_git(member.cwd, "push", "--quiet")

    assert user.run("pull", "team").exit_code == 0
    assert user.get_gene_states() == {}


def test_pull_fails_when_gene_was_never_valid(team, user):
    team.subscribe(user)
    outsider = team.clone_pool(team.create_user("outsider"))
    (outsider.cwd / "genes").mkdir(exist_ok=True)
    shutil.copy(outsider.deposit()["path"], outsider.cwd / "genes")
    run_git(outsider.cwd, "add", ".")
    run_git(outsider.cwd, "commit", "--quiet", "--message", "Add a gene")
    run_git(outsider.cwd, "push", "--quiet")

    assert user.run("pull", "team").exit_code == 1
