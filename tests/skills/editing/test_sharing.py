"""Tests of merging skill changes from several branches, and of `evox skill share`."""

import pytest

from tests.support.skills import (
    LESSONS,
    SKILL_NAME,
    create_skill,
    get_failed_rules,
    improve_skill,
    run_failing_command,
    sync_skill_files,
)
from tests.support.teams import Team
from tests.support.users import run_git


def test_merge_keeps_both_lessons_when_each_branch_adds_one(lesson_owner):
    pool = lesson_owner.home / "personal"
    # Branch before the first lesson's four commits: proposal, plan, result and promotion.
    run_git(pool, "switch", "--quiet", "--create", "other", "HEAD~4")
    assert not lesson_owner.run_json("skill", "show", SKILL_NAME)["lessons"]
    improve_skill(lesson_owner, topic="link")

    run_git(pool, "merge", "--quiet", "--no-edit", "main")

    document = sync_skill_files(lesson_owner)["SKILL.md"].decode()
    for lesson in LESSONS.values():
        assert lesson in document
    assert not get_failed_rules(lesson_owner)


@pytest.mark.slow
def test_subscriber_receives_lessons_of_two_authors_and_an_edit(tmp_path, create_user):
    team = Team(tmp_path, create_user)
    create_skill(team.maintainer, "--shareable")
    authors = {topic: team.add_member(f"author-{topic}") for topic in LESSONS}
    for topic, author in authors.items():
        run_git(team.clone_pool(author).cwd, "switch", "--quiet", "--create", topic)
        assert improve_skill(author, topic=topic)["promoted"]
        run_git(author.cwd, "push", "--quiet", "origin", topic)
    team.maintainer.run_json("skill", "patch", SKILL_NAME, "--find", "List", "--replace", "Group")

    for topic in reversed(authors):
        team.merge_branch(topic)

    subscriber = team.subscribe(create_user("colleague"))
    document = sync_skill_files(subscriber)["SKILL.md"].decode()
    for expected_text in ("Group", *LESSONS.values()):
        assert expected_text in document
    assert not get_failed_rules(team.maintainer)


@pytest.mark.slow
def test_merge_requires_new_seal_when_both_branches_edit_skill(maintainer, pool):
    maintainer.run_json("skill", "edit", SKILL_NAME, "--content", "One.\n\n\n\nTwo.")
    run_git(pool, "switch", "--quiet", "--create", "other")
    maintainer.run_json("skill", "patch", SKILL_NAME, "--find", "One", "--replace", "First")
    run_git(pool, "switch", "--quiet", "main")
    maintainer.run_json("skill", "patch", SKILL_NAME, "--find", "Two", "--replace", "Second")
    run_git(pool, "merge", "--quiet", "--no-edit", "other")
    assert get_failed_rules(maintainer) == {"edited-skill"}

    maintainer.run_json("skill", "seal", SKILL_NAME)

    assert not get_failed_rules(maintainer)
    assert b"First.\n\n\n\nSecond." in sync_skill_files(maintainer)["SKILL.md"]
    assert "changed since" in run_failing_command(maintainer, "rollback", SKILL_NAME)


@pytest.mark.slow
def test_share_copies_personal_skill_and_candidate_with_trials(tmp_path, create_user):
    team = Team(tmp_path, create_user)
    author = team.add_member("author")
    project = tmp_path / "project"
    project.mkdir()
    author.cwd = project
    create_skill(author)
    improve_skill(author)
    checkout = team.clone_pool(author).cwd
    assert author.run_json("skill", "share", SKILL_NAME)["waiting"] == []
    run_git(checkout, "push", "--quiet", "origin", "main")

    team.subscribe(author)
    author.cwd = project
    result = improve_skill(author, topic="link")
    assert result["verdict"] == "accepted"
    assert result["pool"] == "personal"
    assert result["promoted"] is False
    assert "skill share" in run_failing_command(author, "promote", result["candidate"])

    author.cwd = checkout
    author.run_json("skill", "share", result["candidate"][:12])
    author.run_json("skill", "promote", result["candidate"])

    assert len(author.run_json("skill", "show", SKILL_NAME)["lessons"]) == 2
    assert author.run_json("verify", "--base", "origin/main")["ok"]
