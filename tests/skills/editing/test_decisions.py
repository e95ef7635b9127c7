"""Tests of promotion under each policy, and of retirement."""

import pytest

from evox_git.api.skills.tools import skill_manage
from evox_git.errors import GuardError
from tests.support.skills import (
    LESSONS,
    SKILL_NAME,
    create_skill,
    get_failed_rules,
    improve_skill,
    read_tree,
    run_failing_command,
    sync_skill_files,
)

INELIGIBLE_MESSAGE = "does not let"


def set_skill_policy(user, *settings, pool="."):
    user.run_json("policy", "--pool", pool, *(f"--skills={setting}" for setting in settings))


def get_only_candidate_id(user):
    [candidate] = user.run_json("skill", "candidates")["candidates"]
    return candidate["id"]


def test_retire_withdraws_lesson_permanently_and_keeps_tombstone(lesson_owner):
    lesson_id = lesson_owner.run_json("skill", "show", SKILL_NAME)["lessons"][0]["id"]
    error = run_failing_command(lesson_owner, "retire", lesson_id, "--reason", "boring")
    assert "reason `boring` is unknown" in error

    flags = ("--reason", "Stale", "--detail", "The form changed.")
    lesson_owner.run_json("skill", "retire", lesson_id, *flags)

    assert sync_skill_files(lesson_owner).keys() == {"SKILL.md", ".evox-sync.json"}
    assert len(read_tree(lesson_owner.home / "personal" / "skills" / SKILL_NAME / "lessons")) == 1
    assert lesson_owner.run_json("skill", "show", lesson_id)["ending"]["cause"] == "stale"
    assert "retired" in run_failing_command(lesson_owner, "promote", lesson_id)
    verification = lesson_owner.run_json("skill", "verify")
    assert verification == {"ok": True, "skills": 1, "lessons": 0, "findings": []}


def test_promote_fails_when_skill_changed_after_trial_or_proposal(trial_owner):
    lesson_id = get_only_candidate_id(trial_owner)
    edit = trial_owner.run_json("skill", "edit", SKILL_NAME, "--content", "Sort them.", "--propose")
    trial_owner.run_json("skill", "edit", SKILL_NAME, "--content", "Group them.")

    for candidate_id in (lesson_id, edit["candidate"]):
        assert "has changed since" in run_failing_command(trial_owner, "promote", candidate_id)

    trial_owner.run_json("skill", "rollback", SKILL_NAME)
    assert trial_owner.run_json("skill", "promote", lesson_id)["state"] == "promoted"
    trial_owner.run_json("skill", "reject", edit["candidate"], "--reason", "Superseded.")
    assert trial_owner.run_json("skill", "candidates")["candidates"] == []
    trial_owner.run_json("skill", "delete", SKILL_NAME)
    assert not get_failed_rules(trial_owner)


def test_promote_fails_when_trial_does_not_meet_policy(trial_owner):
    lesson_id = get_only_candidate_id(trial_owner)

    def get_promotion_error(*settings):
        set_skill_policy(trial_owner, *settings, pool="personal")
        return run_failing_command(trial_owner, "promote", lesson_id)

    assert INELIGIBLE_MESSAGE in get_promotion_error(f"allow={SKILL_NAME}", f"deny={SKILL_NAME}")
    assert "repeats=2" in get_promotion_error("deny=", "repeats=2")
    assert "regressions=20" in get_promotion_error("repeats=1", "regressions=20")


@pytest.mark.slow
def test_policy_blocks_new_lessons_but_keeps_promoted_ones_when_skill_is_excluded(maintainer):
    set_skill_policy(maintainer, f"allow={SKILL_NAME}")
    improve_skill(maintainer)

    for settings in ([f"deny={SKILL_NAME}"], ["deny=", "allow=deploy"]):
        set_skill_policy(maintainer, *settings)
        error = run_failing_command(maintainer, "improve", SKILL_NAME, "--lesson", LESSONS["link"])
        assert INELIGIBLE_MESSAGE in error

    assert not get_failed_rules(maintainer)
    assert len(sync_skill_files(maintainer)) == 3  # SKILL.md, the marker and the first lesson.


@pytest.mark.slow
def test_policy_delays_promotion_when_review_repeats_or_cooldown_is_set(maintainer):
    set_skill_policy(maintainer, "review=promotion", "cooldown_hours=24")
    first_trial = improve_skill(maintainer)
    assert first_trial["state"] == "needs-review"
    assert first_trial["promoted"] is False

    set_skill_policy(maintainer, "review=risky", "repeats=2")
    assert "repeats=2" in run_failing_command(maintainer, "promote", first_trial["candidate"])
    second_trial = improve_skill(maintainer, "--staged", first_trial["candidate"])
    assert second_trial["runs"] == first_trial["runs"] + 2

    assert "24 h between" in improve_skill(maintainer, topic="link")["next_step"]
    assert not get_failed_rules(maintainer)


@pytest.mark.slow
def test_staging_rejects_broken_link_and_requires_allow_for_risky_candidate(maintainer, pool):
    set_skill_policy(maintainer, "trial=all")
    with maintainer.activate(), pytest.raises(GuardError, match="links to steps"):
        skill_manage("edit", SKILL_NAME, content="Follow [the steps](steps.md).")
    content = f"{LESSONS['date']} See https://example.com/style."
    edit_id = maintainer.run_json("skill", "edit", SKILL_NAME, "--content", content)["candidate"]
    assert "no accepted trial" in run_failing_command(maintainer, "promote", edit_id)
    error = improve_skill(maintainer, "--staged", edit_id, exit_code=1)["error"]
    assert "new web site" in error["cause"]

    maintainer.run_json("skill", "allow", edit_id)

    assert improve_skill(maintainer, "--staged", edit_id)["promoted"]
    assert content in (pool / "skills" / SKILL_NAME / "SKILL.md").read_text("utf-8")
    assert not get_failed_rules(maintainer)


def test_create_only_proposes_when_policy_is_peer(skill_owner):
    skill_owner.run_json("policy", "--pool", "personal", "--approve", "peer")

    creation = create_skill(skill_owner, name="deploy")

    assert "E_TRUST" in run_failing_command(skill_owner, "promote", creation["candidate"])
    assert sync_skill_files(skill_owner, "deploy") == {}


@pytest.mark.slow
@pytest.mark.parametrize("approval_policy", ["peer", "maintainer"])
def test_promote_requires_authorized_member(maintainer, pool, create_user, approval_policy):
    author = create_user("author")
    author.cwd = pool
    maintainer.run_json("member", "add", "author", author.key)
    maintainer.run_json("policy", "--approve", approval_policy)

    lesson = improve_skill(author)
    creation = create_skill(author, "--shareable", name="deploy")

    assert lesson["verdict"] == "accepted"
    assert lesson["promoted"] is False
    assert not (pool / "skills" / "deploy").exists()
    for candidate_id in (lesson["candidate"], creation["candidate"]):
        assert "E_TRUST" in run_failing_command(author, "promote", candidate_id)
        assert maintainer.run_json("skill", "promote", candidate_id)["state"] == "promoted"
    maintainer.run_json("skill", "rollback", "deploy")
    assert not (pool / "skills" / "deploy").exists()
    assert not get_failed_rules(maintainer)
