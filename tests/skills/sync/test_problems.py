"""Tests of the installed copies: their verification, and the copies that hide them."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from evox_git.api.skills.tools import skill_manage
from tests.support.skills import SKILL_NAME, sync_skill_files


@pytest.mark.parametrize(
    ("damage_copy", "expected_rule"),
    [
        (lambda directory: (directory / "SKILL.md").write_bytes(b"Other."), "edited-copy"),
        (shutil.rmtree, "missing-copy"),
    ],
)
def test_verify_fails_when_installed_copy_differs(
    skill_owner, tmp_path, damage_copy, expected_rule
):
    skill_owner.run_json("skill", "sync", "--to", tmp_path / "out")
    assert skill_owner.run_json("skill", "verify")["ok"]
    damage_copy(tmp_path / "out" / SKILL_NAME)

    [finding] = skill_owner.run_json("skill", "verify", exit_code=1)["findings"]

    assert finding["rule"] == expected_rule


def test_patch_updates_directory_when_it_was_synced_with_to(skill_owner, tmp_path):
    skill_owner.run_json("skill", "sync", "--to", tmp_path / "out")

    skill_owner.run_json("skill", "patch", SKILL_NAME, "--find", "List", "--replace", "Group")

    assert b"Group" in (tmp_path / "out" / SKILL_NAME / "SKILL.md").read_bytes()


def test_sync_names_original_when_pi_would_load_it_instead(skill_owner):
    original = Path.home() / ".pi" / "agent" / "skills" / SKILL_NAME
    original.mkdir(parents=True)
    (original / "SKILL.md").write_bytes(b"Old.")

    [warning] = skill_owner.run_json("skill", "sync")["warnings"]

    assert str(original) in warning


def test_sync_installs_slash_commands_only_for_their_hosts(skill_owner):
    skill_owner.run_json("skill", "sync")

    for directory in (".claude", ".agents"):
        document = (Path.home() / directory / "skills" / "skill-improve" / "SKILL.md").read_bytes()
        assert b"\ndisable-model-invocation: true\n" in document
    assert sync_skill_files(skill_owner, "skill-improve") == {}


def test_hook_counts_use_when_pi_expands_skill_command(skill_owner):
    sync_skill_files(skill_owner)
    prompt = f'<skill name="{SKILL_NAME}" location="SKILL.md">\nList the changes.\n</skill>'
    event = {"type": "before_agent_start", "session_id": "one", "prompt": prompt}

    skill_owner.start_process("hook", "pi", stdin=subprocess.PIPE).communicate(json.dumps(event))

    [skill] = skill_owner.run_json("skill", "stats")["skills"]
    assert skill["uses"] == 1


def test_skill_manage_accepts_skill_name_alias(skill_owner):
    with skill_owner.activate():
        assert skill_manage("inspect", skillName=SKILL_NAME)["name"] == SKILL_NAME


def test_doctor_warns_with_working_remedy_when_installed_copy_is_missing(skill_owner, tmp_path):
    skill_owner.run_json("skill", "sync", "--to", tmp_path / "out")
    shutil.rmtree(tmp_path / "out" / SKILL_NAME)
    [fault] = [
        item for item in skill_owner.run_json("doctor")["faults"] if item["check"] == "skills"
    ]
    assert (fault["level"], fault["rule"]) == ("warning", "missing-copy")
    skill_owner.run_json(*shlex.split(fault["mend"])[1:])
    assert skill_owner.run_json("doctor")["checks"]["skills"] == "ok"
