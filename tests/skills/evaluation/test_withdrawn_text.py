"""Withdrawn lessons and edits do not return without a person's decision."""

import json

import pytest

from tests.support.skills import (
    LESSONS,
    SKILL_NAME,
    improve_skill,
    run_failing_command,
    write_runner,
    write_transcript,
)

REWORDED_LESSON = "write  DATES in `ISO`-form"


def evolve_with_suggestions(user, directory, *suggestions):
    reply = json.dumps({"candidates": [{"skill": SKILL_NAME, **item} for item in suggestions]})
    runner = write_runner(directory, f"print({reply!r}); sys.exit()")
    transcript = write_transcript(directory / "one.jsonl", user.cwd, ("Date it", ("date", True)))
    return user.run_json("skill", "evolve", "--runner", runner, "--transcript", transcript)


def get_lesson_id(user):
    return user.run_json("skill", "show", SKILL_NAME)["lessons"][0]["id"]


@pytest.mark.parametrize("command", [["retire", "--reason", "wrong"], ["rollback"]])
def test_evolve_stages_nothing_when_lesson_was_withdrawn(lesson_owner, tmp_path, command):
    lesson_owner.run_json("skill", *command, get_lesson_id(lesson_owner))

    result = evolve_with_suggestions(
        lesson_owner,
        tmp_path,
        {"kind": "lesson", "lesson": REWORDED_LESSON},
        {"kind": "lesson", "lesson": f"Be brief. {LESSONS['date']}"},
        {"kind": "edit", "find": "the changes.", "replace": f"the changes. {LESSONS['date']}"},
        {"kind": "lesson", "lesson": "Never write dates in ISO form."},
    )

    assert len(result["refused"]) == 3
    assert [item["title"] for item in result["candidates"]] == ["Never write dates in ISO form."]


def test_evolve_stages_nothing_when_edit_was_rejected(skill_owner, tmp_path):
    edit = {"kind": "edit", "find": "List the changes.", "replace": "List two changes."}
    [candidate] = evolve_with_suggestions(skill_owner, tmp_path, edit)["candidates"]
    skill_owner.run_json("skill", "reject", candidate["id"])

    result = evolve_with_suggestions(
        skill_owner, tmp_path, {**edit, "replace": "list TWO changes!"}
    )

    assert not result["candidates"]
    assert "was rejected" in result["refused"][0]


def test_evolve_stages_nothing_when_skill_was_deleted(skill_owner, tmp_path):
    skill_owner.run_json("skill", "delete", SKILL_NAME)
    creation = {"kind": "creation", "description": "Write notes.", "content": "List changes."}

    assert "was deleted" in evolve_with_suggestions(skill_owner, tmp_path, creation)["refused"][0]


@pytest.mark.slow
def test_improve_requires_manual_promotion_when_lesson_was_retired(lesson_owner):
    lesson_owner.run_json("skill", "retire", get_lesson_id(lesson_owner), "--reason", "wrong")

    result = improve_skill(lesson_owner)

    assert not result["promoted"]
    assert "was retired" in result["next_step"]
    assert lesson_owner.run_json("skill", "promote", result["candidate"])["state"] == "promoted"


def test_promote_refuses_rejected_edit_when_retry_gives_no_verdict(skill_owner):
    flags = ("--find", "List", "--replace", "Name", "--propose")
    candidate_id = skill_owner.run_json("skill", "patch", SKILL_NAME, *flags)["candidate"]
    improve_skill(skill_owner, "--staged", candidate_id)

    retry = improve_skill(skill_owner, "--staged", candidate_id, setup_code="sys.exit(1)")

    assert retry["reason"] == "runner-failure"
    assert retry["state"] == "rejected"
    assert "no accepted trial" in run_failing_command(skill_owner, "promote", candidate_id)
