"""End-to-end tests with real host programs, and a scripted model that follows its skills."""

import re

import pytest

from tests.support.real_hosts import HOST_PROGRAMS, create_host_sandbox
from tests.support.scripted_model import ShellCall, ToolCall
from tests.support.skills import (
    LESSONS,
    PLACEBO,
    SKILL_NAME,
    create_skill,
    improve_skill,
    read_tree,
    write_bank,
)
from tests.support.teams import Team
from tests.support.users import run_git

pytestmark = pytest.mark.hosts


def answer_from_skill(request):
    """Load the skill with the host's own mechanism, then answer according to its text."""
    if request.tool_results:
        return "Notes. 2027-01-02" if "ISO form" in request.text else "Notes. "
    if request.host == "claude":
        return ToolCall("Skill", {"skill": SKILL_NAME})
    if request.host == "codex":
        return ShellCall(f"cat ~/.agents/skills/{SKILL_NAME}/SKILL.md")
    path = re.search(rf"/[^\s<>]*/{SKILL_NAME}/SKILL\.md", request.text)[0]
    return ToolCall("read", {"path": path})


def run_evox(sandbox, *arguments):
    process = sandbox.run_command("evox", *arguments)
    assert process.returncode == 0, process.stderr
    return process.stdout


def test_accepted_lesson_reaches_colleague_and_rollback_removes_it(tmp_path, create_user):
    team = Team(tmp_path, create_user)
    create_skill(team.maintainer, "--shareable")
    author = team.clone_pool(team.add_member("author"))
    run_git(author.cwd, "switch", "--quiet", "--create", "lesson")
    with create_host_sandbox(tmp_path / "sandbox", "pi") as sandbox:
        sandbox.model.script = answer_from_skill

        def sync_as_colleague():
            run_evox(sandbox, "pull", str(team.remote), "--tier", "official")
            run_evox(sandbox, "skill", "sync")
            return read_tree(sandbox.home / ".agents" / "skills" / SKILL_NAME)

        def evaluate_lesson(lesson):
            flags = ("--lesson", lesson, "--bank", write_bank(tmp_path), "--runner", "pi")
            with sandbox.use_environment():
                return author.run_json("skill", "improve", SKILL_NAME, *flags)

        original_files = sync_as_colleague()
        assert "SKILL.md" in original_files
        assert evaluate_lesson(PLACEBO)["verdict"] == "rejected"
        result = evaluate_lesson(LESSONS["date"])
        assert result["verdict"] == "accepted"
        assert result["tokens"] > 0
        run_git(author.cwd, "push", "--quiet", "origin", "lesson")
        team.merge_branch("lesson")

        assert PLACEBO not in str(sync_as_colleague())
        output = sandbox.run_host("pi", "Write the date.").stdout
        assert "2027-01-02" in output.rpartition("Notes. ")[2]

        team.maintainer.run_json("skill", "rollback", result["candidate"])
        team.push()
        assert sync_as_colleague() == original_files


@pytest.mark.parametrize("host", HOST_PROGRAMS)
def test_host_loads_synced_skill_and_use_is_counted(tmp_path, create_user, host):
    with create_host_sandbox(tmp_path / "sandbox", host) as sandbox:
        sandbox.model.script = answer_from_skill
        user = create_user("user")
        user.home = sandbox.home / "evox"
        user.cwd = sandbox.project
        create_skill(user)
        improve_skill(user)
        run_evox(sandbox, "install", "claude-code" if host == "claude" else host, "--yes")
        run_evox(sandbox, "skill", "sync")

        sandbox.run_host(host, "Write the date.")

        assert LESSONS["date"] in sandbox.model.requests[-1].text
        assert user.run_json("skill", "stats")["skills"][0]["uses"] == 1
        # The command finds the host's transcript for this project, which contains no failure.
        diagnosis = run_evox(sandbox, "skill", "improve", SKILL_NAME, "--diagnose")
        assert diagnosis.strip() == "0 cases for a trial."
