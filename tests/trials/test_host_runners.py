"""The three host runners, with the real programs and a scripted model."""

import re
import time

import pytest

from evox_git.pool.skills.verdict import Arm, RunRequest
from evox_git.trials.bank import Case
from evox_git.trials.budget import UsageMeter
from evox_git.trials.replay import ReplaySpec, execute_run, replay_trial
from evox_git.trials.runner import Runner, RunPurpose
from evox_git.trials.workspace import snapshot_project
from tests.support.real_hosts import HOST_PROGRAMS, create_host_sandbox
from tests.support.scripted_model import ApiError, ShellCall, ToolCall, make_script
from tests.support.users import GENES

pytestmark = [pytest.mark.hosts, pytest.mark.parametrize("host", HOST_PROGRAMS)]


@pytest.fixture
def sandbox(host, tmp_path):
    with create_host_sandbox(tmp_path / "sandbox", host) as sandbox, sandbox.use_environment():
        yield sandbox


def write_skill(skills_directory, name="release-notes", body="Write release notes."):
    """Create the skill `name` in `skills_directory`, and return `skills_directory`."""
    (skills_directory / name).mkdir(parents=True)
    text = f"---\nname: {name}\ndescription: The way to do {name}.\n---\n{body}\n"
    (skills_directory / name / "SKILL.md").write_text(text, encoding="utf-8")
    return skills_directory


def test_run_task_reports_answer_tool_errors_and_usage(host, sandbox):
    sandbox.model.script = make_script(
        ShellCall("echo Error: harmless"),
        ShellCall("cat absent.txt"),
        ShellCall("echo $EVOX_HOOKS"),
        "It is 42.",
    )

    output = Runner(host).run_task("--help me, 你好", sandbox.project, None, 60)

    assert output.answer == "It is 42."
    assert output.failure == ""
    assert output.error_count == 1
    assert "--help me, 你好" in sandbox.model.requests[0].text
    _, failed_call, environment_call = output.tool_uses
    assert "cat absent.txt" in failed_call.action
    assert "No such file" in failed_call.output
    assert environment_call.output.strip() == "off"
    assert output.tokens > sum(len(request.text) // 4 for request in sandbox.model.requests)
    assert (output.cost is None) == (host == "codex")


def test_run_task_exposes_arm_skills_but_not_installed_skills(host, sandbox, tmp_path):
    for root in (sandbox.home, sandbox.project):
        for directory in (".agents/skills", ".claude/skills"):
            write_skill(root / directory, "installed-skill")
    arm_directory = write_skill(tmp_path / "arm")

    with snapshot_project(sandbox.project) as snapshot:
        Runner(host).run_task("Hello.", snapshot.copy_to(tmp_path / "copy"), arm_directory, 60)

    request_text = sandbox.model.requests[-1].text
    assert "The way to do release-notes." in request_text
    assert "installed-skill" not in request_text


def test_run_task_reports_failure_when_model_returns_error(host, sandbox):
    sandbox.model.script = make_script(ApiError(400, "No credit left."))

    output = Runner(host).run_task("Hello.", sandbox.project, None, 60)

    assert "No credit left." in output.failure


def test_run_query_cannot_change_files(host, sandbox):
    target_path = sandbox.project / "changed"
    sandbox.model.script = make_script(ShellCall(f"touch {target_path}"), "PASS")

    output = Runner(host).run_query("Judge this.", RunPurpose.JUDGE, 60)

    assert output.answer == "PASS"
    assert output.failure == ""
    assert not target_path.exists()


def test_run_task_gets_no_gene_from_installed_hooks(host, sandbox):
    gene = GENES["yaml"]
    field_flags = [f"--{name}={text}" for name, text in gene.items()]
    sandbox.run_command("evox", "deposit", *field_flags, "--auto-approve").check_returncode()
    host_name = "claude-code" if host == "claude" else host
    sandbox.run_command("evox", "install", host_name, "--project", "--yes").check_returncode()
    sandbox.run_command("evox", "install", host_name, "--yes").check_returncode()
    failing_call = ShellCall(f'echo "{gene["error"]}"; exit 1')
    sandbox.model.script = lambda request: "Done." if request.tool_results else failing_call
    sandbox.run_host(host, "Start it.")
    assert gene["fix"] in sandbox.model.requests[-1].text
    command = "codex --dangerously-bypass-hook-trust" if host == "codex" else host

    output = Runner(command).run_task("Start it.", sandbox.project, None, 60)

    assert output.answer == "Done."
    assert gene["fix"] not in sandbox.model.requests[-1].text


def test_run_task_kills_tool_command_on_timeout(host, sandbox):
    heartbeat_path = sandbox.project / "heartbeat"
    loop = "for n in $(seq 600); do echo >> heartbeat; sleep 0.1; done"
    sandbox.model.script = make_script(ShellCall(loop))

    output = Runner(host).run_task("Wait.", sandbox.project, None, 8)

    size_after_timeout = heartbeat_path.stat().st_size
    time.sleep(0.5)
    assert output.timed_out
    assert heartbeat_path.stat().st_size == size_after_timeout


@pytest.mark.parametrize(("command", "expected"), [("echo same", "fail"), ("mktemp -p .", "pass")])
def test_execute_run_fails_only_when_repeated_call_gives_same_output(
    host, sandbox, tmp_path, command, expected
):
    call = ShellCall(command)
    sandbox.model.script = make_script(call, call, call, "Done.")
    case = Case(id="turn", prompt="Do it.")
    arm_directory = write_skill(tmp_path / "arm")

    with snapshot_project(sandbox.project) as snapshot:
        spec = ReplaySpec([case], arm_directory, arm_directory, Runner(host), snapshot)
        run = execute_run(
            spec, RunRequest("turn", Arm.CANDIDATE), case, [], UsageMeter(spec.budget)
        )

    assert run.result.outcome == expected


def answer_from_skill(request):
    """Reply as a model that loads the skill, then uses ISO dates only if the skill says so."""
    if request.tool_results:
        return "Dated 2027-01-02." if "ISO dates" in request.text else "Dated January 2."
    if request.host == "claude":
        return ToolCall("Skill", {"skill": re.search(r"\S*release-notes", request.text)[0]})
    return ShellCall('cat "$EVOX_SKILLS_DIR"/release-notes/SKILL.md')


@pytest.mark.parametrize(
    ("lesson", "expected"), [("Use ISO dates.", "accepted"), ("Be careful.", "rejected")]
)
def test_replay_accepts_only_effective_lesson(host, sandbox, tmp_path, lesson, expected):
    sandbox.model.script = answer_from_skill
    cases = [
        Case(id="date", prompt="Date it.", checks=[{"kind": "regex", "pattern": r"\d{4}-"}]),
        Case(id="word", prompt="Word it.", checks=[{"kind": "contains", "value": "Dated"}]),
    ]
    incumbent = write_skill(tmp_path / "incumbent")
    candidate = write_skill(tmp_path / "candidate", body=lesson)

    with snapshot_project(sandbox.project) as snapshot:
        report = replay_trial(ReplaySpec(cases, incumbent, candidate, Runner(host), snapshot))

    assert report.verdict.kind == expected
