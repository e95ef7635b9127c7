"""Tests that a withdrawn skill or lesson is never installed again without a person's decision."""

import shutil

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
from tests.support.users import run_git

LESSON_SLUG = "write-dates-in-iso-form"


@pytest.fixture
def author(lesson_owner, tmp_path):
    """`lesson_owner`, in a trusted checkout that has a copy of the skill and its lesson."""
    lesson_owner.run_json("init", tmp_path / "team", "--name", "author")
    lesson_owner.cwd = tmp_path / "team"
    lesson_owner.run_json("skill", "share", SKILL_NAME)
    return lesson_owner


def retire_lesson(user):
    return user.run_json("skill", "retire", LESSON_SLUG, "--reason", "wrong")


def has_lesson(user):
    return any(LESSONS["date"].encode() in data for data in sync_skill_files(user).values())


def move_checkout(user):
    checkout, user.cwd = user.cwd, user.cwd.parent
    checkout.rename(checkout.with_name("moved"))


def corrupt_latest_ledger_file(pool):
    [path] = run_git(pool, "diff", "--name-only", "HEAD~", "HEAD", "--", "ledger").split()
    (pool / path).write_text("damaged", encoding="utf-8")


def test_sync_omits_personal_copy_when_team_deletes_skill(author):
    retire_lesson(author)
    author.run_json("skill", "delete", SKILL_NAME)

    assert sync_skill_files(author) == {}
    [skill] = author.run_json("skill", "list")["skills"]
    assert skill["state"] == "withdrawn"
    assert "deleted in pool team" in run_failing_command(author, "share", SKILL_NAME)

    author.run_json("skill", "enable", SKILL_NAME)

    assert "SKILL.md" in sync_skill_files(author)
    assert not has_lesson(author)


@pytest.mark.slow
def test_sync_omits_retired_lesson_when_checkout_is_moved(author):
    retire_lesson(author)
    move_checkout(author)

    assert "SKILL.md" in sync_skill_files(author)
    assert not has_lesson(author)
    assert author.run_json("skill", "show", SKILL_NAME)["lessons"] == []


@pytest.mark.slow
@pytest.mark.parametrize("verb", ["delete", "disable"])
def test_sync_omits_withdrawn_skill_when_branch_is_rewound(author, verb):
    author.run_json("skill", verb, SKILL_NAME)
    sync_skill_files(author)

    run_git(author.cwd, "reset", "--quiet", "--hard", "HEAD~")
    shutil.rmtree(author.home / "cache")

    assert sync_skill_files(author) == {}


@pytest.mark.slow
def test_sync_omits_edited_personal_copy_when_team_deletes_skill(author):
    author.run_json("skill", "edit", SKILL_NAME, "--content", "Group them.", "--pool", "personal")
    author.run_json("skill", "delete", SKILL_NAME)
    move_checkout(author)

    assert sync_skill_files(author) == {}


@pytest.mark.slow
def test_sync_keeps_team_skill_when_personal_copy_is_deleted(author):
    author.run_json("skill", "delete", SKILL_NAME, "--pool", "personal")

    assert has_lesson(author)


@pytest.mark.slow
def test_sync_installs_unrelated_skill_when_it_has_name_of_deleted_one(maintainer):
    maintainer.run_json("skill", "delete", SKILL_NAME)

    create_skill(maintainer, content="Write one paragraph.")

    assert b"one paragraph" in sync_skill_files(maintainer)["SKILL.md"]


def test_sync_omits_retired_lesson_when_ledger_file_is_corrupt(lesson_owner):
    retire_lesson(lesson_owner)

    corrupt_latest_ledger_file(lesson_owner.home / "personal")

    assert "SKILL.md" in sync_skill_files(lesson_owner)
    assert not has_lesson(lesson_owner)


def test_retire_removes_lesson_when_installed_copy_has_local_edits(lesson_owner, tmp_path):
    sync_skill_files(lesson_owner)
    with open(tmp_path / "homes/user-skills" / SKILL_NAME / "SKILL.md", "ab") as file:
        file.write(b"My own note.\n")

    retire_lesson(lesson_owner)

    assert not has_lesson(lesson_owner)
    assert b"My own note." in sync_skill_files(lesson_owner)["SKILL.md"]


@pytest.mark.slow
def test_delete_deactivates_team_skill_when_installed_copy_has_local_edits(maintainer, tmp_path):
    sync_skill_files(maintainer)
    (tmp_path / "homes/user-skills" / SKILL_NAME / "SKILL.md").write_bytes(b"My own note.")

    maintainer.run_json("skill", "delete", SKILL_NAME)

    files = sync_skill_files(maintainer)
    assert "SKILL.md" not in files
    assert files["SKILL.md.withdrawn"] == b"My own note."


@pytest.mark.slow
def test_pool_remove_uninstalls_its_skills(team, create_user, tmp_path):
    create_skill(team.maintainer, "--shareable")
    team.push()
    subscriber = team.subscribe(create_user("subscriber"))
    assert sync_skill_files(subscriber)

    subscriber.run_json("pool", "remove", "team")

    assert not (tmp_path / "homes/subscriber-skills" / SKILL_NAME).exists()


def test_rollback_restores_files_and_lessons_when_skill_was_deleted(lesson_owner):
    original_files = sync_skill_files(lesson_owner)
    lesson_owner.run_json("skill", "delete", SKILL_NAME)

    assert lesson_owner.run_json("skill", "rollback", SKILL_NAME)["state"] == "rolled-back"

    assert sync_skill_files(lesson_owner) == original_files
    assert not get_failed_rules(lesson_owner)


@pytest.mark.slow
def test_rollback_keeps_lesson_retired_when_team_skill_was_deleted(author):
    improve_skill(author, topic="link")
    retire_lesson(author)
    author.run_json("skill", "delete", SKILL_NAME)

    author.run_json("skill", "rollback", SKILL_NAME)

    assert LESSONS["link"].encode() in sync_skill_files(author)["SKILL.md"]
    assert not has_lesson(author)
    assert not get_failed_rules(author)


def test_create_fails_when_name_has_private_term(user, pool):
    user.run_json("policy", "--add-code-name", "authoring")

    error = run_failing_command(
        user, "create", "authoring-notes", "--description", "Notes.", "--shareable"
    )

    assert "policy-code-name" in error


@pytest.mark.slow
def test_lesson_needs_manual_promotion_when_retiring_pool_was_removed(skill_owner, tmp_path):
    skill_owner.run_json("init", tmp_path / "team", "--name", "author")
    skill_owner.cwd = tmp_path / "team"
    skill_owner.run_json("skill", "share", SKILL_NAME)
    improve_skill(skill_owner)
    retire_lesson(skill_owner)
    skill_owner.cwd = tmp_path
    skill_owner.run_json("pool", "remove", "team")

    result = improve_skill(skill_owner, lesson=LESSONS["date"].rstrip("."))

    assert not result["promoted"]
    assert "retired in pool team" in result["next_step"]
    skill_owner.run_json("skill", "promote", result["candidate"])
    assert skill_owner.run_json("skill", "show", SKILL_NAME)["lessons"]
