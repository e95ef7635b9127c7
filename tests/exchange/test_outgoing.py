"""What may leave by `share` and `export`: policies, private terms, ids and the commit author."""

import shlex
import shutil
from pathlib import Path
from unittest import mock

import pytest

from evox_git.records import clock
from tests.support.teams import Team
from tests.support.users import GENES, run_git

CODE_NAME_FIX = "Run nightjar seed --tenant globex first."
INTERNAL_FIX = "Connect to db.staging.internal on port 6432, not 5432."


def read_remote(team):
    """Return every commit on the remote of `team`, with its author and content."""
    return run_git(team.remote, "log", "--patch", "--all", "--format=fuller")


def set_policy(team, *flags):
    team.maintainer.run_json("policy", *flags)
    team.push()


@pytest.fixture
def employer(tmp_path, create_user, member):
    """A second, private pool of `member`, with a code name and a domain."""
    (tmp_path / "employer").mkdir()

    def create_maintainer(name):
        user = create_user(f"employer-{name}")
        user.cwd = tmp_path / "employer"
        return user

    employer = Team(tmp_path / "employer", create_maintainer)
    terms = ("--add-code-name=nightjar", "--add-domain=globex.io")
    set_policy(employer, *terms, "--contribute=anyone", "--visibility=private")
    member.run_json("pull", employer.remote, "--name", "employer")
    return employer


def test_share_sends_no_private_term_when_another_pool_lists_it(
    team, member, employer, monkeypatch
):
    set_policy(team, "--visibility=private")
    team_gene_id = team.publish_gene("locked")["id"]
    member.run_json("pull")
    refused_id = member.deposit("yaml", "--shareable", fix=CODE_NAME_FIX)["id"]
    member.run_json("hit", team_gene_id, "--note", "Fixed Nightjar on api.globex.io again.")
    monkeypatch.setenv("GIT_COMMITTER_EMAIL", "dev@globex.io")

    preview = member.run("share", "--pool", "team", "--dry-run").stdout
    result = member.run_json("share", "--pool", "team", exit_code=1)

    assert "Fixed <redacted> on <host> again." in preview
    assert [gene["id"] for gene in result["refused"]] == [refused_id]
    assert "pool employer" in result["refused"][0]["reason"]
    assert result["entries"] == {"hit": 1}
    assert result["author"] == "member <evox@localhost>"
    assert "nightjar" not in read_remote(team).lower()
    assert "globex" not in read_remote(team)
    team.merge_branch(result["branch"])
    assert member.run_json("share", "--pool", "team", exit_code=1)["branch"] is None
    assert member.run_json("export", exit_code=1)["exported"] == []


def test_share_keeps_one_destination_when_user_has_several_pools(team, member, employer):
    gene = member.deposit("yaml", "--shareable")

    error = member.run_json("share", exit_code=1)["error"]
    assert gene["id"][:12] in error["next_step"]
    checkout = team.clone_pool(member).cwd
    member.cwd = checkout.parent
    assert member.run_json("share", cwd=checkout)["withheld"][0]["id"] == gene["id"]
    assert "PyYAML" not in read_remote(team) + read_remote(employer)

    assert member.run_json("share", "--pool", "employer")["genes"][0]["id"] == gene["id"]
    member.run_json("amend", gene["id"], "--fix", "Run uv add PyYAML.", "--auto-approve")
    assert member.run_json("share", "--pool", "team")["genes"] == []


def test_share_fails_when_another_pool_is_unreadable(member, employer):
    member.deposit("yaml", "--shareable", fix=CODE_NAME_FIX)
    pools = member.run_json("pool", "list")["pools"]
    (path,) = [pool["path"] for pool in pools if pool["name"] == "employer"]
    shutil.move(path, f"{path}.moved")
    error = member.run_json("share", "--pool", "team", exit_code=1)["error"]
    assert "evox pool remove employer" in error["next_step"]


def test_share_sends_copy_when_gene_supersedes_private_gene(team, member):
    private_id = member.deposit("locked")["id"]
    gene_id = member.deposit("yaml", "--shareable", f"--supersedes={private_id}")["id"]

    result = member.run_json("share")
    team.merge_branch(result["branch"])

    (copy,) = result["genes"]
    assert copy["copy_of"] == gene_id
    assert team.maintainer.get_gene_states() == {copy["id"]: "approved"}
    assert member.run_json("share")["branch"] is None
    assert len(member.recall_ids()) == 1

    member.run_json("amend", gene_id, "--fix", "Run uv add PyYAML.", "--auto-approve")
    team.merge_branch(member.run_json("share")["branch"])
    assert team.maintainer.get_gene_states()[copy["id"]] == "superseded"
    assert private_id[:12] not in read_remote(team)


def test_export_omits_private_id_when_gene_supersedes_it(user):
    private_id = user.deposit("locked")["id"]
    user.deposit("yaml", "--shareable", f"--supersedes={private_id}")
    assert len(user.run_json("export")["exported"]) == 1
    assert private_id not in Path("bundle.jsonl").read_text("utf-8")


def test_share_replaces_author_only_when_pool_is_public(team, member, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_EMAIL", "dev@initech.io")
    member.deposit("yaml", "--shareable")
    assert member.run_json("share", "--dry-run")["author"] == "member <evox@localhost>"
    with monkeypatch.context() as patch:
        patch.delenv("GIT_AUTHOR_EMAIL")
        set_policy(team, "--visibility=private")
    assert member.run_json("share", "--dry-run")["author"] == "Tester <dev@initech.io>"


def test_personal_gene_with_internal_host_leaves_only_when_pool_is_private(team, member):
    gene_id = member.deposit("locked", "--shareable", fix=INTERNAL_FIX)["id"]

    assert member.run_json("export", exit_code=1)["refused"][0]["id"] == gene_id
    assert member.run_json("share", exit_code=1)["refused"][0]["id"] == gene_id
    assert "staging" not in read_remote(team)

    set_policy(team, "--visibility=private")
    team.merge_branch(member.run_json("share")["branch"])
    assert team.maintainer.get_gene_states() == {gene_id: "approved"}


def test_deposit_uses_allowed_terms_only_when_pulled_pool_is_official(team, member, create_user):
    fix = "Set DATA_DIR=/home/etljobs/data before running make seed."
    flags = ("--error=KeyError: 'DATA_DIR'", f"--fix={fix}", "--shareable", "--auto-approve")
    assert member.run("deposit", *flags).exit_code == 1
    set_policy(team, "--add-allowed", "/home/etljobs*")
    visitor = team.subscribe(create_user("visitor"), tier="community")
    assert visitor.run("deposit", *flags).exit_code == 1

    member.run_json("pull")
    gene_id = member.run_json("deposit", *flags)["deposited"][0]["id"]

    assert member.get_gene_states() == {gene_id: "approved"}
    assert member.run_json("export", exit_code=1)["exported"] == []
    team.merge_branch(member.run_json("share")["branch"])
    assert team.maintainer.get_gene_states() == {gene_id: "approved"}


def test_share_redates_entries_once_when_clock_was_fast(team, member):
    gene_id = team.publish_gene()["id"]
    member.run_json("pull")
    with mock.patch.object(clock, "get_current_timestamp", lambda: "2999-01-01T00:00:00.000Z"):
        member.run_json("hit", gene_id)
    member.run_json("quarantine", gene_id, "--reason", "It is wrong.")

    result = member.run_json("share")

    assert result["entries"] == {"hit": 1, "quarantine": 1}
    assert member.run_json("share")["branch"] is None
    added_paths = run_git(team.remote, "diff", "--name-only", "main", result["branch"]).split()
    assert len(added_paths) == 1
    team.merge_branch(result["branch"])
    assert team.maintainer.get_gene_states() == {gene_id: "quarantined"}
    assert member.run_json("share")["branch"] is None


def test_share_prints_working_command_when_approved_gene_is_private(member):
    gene_id = member.deposit("yaml", approve=False)["id"]
    assert "evox share" in member.run("approve", gene_id, "--skip-evidence").stdout

    _, *arguments = shlex.split(member.run("share").stdout.splitlines()[-1])

    assert member.run_json(*arguments)["genes"][0]["id"] == gene_id
    assert member.run_json("share")["withheld"] == []


def test_share_sends_skill_with_genes_unless_it_has_private_term(team, member, employer):
    flags = ("--description", "Write release notes.", "--content")
    member.run_json("skill", "create", "notes", *flags, "List each change.")
    member.run_json("skill", "create", "deploy", *flags, "List each nightjar change.")
    gene_id = member.deposit("yaml")["id"]
    arguments = ("share", "notes", "deploy", gene_id, "--pool", "team")
    assert "List each change." in member.run(*arguments, "--dry-run").stdout

    result = member.run_json(*arguments, exit_code=1)

    assert [item["id"] for item in result["refused"]] == ["deploy"]
    assert "nightjar" not in read_remote(team)
    assert len(run_git(team.remote, "ls-tree", "-r", result["branch"], "ledger").splitlines()) == 1
    assert member.run_json("share", "--pool", "team")["branch"] is None
    team.merge_branch(result["branch"])
    assert "skill notes" in member.run("pull", "team").stdout


def test_share_hides_repository_name_when_pool_is_public(team, member):
    member.deposit("yaml", "--shareable", "--repository=https://github.com/initech/payroll")
    team.merge_branch(member.run_json("share")["branch"])
    assert "url-" in read_remote(team)
    assert "payroll" not in read_remote(team)


def test_share_refuses_private_term_when_its_pool_was_removed(member, employer):
    member.deposit("yaml", "--shareable", fix=CODE_NAME_FIX)
    member.run_json("pool", "remove", "employer")

    (refusal,) = member.run_json("share", "--dry-run", exit_code=1)["refused"]

    (path,) = member.home.glob("removed-pools/*.json")
    assert str(path) in refusal["reason"]
    path.unlink()
    assert member.run_json("share", "--dry-run")["refused"] == []


def test_deposit_refuses_private_term_when_yaml_escape_precedes_it(team, member, employer):
    team.clone_pool(member)
    flags = [f"--{name}={text}" for name, text in GENES["locked"].items() if name != "fix"]

    result = member.run("deposit", "--pool", ".", *flags, "--fix=Run make db 🚀\nnightjar\tseed.")

    assert "private term of pool employer" in result.stderr
