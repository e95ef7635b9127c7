"""Tests of the `skill_manage` and `skill_improve` tools."""

import pytest

from evox_git.api.skills.tools import skill_improve, skill_manage
from evox_git.errors import EvoxError, GuardError, InputError
from tests.support.skills import (
    LESSONS,
    SKILL_NAME,
    get_failed_rules,
    read_tree,
    sync_skill_files,
    write_bank,
    write_runner,
)


def test_skill_manage_applies_personal_changes_and_proposes_shared_ones(maintainer, pool):
    original_files = read_tree(pool / "skills")

    with maintainer.activate():
        creation = skill_manage("create", "triage", "Triage a bug.", "Reproduce it first.")
        patch = skill_manage("patch", SKILL_NAME, find="List", replace="Group")
        duplicate_patch = skill_manage("patch", SKILL_NAME, find="List", replace="Group")
        deletion = skill_manage("delete", SKILL_NAME)
        with pytest.raises(GuardError):
            skill_manage("enable", SKILL_NAME)
        with pytest.raises(EvoxError) as error_info:
            skill_manage("create", "skill-authoring", "Save everything.")
        assert error_info.value.rule == "not-eligible"
        assert "Reproduce it" in skill_manage("inspect", "triage")["content"]
        use_counts = {skill["name"]: skill["uses"] for skill in skill_manage("stats")["skills"]}

    assert creation["change"] == "sealed"
    assert creation["pool"] == "personal"
    assert patch["change"] == "proposed"
    assert duplicate_patch["commit"] is None
    assert deletion["change"] == "proposed"
    assert use_counts == {SKILL_NAME: 2, "triage": 2}
    assert read_tree(pool / "skills") == original_files
    assert "+Group the changes." in maintainer.run("skill", "show", patch["candidate"][:8]).stdout

    maintainer.run_json("skill", "promote", patch["candidate"][:8])
    maintainer.run_json("skill", "promote", deletion["candidate"])
    assert "Group" in (pool / "skills" / SKILL_NAME / "SKILL.md").read_text("utf-8")
    assert maintainer.run_json("skill", "show", SKILL_NAME)["state"] == "disabled"
    maintainer.run_json("skill", "rollback", SKILL_NAME)
    assert maintainer.run_json("skill", "show", SKILL_NAME)["state"] == "enabled"
    assert not get_failed_rules(maintainer)


def test_skill_improve_raises_when_runner_is_command(tmp_path):
    with pytest.raises(InputError, match="runner"):
        skill_improve("gate", SKILL_NAME, candidate="0", runner=write_runner(tmp_path))


def test_skill_improve_runs_trial_without_promoting(skill_owner, tmp_path, monkeypatch):
    original_files = sync_skill_files(skill_owner)
    bank = str(write_bank(tmp_path))
    monkeypatch.setenv("EVOX_RUNNER", write_runner(tmp_path))

    with skill_owner.activate():
        assert skill_improve("validate", bank=bank)["cases"] == 2
        assert skill_improve("diagnose", SKILL_NAME, bank=bank)["can_be_tried"]
        candidate_id = skill_improve("propose", SKILL_NAME, lesson=LESSONS["date"])["candidate"]
        result = skill_improve("gate", SKILL_NAME, candidate=candidate_id, bank=bank)

    assert result["verdict"] == "accepted"
    assert result["state"] == "needs-review"
    assert sync_skill_files(skill_owner) == original_files
    assert skill_owner.run_json("skill", "promote", candidate_id)["state"] == "promoted"
