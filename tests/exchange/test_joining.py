"""`evox join`, `member accept`, the `agent` role, and `pool trust` in a CI checkout."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

from evox_git.exchange import join_branches
from evox_git.git.repository import Repository
from evox_git.pool import layout
from evox_git.pool.trust import load_trust
from evox_git.records import clock
from evox_git.records.ledger import LedgerFile
from evox_git.records.signed import sign_record
from evox_git.records.trust import JoinRequest
from evox_git.store import identity
from tests.support.teams import SOURCE
from tests.support.users import GENES, run_git


def run_failure_hook(user, gene_name="yaml"):
    """Return the output of `user`'s hook for a command that fails with the gene's error."""
    event = {
        "hook_event_name": "PostToolUseFailure",
        "session_id": gene_name,
        "cwd": str(user.cwd),
        "tool_use_id": "1",
        "tool_name": "Bash",
        "tool_input": {"command": "python app.py"},
        "error": GENES[gene_name]["error"],
    }
    process = user.start_process("hook", "claude-code", stdin=subprocess.PIPE)
    return process.communicate(json.dumps(event))[0]


def load_signer(user):
    with user.activate():
        return identity.load_or_create_signer()


def read_pool_id(team):
    link = (team.maintainer.cwd / layout.INITIAL_LINK_PATH).read_bytes()
    return load_trust({layout.INITIAL_LINK_PATH: link})[0].pool_id


def push_request(team, user, edit=None, **overrides):
    """Push a request without the checks of `evox join`. `edit` changes it after it is signed."""
    pool_id = read_pool_id(team)
    fields = {"kind": "join", "pool": pool_id, "head": pool_id, "member": user.name}
    fields["at"] = clock.get_current_timestamp()
    request = sign_record(JoinRequest, fields | overrides, load_signer(user))
    request.fields.update(edit or {})
    checkout = team.maintainer.cwd
    return join_branches.push_request(
        Repository(checkout), run_git(checkout, "rev-parse", "HEAD"), request
    )


def assert_refused(team, name, reason):
    head = run_git(team.maintainer.cwd, "rev-parse", "HEAD")
    result = team.maintainer.run("member", "accept", name, "--yes")
    assert result.exit_code == 1
    assert reason in result.stderr
    assert run_git(team.maintainer.cwd, "rev-parse", "HEAD") == head


def test_hook_injects_colleagues_fix_when_team_has_run_six_commands(create_user, tmp_path):
    lead, colleague = create_user("lead"), create_user("colleague")
    remote, checkout = tmp_path / "team.git", tmp_path / "team"
    settings_path = Path.home() / ".claude/settings.json"
    settings_path.parent.mkdir()
    run_git(tmp_path, "init", "--bare", remote)
    run_git(tmp_path, "clone", remote, checkout)
    lead.cwd = checkout

    lead.run_json("init", "--name", "lead", "--source", SOURCE)  # 1
    run_git(checkout, "push", "origin", "main")
    colleague.run_json("join", remote, "--name", "colleague", "--yes")  # 2
    lead.run_json("member", "accept", "colleague", "--yes")  # 3
    run_git(checkout, "push", "origin", "main")
    gene = lead.deposit("yaml", "--pool=personal", approve=False)  # 4, by the lead's agent
    lead.run_json("approve", gene["id"], "--skip-evidence", "--share")  # 5
    branch = run_git(remote, "branch", "--list", "evox/share-*")
    run_git(checkout, "pull", "--ff-only", "origin", branch)
    run_git(checkout, "push", "origin", "main")
    colleague.run_json("pull")  # 6, which a hook would start within an hour

    assert GENES["yaml"]["fix"] in run_failure_hook(colleague)
    assert "hook claude-code" in settings_path.read_text(encoding="utf-8")


@pytest.mark.parametrize("is_in_clone", [pytest.param(False, marks=pytest.mark.slow), True])
def test_join_delivers_fixes_before_request_is_accepted(team, user, is_in_clone):
    team.publish_gene()
    arguments = [] if is_in_clone else [team.remote]
    if is_in_clone:
        team.clone_pool(user, "--depth=1")
    result = user.run_json("join", *arguments, "--name", "Jo Doe", "--yes")

    assert GENES["yaml"]["fix"] in run_failure_hook(user)
    assert user.run_json("config")["auto_pull"]
    assert run_git(team.remote, "branch", "--list", "evox/*") == result["branch"]
    faults = team.maintainer.run("doctor", "--json").data["faults"]
    [remedy] = [fault["mend"] for fault in faults if fault["rule"] == "join-request"]
    preview = team.maintainer.run(*shlex.split(remedy)[1:])
    assert result["fingerprint"] in preview.stdout
    assert team.maintainer.run_json(*shlex.split(remedy)[1:], "--yes")["key"] == user.key
    assert team.maintainer.run_json("member", "requests") == {"requests": [], "warnings": []}


@pytest.mark.slow
def test_join_changes_nothing_when_not_confirmed(team, user):
    (Path.home() / ".claude").mkdir()
    result = user.run("join", team.remote)
    assert "install evox in claude-code" in result.stdout
    assert list((Path.home() / ".claude").iterdir()) == []
    assert [pool["name"] for pool in user.run_json("pool", "list")["pools"]] == ["personal"]
    assert run_git(team.remote, "branch", "--list", "evox/*") == ""


@pytest.mark.slow
def test_join_delivers_fixes_and_fails_when_push_is_denied(team, user):
    gene = team.publish_gene()
    run_git(team.remote, "config", "receive.hideRefs", "refs/heads/evox")
    result = user.run("join", team.remote, "--yes")
    assert "could not be pushed" in result.stderr
    assert user.recall_ids() == [gene["id"]]


def test_accept_refuses_request_when_forged(team, user):
    push_request(team, user, edit={"member": "colleague"})
    assert_refused(team, "colleague", "bad-signature")


def test_accept_refuses_request_when_signed_for_another_pool(team, user):
    push_request(team, user, pool="0" * 64)
    assert_refused(team, "user", "another pool")


@pytest.mark.slow
def test_accept_refuses_request_when_expired(team, user):
    push_request(team, user, at="2020-01-01T00:00:00.000Z")
    assert_refused(team, "user", "over 30 days")


def test_accept_requires_new_request_when_member_was_removed(team, user):
    push_request(team, user)
    team.maintainer.run_json("member", "accept", "user", "--yes")
    team.maintainer.run_json("member", "remove", "user")
    team.push()
    assert_refused(team, "user", "removed after the request was signed")
    user.run_json("join", team.remote, "--yes")
    assert team.maintainer.run_json("member", "accept", "user", "--yes")["commit"]


@pytest.mark.parametrize("name", ["Maintainer", "m\u0430int\u0430iner", "rna1n.tainer"])
def test_join_and_accept_refuse_name_when_it_resembles_a_member(team, user, name):
    assert "resembles" in user.run("join", team.remote, "--name", name, "--yes").stderr
    push_request(team, user, member=name)
    assert_refused(team, name, "resembles")


@pytest.mark.slow
def test_accept_requires_fingerprint_when_two_keys_request_one_name(team, user, create_user):
    push_request(team, user)
    push_request(team, create_user("other"), member="user")
    assert_refused(team, "user", "--fingerprint")
    arguments = ("user", "--fingerprint", user.run_json("whoami")["fingerprint"], "--yes")
    assert team.maintainer.run_json("member", "accept", *arguments)["key"] == user.key


def test_agent_key_adds_pending_gene_but_makes_no_decision(team, create_user):
    merged = team.publish_gene()
    agent = team.clone_pool(team.add_member("ci", "--role", "agent"))
    pending = agent.deposit("locked", "--shareable", approve=False)
    assert agent.run_json("verify", "--base", "origin/main")["change"]["pending"] == [pending["id"]]

    for arguments in (
        ("approve", pending["id"], "--skip-evidence"),
        ("quarantine", merged["id"], "--reason", "It is wrong."),
        ("purge", merged["id"], "--reason", "It is wrong."),
        ("policy", "--contribute", "anyone"),
        ("member", "add", "other", create_user("other").key),
    ):
        assert "has the role `agent`" in agent.run(*arguments, "--pool", ".").stderr

    for verb, gene in (("approve", pending), ("quarantine", merged)):
        entry = {"verb": verb, "subject": gene["id"], "at": clock.get_current_timestamp()}
        fields = {"kind": "ledger", "pool": read_pool_id(team), "entries": [entry]}
        record = sign_record(LedgerFile, fields, load_signer(agent))
        path = agent.cwd / "ledger" / layout.build_file_name(verb, record.id)
        path.write_bytes(record.to_yaml())
    findings = agent.run_json("verify", "--base", "origin/main", exit_code=1)["findings"]
    assert [finding["rule"] for finding in findings] == ["agent-decision"] * 2


@pytest.mark.parametrize("has_pool_id", [pytest.param(False, marks=pytest.mark.slow), True])
def test_trust_fetches_default_branch_when_checkout_is_shallow(team, user, has_pool_id):
    run_git(team.maintainer.cwd, "switch", "-c", "develop")
    team.maintainer.deposit("locked", "--shareable")
    run_git(team.maintainer.cwd, "push", "origin", "develop")
    run_git(team.maintainer.cwd, "switch", "main")
    team.publish_gene()
    team.clone_pool(user, "--depth=1", "--branch=develop")

    user.run_json("pool", "trust", *[read_pool_id(team)] * has_pool_id)

    assert GENES["yaml"]["fix"] in run_failure_hook(user)
    assert GENES["locked"]["fix"] not in run_failure_hook(user, "locked")
    assert run_git(user.cwd, "rev-list", "--count", "origin/main") == "1"


@pytest.mark.slow
def test_trust_finds_embedded_pool_when_branch_predates_it(user, create_user, tmp_path):
    lead = create_user("lead")
    lead.cwd = tmp_path / "project"
    run_git(tmp_path, "init", lead.cwd)
    (lead.cwd / "app.py").write_bytes(b"import yaml\n")
    for command in ("add .", "commit -m Start", "branch old"):
        run_git(lead.cwd, *command.split())
    pool_id = lead.run_json("init", "--source", SOURCE)["pool"]
    lead.deposit("yaml", "--shareable")
    user.cwd = tmp_path / "job"
    run_git(tmp_path, "clone", "--depth=1", "--branch=old", lead.cwd.as_uri(), user.cwd)

    user.run_json("pool", "trust", pool_id)

    assert GENES["yaml"]["fix"] in run_failure_hook(user)


def test_trust_registers_nothing_when_pool_id_differs(team, user):
    team.clone_pool(user)
    assert user.run_json("pool", "trust", "0" * 64, exit_code=1)["error"]["code"] == "E_TRUST"
    assert not user.run_json("pool", "list")["pools"][-1]["trusted"]
