"""Skill usage counts, reminders, reviews and suspicions, driven by hook payloads."""

import itertools
import time
from pathlib import Path

import pytest

from evox_git import background
from tests.support.fake_hosts import NO_OUTPUT, ClaudeCode, read_journal
from tests.support.skills import SKILL_NAME, create_skill, improve_skill, write_runner

SECONDS_PER_DAY = 86_400
LONG_PROMPT = "Write the release notes for 2.0, please."
_prompt_numbers = itertools.count()


@pytest.fixture
def skill_owner(user, tmp_path, monkeypatch):
    """`user` with one personal skill and default host directories, outside any pool."""
    for name in ("CLAUDE_CONFIG_DIR", "HERMES_HOME"):
        monkeypatch.delenv(name, raising=False)
    user.cwd = tmp_path / "project"
    user.cwd.mkdir()
    create_skill(user)
    return user


def run_turn(host, prompt=None):
    """Submit `prompt` (by default a unique one) and stop. Return the text of both responses."""
    prompt_output = host.submit_prompt(prompt or f"Step {next(_prompt_numbers)}.")
    return prompt_output.text, host.stop_turn().text


def get_prompt_notice(host, prompt=None):
    """Run a turn, and return the text of the response to its prompt."""
    prompt_text, _ = run_turn(host, prompt)
    return prompt_text


def get_stop_notice(host):
    """Run a turn, and return the text of the response to its stop."""
    _, stop_text = run_turn(host)
    return stop_text


def advance_clock(monkeypatch, days):
    get_time = time.time
    monkeypatch.setattr(time, "time", lambda: get_time() + days * SECONDS_PER_DAY)


def test_skill_tool_records_use_in_journal(claude):
    claude.finish_tool("Skill", {"skill": "release-notes"})
    assert [event["skill"] for event in read_journal("skill-use")] == ["release-notes"]


def test_skill_load_counts_once_per_turn_for_each_method(skill_owner, claude):
    skill_owner.run_json("skill", "sync")
    skill_file = Path.home() / ".agents" / "skills" / SKILL_NAME / "SKILL.md"
    tool_calls = [
        ("Skill", {"skill": SKILL_NAME}),
        ("Read", {"file_path": str(skill_file)}),
        ("Bash", {"command": f"sed -n 1,200p '{skill_file}'"}),
        ("Read", {"file_path": str(skill_file.with_name("other.md"))}),  # not a load
    ]
    for tool, arguments in tool_calls:
        run_turn(claude)
        claude.finish_tool(tool, arguments)
        claude.finish_tool(tool, arguments)
    run_turn(claude, f"/{SKILL_NAME} for 2.0")

    assert skill_owner.run_json("skill", "stats")["skills"][0]["uses"] == 4


def test_reminder_lists_idle_skills_once_per_week(skill_owner, claude, monkeypatch):
    for name in ("deploy", "disabled"):
        create_skill(skill_owner, name=name)
    skill_owner.run_json("skill", "disable", "disabled")
    skill_owner.run_json("skill", "sync")
    assert get_prompt_notice(claude) == ""
    advance_clock(monkeypatch, days=31)
    claude.finish_tool("Skill", {"skill": "deploy"})

    assert f"30 days or more: {SKILL_NAME}. " in get_prompt_notice(claude)
    assert get_prompt_notice(ClaudeCode(skill_owner, "two")) == ""
    advance_clock(monkeypatch, days=7)
    assert skill_owner.run_json("skill", "reminder", "off")["enabled"] is False
    assert get_prompt_notice(claude) == ""
    skill_owner.run_json("skill", "reminder", "on")
    assert SKILL_NAME in get_prompt_notice(claude)
    (idle_skill,) = skill_owner.run_json("skill", "reminder", "check")["skills"]
    assert idle_skill["name"] == SKILL_NAME
    assert idle_skill["idle_days"] == 38


def test_stop_requests_review_every_tenth_turn(claude):
    outputs = {}
    for turn in range(1, 21):
        claude.submit_prompt(f"Task {turn}.")
        outputs[turn] = claude.stop_turn()

    assert [turn for turn, output in outputs.items() if output != NO_OUTPUT] == [10, 20]
    for turn in (10, 20):
        assert outputs[turn].blocked
        assert "skill_manage" in outputs[turn].text


def test_review_is_requested_only_on_demand_when_turned_off(user, claude):
    user.run_json("skill", "review", "off")
    assert not any(get_stop_notice(claude) for _ in range(10))

    user.run_json("skill", "review", "now")
    assert "skill_manage" in get_prompt_notice(claude)
    assert "skill_manage" not in get_prompt_notice(claude)


def test_suspicion_stays_open_until_trial_confirms_it(skill_owner, claude):
    for content in ("Jan 2", "2027-01-02"):
        assert get_prompt_notice(claude, LONG_PROMPT) == ""
        assert claude.finish_tool("Write", {"file_path": "a.md", "content": content}) == NO_OUTPUT
    prompt_suspicion, file_suspicion = skill_owner.run_json("skill", "suspicions")["suspicions"]
    assert prompt_suspicion["kind"] == "repeated-prompt"
    assert file_suspicion["kind"] == "rewritten-file"

    result = skill_owner.run_json(
        "skill", "improve", SKILL_NAME, "--signal", prompt_suspicion["id"]
    )
    assert result["reason"] == "no-baseline"
    assert improve_skill(skill_owner, "--signal", file_suspicion["id"])["promoted"]
    assert skill_owner.run_json("skill", "suspicions")["suspicions"] == [prompt_suspicion]


def test_prompt_reports_suspicion_when_skill_was_used(skill_owner, claude):
    run_turn(claude, LONG_PROMPT)
    claude.finish_tool("Skill", {"skill": SKILL_NAME})

    notice = get_prompt_notice(claude, LONG_PROMPT)

    suspicion = skill_owner.run_json("skill", "suspicions")["suspicions"][0]
    assert f"--signal {suspicion['id']}" in notice


def test_stop_starts_evolution_at_threshold_when_enabled(
    skill_owner, claude, tmp_path, monkeypatch
):
    started_commands = []
    monkeypatch.setattr(background, "run_detached", lambda *argv: started_commands.append(argv))
    for _ in range(3):
        run_turn(claude)
    status = skill_owner.run_json("skill", "evolve", "--automatic")
    assert status == {"enabled": False, "last_run": None}

    runner = write_runner(tmp_path)
    skill_owner.run_json("skill", "evolve", "--enable", "--threshold", "2", "--runner", runner)
    for _ in range(5):
        run_turn(claude)
    skill_owner.run_json("skill", "evolve", "--disable")
    run_turn(claude)

    assert started_commands == [("evox_git", "skill", "evolve", "--automatic")] * 2
