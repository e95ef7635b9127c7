"""Tests of skills, candidates and lessons in `evox share` and `evox pull`."""

import pytest

from tests.support.skills import (
    LESSONS,
    SKILL_NAME,
    create_skill,
    improve_skill,
    sync_skill_files,
)


@pytest.fixture
def member(team, tmp_path):
    """A member who has pulled the team's pool, and has no checkout."""
    member = team.subscribe(team.add_member("member"))
    member.cwd = tmp_path / "project"
    member.cwd.mkdir()
    return member


def get_kinds(result):
    return [item["kind"] for item in result["skills"]]


def test_share_sends_shareable_skill_once_and_pull_lists_it(team, member):
    create_skill(member, "--shareable")
    create_skill(member, name="private-notes")

    result = member.run_json("share")

    assert [item["name"] for item in result["skills"]] == [SKILL_NAME]
    assert member.run_json("share")["branch"] is None
    team.merge_branch(result["branch"])
    [pool] = member.run_json("pull")["pools"]
    assert [(item["name"], item["change"]) for item in pool["skills"]] == [(SKILL_NAME, "added")]


@pytest.mark.slow
def test_share_sends_skill_with_its_lessons(team, member):
    create_skill(member)
    improve_skill(member)

    result = member.run_json("share", SKILL_NAME)

    assert get_kinds(result) == ["skill", "lesson"]
    team.merge_branch(result["branch"])
    assert LESSONS["date"].encode() in sync_skill_files(team.maintainer)["SKILL.md"]


@pytest.mark.slow
def test_share_sends_accepted_lesson_and_edit_of_team_skill(team, member):
    create_skill(team.maintainer, "--shareable")
    team.push()
    member.run_json("pull")
    improve_skill(member)
    member.run_json("skill", "patch", SKILL_NAME, "--find", "List", "--replace", "Group")

    result = member.run_json("share")

    assert get_kinds(result) == ["lesson", "candidate"]
    team.merge_branch(result["branch"])
    assert LESSONS["date"].encode() in sync_skill_files(team.maintainer)["SKILL.md"]
    [edit] = team.maintainer.run_json("skill", "candidates")["candidates"]
    assert edit["kind"] == "edit"


@pytest.mark.slow
def test_share_sends_one_candidate_when_policy_requires_peer_approval(team, member):
    team.maintainer.run_json("policy", "--approve", "peer")
    team.push()
    create_skill(member, "--shareable")

    branch = member.run_json("share")["branch"]

    assert member.run_json("share")["branch"] is None
    team.merge_branch(branch)
    assert member.run_json("share")["branch"] is None
    [candidate] = team.maintainer.run_json("skill", "candidates")["candidates"]
    assert candidate["kind"] == "creation"


@pytest.mark.slow
def test_share_sends_nothing_when_team_has_deleted_skill(team, member):
    create_skill(member, "--shareable")
    team.merge_branch(member.run_json("share")["branch"])
    team.maintainer.run_json("skill", "delete", SKILL_NAME)
    team.push()

    assert member.run_json("share")["branch"] is None
    member.run_json("pull")
    assert sync_skill_files(member) == {}


@pytest.mark.slow
def test_share_refuses_skill_when_it_has_private_term_of_other_pool(member, tmp_path):
    member.run_json("init", tmp_path / "other", "--name", "member")
    member.run_json("policy", "--add-code-name", "bluebird", "--pool", "other")
    create_skill(member, "--shareable", "--pool", "team", content="List the Bluebird changes.")

    result = member.run("share", "--pool", "team", "--json").data

    assert [item["id"] for item in result["refused"]] == [SKILL_NAME]
    assert result["branch"] is None
