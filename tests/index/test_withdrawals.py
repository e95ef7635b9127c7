"""A verified withdrawal outlives its files, follows the text, and needs an explicit lift."""

import json
import shutil

import pytest

from evox_git.recall.search import search_genes
from tests.support.teams import SOURCE
from tests.support.users import GENES, run_git

REASON_FLAGS = ("--reason", "It is wrong.")
OTHER_FIX = "Run python -m pip install --user PyYAML."


def list_injected_ids(user, name="yaml"):
    """Return the ids that a hook of `user` recalls for the error of GENES[name]."""
    with user.activate():
        results = search_genes(error=GENES[name]["error"], trusted_only=True)["results"]
    return [gene["id"] for gene in results]


def quarantine_in_team(team, gene_id):
    team.maintainer.run_json("quarantine", gene_id, *REASON_FLAGS)
    team.push()


def share_gene(team, member):
    """Deposit a personal gene of `member`, merge it into the team's pool, and return its id."""
    gene_id = member.deposit()["id"]
    team.merge_branch(member.run_json("share", gene_id)["branch"])
    return gene_id


def create_trusted_clone(team, *clone_options):
    member = team.clone_pool(team.add_member("member"), *clone_options)
    member.run_json("pool", "trust")
    return member


def truncate_quarantine_file(user):
    for path in user.home.glob("personal/ledger/**/*.yaml"):
        if b"quarantine" in path.read_bytes():
            path.write_bytes(b"")


def truncate_quarantine_file_and_delete_cache(user):
    truncate_quarantine_file(user)
    shutil.rmtree(user.home / "cache")


def corrupt_log_before_truncating_quarantine_file(user):
    (user.home / "withdrawals.db").write_bytes(b"not a database" * 100)
    list_injected_ids(user)
    truncate_quarantine_file(user)


@pytest.mark.parametrize(
    "damage",
    [truncate_quarantine_file_and_delete_cache, corrupt_log_before_truncating_quarantine_file],
)
def test_quarantine_holds_until_approval_when_file_is_damaged(user, damage):
    gene_id = user.deposit()["id"]
    user.run_json("quarantine", gene_id, *REASON_FLAGS)

    damage(user)

    assert list_injected_ids(user) == []
    user.run_json("approve", gene_id, "--skip-evidence")
    assert list_injected_ids(user) == [gene_id]


def test_quarantine_holds_for_personal_copy_when_pool_becomes_unreadable(team):
    member = create_trusted_clone(team)
    gene_id = share_gene(team, member)
    quarantine_in_team(team, gene_id)
    checkout = member.cwd
    run_git(checkout, "pull", "--quiet")
    assert member.get_gene_states() == {gene_id: "quarantined"}
    member.cwd = checkout.parent

    run_git(checkout, "update-ref", "refs/remotes/origin/main", "origin/main~")
    assert list_injected_ids(member) == []
    checkout.rename(checkout.with_name("moved"))
    assert list_injected_ids(member) == []
    (member.home / "settings.json").write_text("{}", encoding="utf-8")
    assert list_injected_ids(member) == []


@pytest.mark.slow
def test_quarantine_is_not_remembered_when_checkout_is_untrusted_or_branch_unmerged(team):
    gene_id = team.publish_gene()["id"]
    member = create_trusted_clone(team)
    run_git(team.maintainer.cwd, "switch", "--quiet", "--create", "proposal")
    team.maintainer.run_json("quarantine", gene_id, *REASON_FLAGS)
    run_git(member.cwd, "pull", "--quiet", team.maintainer.cwd, "proposal")

    assert member.get_gene_states() == {gene_id: "quarantined"}
    assert member.get_gene_states(cwd=team.maintainer.cwd) == {gene_id: "quarantined"}
    assert list_injected_ids(member) == [gene_id]


def test_community_quarantine_reaches_author_when_author_shared_gene(team):
    member = team.subscribe(team.add_member("member"), "community")
    gene_id = share_gene(team, member)
    quarantine_in_team(team, gene_id)

    member.run_json("pull")

    assert list_injected_ids(member) == []


def test_community_quarantine_reaches_same_text_when_author_purged_shared_copy(team):
    member = team.subscribe(team.add_member("member"), "community")
    team.maintainer.run_json("policy", "--approve", "maintainer")
    team.push()
    shared_id = share_gene(team, member)
    member.run_json("purge", shared_id, *REASON_FLAGS)
    gene_id = member.deposit(summary="The distribution is named PyYAML")["id"]
    member.run_json("approve", gene_id, "--skip-evidence")
    assert list_injected_ids(member) == [gene_id]
    quarantine_in_team(team, shared_id)

    member.run_json("pull")

    assert list_injected_ids(member) == []


def test_community_quarantine_is_ignored_when_stranger_copied_team_gene(team, user, create_user):
    gene = team.publish_gene()
    stranger = create_user("stranger")
    stranger.run_json("init", "copy", "--name", "stranger", "--source", SOURCE)
    stranger.cwd /= "copy"
    stranger.run_json("policy", "--contribute", "anyone")
    stranger.run_json("deposit", gene["path"], "--shareable")
    stranger.run_json("quarantine", gene["id"], *REASON_FLAGS)

    user.run_json("pull", stranger.cwd)
    team.subscribe(user)

    assert list_injected_ids(user) == [gene["id"]]


def test_stale_approval_fails_verify_and_lifts_nothing_when_merged_anyway(team, user):
    gene_id = team.publish_gene()["id"]
    member = team.clone_pool(team.add_member("member"))
    quarantine_in_team(team, gene_id)
    member.run_json("approve", gene_id)
    run_git(member.cwd, "pull", "--quiet", "--rebase")

    findings = member.run_json("verify", "--base", "origin/main", exit_code=1)["findings"]
    assert [finding["rule"] for finding in findings] == ["stale-approval"]
    run_git(member.cwd, "push", "--quiet")
    assert list_injected_ids(team.subscribe(user)) == []

    member.run_json("approve", gene_id)
    member.run_json("verify", "--base", "origin/main")
    run_git(member.cwd, "push", "--quiet")
    user.run_json("pull")
    assert list_injected_ids(user) == [gene_id]


@pytest.mark.slow
def test_verify_refuses_approval_when_base_quarantines_same_text(team):
    member = team.clone_pool(team.add_member("member"))
    quarantine_in_team(team, team.publish_gene()["id"])
    member.deposit("yaml", "--shareable", summary="The distribution is named PyYAML")
    run_git(member.cwd, "fetch", "--quiet")

    findings = member.run_json("verify", "--base", "origin/main", exit_code=1)["findings"]

    assert [finding["rule"] for finding in findings] == ["stale-approval"]


@pytest.mark.parametrize(
    "command",
    [
        ("amend", "--fix", "Run uv pip install PyYAML."),
        ("quarantine", *REASON_FLAGS),
        ("purge", *REASON_FLAGS),
    ],
)
def test_predecessor_stays_superseded_until_approval_when_successor_is_withdrawn(user, command):
    gene_id = user.deposit()["id"]
    successor_id = user.deposit("yaml", "--supersedes", gene_id, fix=OTHER_FIX)["id"]

    user.run_json(command[0], successor_id, *command[1:])

    assert list_injected_ids(user) == []
    assert user.get_gene_states()[gene_id] == "superseded"
    user.run_json("approve", gene_id, "--skip-evidence")
    assert list_injected_ids(user) == [gene_id]


@pytest.mark.slow
def test_new_subscriber_gets_no_predecessor_when_successor_was_quarantined(team, user):
    gene_id = team.publish_gene()["id"]
    quarantine_in_team(
        team, team.publish_gene("yaml", "--supersedes", gene_id, fix=OTHER_FIX)["id"]
    )

    assert list_injected_ids(team.subscribe(user)) == []


def test_successor_is_injected_when_it_keeps_fix_of_predecessor(user):
    gene_id = user.deposit()["id"]
    successor = user.deposit("yaml", "--supersedes", gene_id, summary="Install PyYAML, not yaml")

    assert list_injected_ids(user) == [successor["id"]]


@pytest.mark.parametrize("command", ["purge", "quarantine"])
def test_withdrawn_text_needs_approval_when_deposited_again(user, command):
    withdrawn_id = user.deposit()["id"]
    user.run_json(command, withdrawn_id, *REASON_FLAGS)

    gene_id = user.deposit(summary="The distribution is named PyYAML")["id"]

    assert list_injected_ids(user) == []
    assert withdrawn_id[:12] in user.run_json("show", gene_id)["withdrawals"][0]
    assert withdrawn_id[:12] in user.run_json("approve", gene_id, "--skip-evidence")["warnings"][0]
    assert list_injected_ids(user) == [gene_id]


def test_quarantine_applies_locally_when_key_is_lost(user):
    gene_id = user.deposit()["id"]
    shutil.rmtree(user.home / "keys")

    result = user.run_json("quarantine", gene_id, *REASON_FLAGS)

    assert "key was lost" in result["warnings"][0]
    assert list_injected_ids(user) == []


@pytest.mark.slow
def test_compromised_key_stays_revoked_when_branch_is_rewound(team):
    author = team.clone_pool(team.add_member("author"))
    gene_id = author.deposit("yaml", "--shareable")["id"]
    run_git(author.cwd, "push", "--quiet")
    run_git(team.maintainer.cwd, "pull", "--quiet")
    assert list_injected_ids(team.maintainer) == [gene_id]
    team.maintainer.run_json("member", "remove", "author", "--compromised-since", "2020-01-01")
    team.push()
    assert list_injected_ids(team.maintainer) == []

    run_git(team.maintainer.cwd, "push", "--quiet", "--force", "origin", "HEAD~:main")

    assert list_injected_ids(team.maintainer) == []


@pytest.mark.parametrize(("branch", "is_followed"), [("trunk", True), ("stable", False)])
def test_hook_applies_quarantine_when_default_branch_is_renamed(team, branch, is_followed):
    gene_id = team.publish_gene()["id"]
    member = create_trusted_clone(team)
    assert list_injected_ids(member) == [gene_id]
    run_git(team.remote, "branch", "--move", "main", branch)
    team.maintainer.run_json("quarantine", gene_id, *REASON_FLAGS)
    new_id = team.maintainer.deposit("locked", "--shareable")["id"]
    run_git(team.maintainer.cwd, "push", "--quiet", "origin", f"main:{branch}")

    run_git(member.cwd, "fetch", "--quiet")

    assert list_injected_ids(member) == []
    assert list_injected_ids(member, "locked") == ([new_id] if is_followed else [])


@pytest.mark.slow
def test_hook_ignores_branch_when_user_fetched_it_by_name(team):
    member = create_trusted_clone(team)
    team.maintainer.deposit("yaml", "--shareable")
    run_git(team.maintainer.cwd, "push", "--quiet", "origin", "main:master")

    run_git(member.cwd, "fetch", "--quiet", "origin", "master")

    assert list_injected_ids(member) == []


def test_hit_finds_injected_gene_when_checkout_is_behind(team):
    member = create_trusted_clone(team)
    gene_id = team.publish_gene()["id"]
    run_git(member.cwd, "fetch", "--quiet")

    assert member.run_json("show", gene_id)["state"] == "approved"
    assert member.run_json("hit", gene_id)["pool"] == "personal"


def test_feedback_leaves_branch_unchanged_when_pool_is_embedded(user, tmp_path):
    user.cwd = tmp_path / "application"
    run_git(tmp_path, "init", "--quiet", user.cwd)
    (user.cwd / "main.py").write_text("", encoding="utf-8")
    run_git(user.cwd, "add", ".")
    run_git(user.cwd, "commit", "--quiet", "--message", "Start")
    user.run_json("init", "--name", "user", "--source", SOURCE)
    gene_id = user.deposit("yaml", "--shareable")["id"]
    commit = run_git(user.cwd, "rev-parse", "HEAD")

    user.run_json("hit", gene_id)
    user.run_json("session", "open", "Parse the configuration.")

    assert run_git(user.cwd, "rev-parse", "HEAD") == commit
    assert user.run_json("show", gene_id)["hits"] == 1


def test_list_names_settings_file_when_tier_is_misspelled(user):
    user.home.mkdir(parents=True)
    settings = {"pools": {"team": {"path": "team", "tier": "comunity"}}}
    (user.home / "settings.json").write_text(json.dumps(settings), encoding="utf-8")

    assert "settings.json" in user.run_json("list", exit_code=1)["error"]["cause"]


def test_deposit_stays_pending_when_it_rewords_quarantined_advice(user):
    traceback = 'Traceback (most recent call last):\n  File "app.py", line {}, in <module>\n'
    error, variant = GENES["yaml"]["error"], GENES["shallow"]["error"]
    gene_id = user.deposit(error=traceback.format(3) + error)["id"]
    gene_id = user.run_json("amend", gene_id, "--add-error", variant, "--auto-approve")["id"]
    user.run_json("quarantine", gene_id, *REASON_FLAGS)
    drafts = [
        {"error": traceback.format(9) + error},
        {"error": variant},
        {"error": ""},
        {"fix": "Run `python -m pip install PyYAML`"},
        {"error": GENES["locked"]["error"]},
    ]

    states = [user.deposit(**fields)["state"] for fields in drafts]

    assert states == ["pending", "pending", "pending", "pending", "approved"]


@pytest.mark.slow
def test_original_is_superseded_when_team_amends_its_shared_copy(team):
    member = team.subscribe(team.add_member("member"))
    gene_id = member.deposit("yaml", "--repository", "https://example.com/a/b.git")["id"]
    result = member.run_json("share", gene_id)
    team.merge_branch(result["branch"])
    copy_id = result["genes"][0]["id"]
    amended = team.maintainer.run_json("amend", copy_id, "--os", "windows", "--auto-approve")
    team.push()

    member.run_json("pull")

    assert member.get_gene_states() == {
        gene_id: "superseded",
        copy_id: "superseded",
        amended["id"]: "approved",
    }


def test_identical_gene_is_superseded_when_team_amends_only_avoid(team):
    team_id = team.publish_gene()["id"]
    member = team.subscribe(team.add_member("member"))
    personal_id = member.deposit()["id"]
    team.maintainer.run_json("amend", team_id, "--avoid", "Do not use sudo pip.", "--auto-approve")
    team.push()

    member.run_json("pull")

    assert member.get_gene_states()[personal_id] == "superseded"
    assert len(list_injected_ids(member)) == 1


def test_official_import_approves_nothing_when_text_was_purged(user, create_user):
    author = create_user("author")
    author.deposit("yaml", "--shareable")
    bundle_path = author.run_json("export")["path"]
    user.run_json("purge", user.deposit()["id"], *REASON_FLAGS)

    user.run_json("import", bundle_path, "--tier", "official")

    assert list(user.get_gene_states().values()) == ["pending"]


@pytest.mark.slow
def test_starter_keeps_original_withdrawn_when_user_amended_its_fix(user):
    gene_id = user.run_json("starter")["deposited"][0]["id"]
    user.run_json("amend", gene_id, "--fix", OTHER_FIX, "--auto-approve")

    genes = user.run_json("starter")["deposited"]

    assert [gene for gene in genes if gene["new"]] == []
    assert user.get_gene_states()[gene_id] == "superseded"
