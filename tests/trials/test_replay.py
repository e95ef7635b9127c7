"""Replaying a trial, with a scripted command as the runner."""

import pytest

from evox_git.errors import UsageError
from evox_git.pool.skills.verdict import Verdict, decide_next_step
from evox_git.trials.bank import Case
from evox_git.trials.budget import Budget
from evox_git.trials.replay import ReplaySpec, format_progress, replay_trial
from evox_git.trials.runner import Runner
from evox_git.trials.workspace import snapshot_project

CASES = [
    Case(id="zone", prompt="Which zone?", checks=[{"kind": "contains", "value": "UTC"}]),
    Case(id="tone", prompt="Which tone?", checks=[{"kind": "not-contains", "value": "!"}]),
]
AGENT_HEADER = """
import json
skill_path = os.path.join(os.environ["EVOX_SKILLS_DIR"], "dates", "SKILL.md")
skill_text = open(skill_path).read() if purpose == "task" else ""

def write_report(**fields):
    with open(os.environ["EVOX_REPORT"], "w") as file:
        json.dump(fields, file)
"""


@pytest.fixture
def run_trial(create_command, tmp_path):
    """A function that runs a trial in which only the candidate's skill mentions UTC.

    The agent is the Python `source`, which can use the names that AGENT_HEADER defines.
    """
    incumbent = tmp_path / "incumbent"
    candidate = tmp_path / "candidate"
    for directory, text in ((incumbent, "Write dates."), (candidate, "Write dates in UTC.")):
        (directory / "dates").mkdir(parents=True)
        (directory / "dates" / "SKILL.md").write_text(text, encoding="utf-8")
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "notes.txt").write_bytes(b"original")

    def run_trial(source, cases=CASES, on_run=lambda run, meter: None, **options):
        runner = Runner(create_command(AGENT_HEADER + source))
        with snapshot_project(tmp_path / "project") as snapshot:
            spec = ReplaySpec(cases, incumbent, candidate, runner, snapshot, **options)
            return replay_trial(spec, on_run)

    return run_trial


def test_replay_accepts_effective_lesson_with_reproducible_verdict(run_trial):
    lines = []

    report = run_trial(
        "print(skill_text)", on_run=lambda run, meter: lines.append(format_progress(run, meter))
    )

    assert report.verdict == Verdict("accepted", "improved", "zone")
    assert decide_next_step(["zone", "tone"], [run.result for run in report.runs]) == report.verdict
    assert report.meter.run_count == 12
    assert len(lines) == 12
    assert lines[2].endswith("zone, incumbent: fail: Failed checks: contains 'UTC'.")


def test_replay_gives_each_run_new_copies_of_project_and_skill(run_trial, tmp_path):
    source = """
assert open("notes.txt").read() == "original"
os.remove("notes.txt")
os.remove(skill_path)
print(skill_text)
"""

    assert run_trial(source).verdict.kind == "accepted"
    assert (tmp_path / "project" / "notes.txt").read_bytes() == b"original"


@pytest.mark.parametrize(
    ("reply", "expected_reason"),
    [("PASS", "improved"), ("FAIL: too long", "judge-failed"), ("Hmm.", "runner-failure")],
)
def test_replay_gives_judge_rubric_and_candidate_answer(run_trial, reply, expected_reason):
    source = f"""
if purpose == "judge":
    assert "Be brief." in prompt
    assert "in UTC" in prompt
    print({reply!r})
else:
    print(skill_text)
"""

    report = run_trial(source, rubric="Be brief.")

    assert report.verdict.reason == expected_reason
    assert report.runs[-1].output.answer == reply


def test_replay_abstains_when_incumbent_run_crashes(run_trial):
    report = run_trial("print(skill_text) if 'UTC' in skill_text else sys.exit('Rate limited')")

    assert report.verdict == Verdict("abstained", "runner-failure", "zone")
    assert "Rate limited" in report.runs[-1].detail


@pytest.mark.parametrize(
    ("budget", "expected_reason"),
    [(Budget(run_seconds=0.2), "runner-failure"), (Budget(total_seconds=0.2), "over-budget")],
)
def test_replay_abstains_when_run_times_out(run_trial, budget, expected_reason):
    report = run_trial("import time; time.sleep(600)", budget=budget)

    assert report.verdict.reason == expected_reason


def test_replay_starts_no_run_when_cost_limit_is_reached(run_trial):
    report = run_trial("write_report(cost=0.4); print(skill_text)", budget=Budget(dollars=1))

    assert report.verdict.reason == "over-budget"
    assert report.meter.run_count == 3
    assert str(report.meter).endswith("$1.20")


@pytest.mark.parametrize("limit", [0, -1, float("nan"), float("inf")])
def test_budget_rejects_limit_that_is_not_positive_and_finite(limit):
    with pytest.raises(UsageError):
        Budget(run_seconds=limit)


def test_replay_scores_tool_errors_when_case_has_no_checks(run_trial):
    cases = [Case(id="first", prompt="Do it."), Case(id="second", prompt="Do that.")]
    source = "write_report(errors=[] if 'UTC' in skill_text else ['bad date'])"

    assert run_trial(source, cases).verdict.kind == "accepted"
    assert "needs a case bank" in run_trial("print(skill_text)", cases).runs[-1].detail
