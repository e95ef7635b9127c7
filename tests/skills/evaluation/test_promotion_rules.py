"""`verify --base` holds a promotion to the base's policy, skill text and withdrawals."""

import pytest

from tests.support.skills import LESSONS, SKILL_NAME, get_failed_rules, improve_skill
from tests.support.users import run_git


@pytest.fixture
def lesson_branch(maintainer, pool):
    """The name of a branch with a promoted lesson. `main` is checked out."""
    run_git(pool, "switch", "-c", "lesson")
    improve_skill(maintainer)
    run_git(pool, "switch", "main")
    return "lesson"


def verify_branch(user, branch):
    """Return the rules that `branch` violates against `main`."""
    run_git(user.cwd, "switch", branch)
    result = user.run("verify", "--base", "main", "--json")
    run_git(user.cwd, "switch", "main")
    return {finding["rule"] for finding in result.data["findings"]}


@pytest.mark.parametrize("review", [pytest.param("promotion", marks=pytest.mark.slow), "always"])
def test_verify_refuses_automatic_promotion_when_base_requires_review(
    maintainer, lesson_branch, review
):
    maintainer.run_json("policy", "--skills", f"review={review}")

    assert verify_branch(maintainer, lesson_branch) == {"needs-review"}


def test_verify_refuses_promotion_when_base_edited_skill(maintainer, pool, lesson_branch):
    maintainer.run_json("skill", "edit", SKILL_NAME, "--content", "Never write dates.")

    assert verify_branch(maintainer, lesson_branch) == {"changed"}
    run_git(pool, "merge", "--no-edit", lesson_branch)
    assert not get_failed_rules(maintainer)


def test_verify_refuses_concurrent_lesson_only_within_cooldown(maintainer, lesson_branch):
    improve_skill(maintainer, topic="link")
    assert not verify_branch(maintainer, lesson_branch)

    maintainer.run_json("policy", "--skills", "cooldown_hours=24")

    assert verify_branch(maintainer, lesson_branch) == {"cooldown"}


@pytest.mark.slow
def test_verify_refuses_promotion_when_base_rejected_same_text(maintainer, lesson_branch):
    staged = maintainer.run_json(
        "skill", "improve", SKILL_NAME, "--lesson", LESSONS["date"].upper()
    )
    maintainer.run_json("skill", "reject", staged["candidate"])

    assert verify_branch(maintainer, lesson_branch) == {"withdrawn"}


@pytest.mark.slow
def test_verify_accepts_reviewed_promotion_between_edits(maintainer, pool):
    maintainer.run_json("policy", "--skills", "review=promotion")
    run_git(pool, "switch", "-c", "lesson")
    maintainer.run_json("skill", "edit", SKILL_NAME, "--content", "List each change.")
    maintainer.run_json("skill", "promote", improve_skill(maintainer)["candidate"])
    maintainer.run_json("skill", "edit", SKILL_NAME, "--content", "List all changes.")

    assert not verify_branch(maintainer, "lesson")
