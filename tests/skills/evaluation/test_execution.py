"""Retries, resumption, included paths and the recorded evidence of a trial."""

import os
import sys

import pytest

from evox_git.errors import InputError
from evox_git.trials.workspace import snapshot_project
from tests.support.skills import (
    LESSONS,
    SKILL_NAME,
    get_failed_rules,
    improve_skill,
    write_bank,
    write_runner,
)
from tests.support.users import run_git

# The runner fails on the calls whose numbers are in `failing_calls`.
FAIL_CALLS_CODE = """
open({counter!r}, "a").write("x")
if os.path.getsize({counter!r}) in {failing_calls!r}:
    sys.exit("Rate limited")
"""
DRAFT_AND_JUDGE_CODE = """
if os.environ["EVOX_PURPOSE"] == "proposal":
    print('{"diagnosis": "No form is named.", "lesson": "Write dates in ISO form."}')
    sys.exit()
if os.environ["EVOX_PURPOSE"] == "judge":
    print("FAIL: Too long, like /home/mkowalczyk/notes.md.")
    sys.exit()
"""
REQUIRE_VENV_CODE = """
if "date" in prompt and not os.path.exists(".venv/tool"):
    print("sh: .venv/tool: No such file or directory")
    sys.exit()
"""


def run_improve(user, *flags, **options):
    return user.run_json("skill", "improve", SKILL_NAME, *flags, **options)


def test_improve_retries_run_when_runner_fails_once(skill_owner, tmp_path):
    code = FAIL_CALLS_CODE.format(counter=str(tmp_path / "calls"), failing_calls=[3])

    assert improve_skill(skill_owner, setup_code=code)["promoted"]


def test_improve_resumes_on_planned_cases_when_trial_was_interrupted(skill_owner, tmp_path):
    counter = tmp_path / "calls"
    code = FAIL_CALLS_CODE.format(counter=str(counter), failing_calls=[6, 7, 8])
    runner = write_runner(tmp_path, code)
    bank = write_bank(tmp_path, prompt="Date /home/mkowalczyk/notes.md.")
    first = run_improve(
        skill_owner, "--lesson", LESSONS["date"], "--bank", bank, "--runner", runner
    )
    bank.unlink()

    second = run_improve(skill_owner, "--staged", first["candidate"], "--runner", runner)

    assert first["reason"] == "runner-failure"
    assert second["promoted"]
    assert second["reused_runs"] == 5
    assert counter.stat().st_size == 12 + 3
    assert not get_failed_rules(skill_owner)


def test_improve_abstains_until_ignored_path_is_included(skill_owner, tmp_path):
    project = tmp_path / "project"
    (project / ".venv").mkdir(parents=True)
    (project / ".venv" / "tool").touch()
    (project / ".gitignore").write_text(".venv/\n", encoding="utf-8")
    run_git(project, "init")

    first = improve_skill(skill_owner, setup_code=REQUIRE_VENV_CODE, cwd=project)
    second = improve_skill(
        skill_owner, "--include", ".venv", setup_code=REQUIRE_VENV_CODE, cwd=project
    )

    assert first["verdict"] == "abstained"
    assert "ignored path .venv" in first["warnings"][-1]
    assert second["promoted"]


@pytest.mark.skipif(os.name == "nt", reason="Creating a symbolic link needs a privilege.")
def test_snapshot_keeps_outside_link_when_path_is_included(tmp_path):
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv" / "python").symlink_to(sys.executable)

    with snapshot_project(tmp_path, included_paths=[".venv"]) as snapshot:
        assert (snapshot.root / ".venv" / "python").samefile(sys.executable)


@pytest.mark.parametrize("path", ["missing", ".."])
def test_snapshot_raises_when_included_path_is_not_in_project(tmp_path, path):
    with pytest.raises(InputError, match="included path"), snapshot_project(tmp_path, (), [path]):
        pass


def test_show_prints_diagnosis_cases_runs_and_masked_judge_reason(skill_owner, tmp_path):
    bank = write_bank(tmp_path, rubric="Be terse.")
    runner = write_runner(tmp_path, DRAFT_AND_JUDGE_CODE)
    result = run_improve(skill_owner, "--bank", bank, "--runner", runner)

    output = skill_owner.run("skill", "show", result["candidate"]).stdout

    assert LESSONS["date"] in output
    assert "Diagnosis: No form is named." in output
    assert "Case date: Write the date." in output
    assert "incumbent: fail, fail, fail, fail" in output
    assert "judge: fail (Too long" in output
    assert "mkowalczyk" not in run_git(skill_owner.home / "personal", "log", "--patch")
    assert not get_failed_rules(skill_owner)
