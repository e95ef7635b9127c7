"""The policy's `visibility`, the `agent` role, and the extension files that store them."""

import pytest

from tests.support.teams import SOURCE
from tests.support.users import GENES, run_git

INTERNAL_FIX = "Run pip install --index-url http://10.20.30.40/simple PyYAML."
EXTENSION_PATH = "trust/rulings/link-0002.yaml"


def run_deposit(user, fix):
    fields = GENES["yaml"] | {"fix": fix}
    return user.run("deposit", "--pool", ".", *(f"--{k}={v}" for k, v in fields.items()))


def list_finding_rules(user, *arguments):
    findings = user.run("verify", *arguments, "--json").data["findings"]
    return [finding["rule"] for finding in findings]


def test_deposit_accepts_internal_address_when_pool_is_created_private(user, tmp_path):
    user.run_json("init", "pool", "--private", "--source", SOURCE)
    user.cwd = tmp_path / "pool"
    assert run_deposit(user, INTERNAL_FIX).exit_code == 0
    assert list_finding_rules(user) == []


def test_deposit_accepts_internal_address_only_when_policy_is_private(user, pool):
    assert run_deposit(user, INTERNAL_FIX).exit_code != 0
    user.run_json("policy", "--visibility", "private")
    user.run_json("policy", "--add-code-name", "nightjar")
    assert run_deposit(user, INTERNAL_FIX).exit_code == 0
    assert list_finding_rules(user) == []
    assert run_deposit(user, f"Export GH_TOKEN=ghp_{'aB3dE6gH9' * 4} first.").exit_code != 0


@pytest.mark.parametrize("content", [None, 'format: "2"\npolicy:\n  contribute: anyone\n'])
def test_verify_rejects_link_when_extension_is_missing_or_edited(user, pool, content):
    user.run_json("policy", "--visibility", "private")
    (pool / EXTENSION_PATH).unlink()
    if content:
        (pool / EXTENSION_PATH).write_text(content, encoding="utf-8")
    assert list_finding_rules(user) == ["bad-extension"]


@pytest.mark.slow
def test_links_have_only_format_1_values_when_changes_need_extensions(user, pool, create_user):
    user.run_json("policy", "--visibility", "private")
    user.run_json("member", "add", "ci", create_user("ci").key, "--role", "agent")
    user.run_json("member", "remove", "ci")
    link_text = "".join(path.read_text(encoding="utf-8") for path in pool.glob("trust/*.yaml"))
    assert "visibility" not in link_text
    assert "role: agent" not in link_text
    assert "remove:" not in link_text
    assert [member["name"] for member in user.run_json("member", "list")["members"]] == ["user"]


@pytest.mark.slow
def test_policy_discards_local_extension_when_another_link_merged_first(team):
    other = team.clone_pool(team.add_member("other", "--role", "maintainer"))
    other.run_json("policy", "--visibility", "private")
    team.add_member("third")
    run_git(other.cwd, "fetch", "--quiet")
    other.run_json("policy", "--visibility", "private")
    assert [path.name for path in other.cwd.glob("trust/rulings/*")] == ["link-0004.yaml"]
    assert list_finding_rules(other) == []


@pytest.mark.slow
def test_member_add_refuses_agent_role_when_key_belongs_to_person(team):
    member = team.add_member("member")
    result = team.maintainer.run("member", "add", "member", member.key, "--role", "agent")
    assert "Enrol a separate key for the agent" in result.stderr
