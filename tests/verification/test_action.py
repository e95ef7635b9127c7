"""The action and the generated workflow, run with act. `.ci/install-act` installs the tools."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
import venv
from pathlib import Path

import pytest

from evox_git.records import yaml_reader
from tests.support.ci_jobs import (
    EVENTS,
    PROJECT_ROOT,
    copy_project,
    create_job,
    get_installed_versions,
    get_locked_versions,
)
from tests.support.users import GENES, run_git

pytestmark = pytest.mark.tools
ACTION = "example/evox-git@v1"
ACTION_FILE = PROJECT_ROOT / "action.yml"
WORKFLOW = ".github/workflows/evox.yml"
SHOW_OUTPUTS = """\
        id: evox
      - if: always()
        env:
          OUTPUTS: ok=${{ steps.evox.outputs.ok }} genes=${{ steps.evox.outputs.genes }}
        run: echo "$OUTPUTS"
"""
# A stub of actions/setup-python, which needs the network.
SETUP_PYTHON = """\
name: setup
description: Provide the given Python.
inputs:
  python-version: {{description: The requested version.}}
  update-environment: {{description: Whether to change PATH., default: "true"}}
outputs:
  python-path: {{description: The executable., value: "{python}"}}
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        echo "set up Python ${{{{ inputs.python-version }}}}"
        if ${{{{ inputs.update-environment }}}}; then echo "{python.parent}" >> "$GITHUB_PATH"; fi
"""
# Appended to a workflow: act deletes RUNNER_TEMP, and with it the action's environment.
INSPECT_JOB = """\
      - run: |
          echo "caller's python: $(command -v python)"
          cp -R "$RUNNER_TEMP"/evox.* {destination}
"""


def run_workflow(job, directory, python=sys.executable):
    """Run `job` with act, where setup-python provides `python`. Return the exit code and log."""
    (directory / "setup").mkdir()
    setup = SETUP_PYTHON.format(python=Path(python))
    (directory / "setup/action.yml").write_text(setup, encoding="utf-8")
    (setup_action,) = re.findall(r"actions/setup-python@\w+", ACTION_FILE.read_text("utf-8"))
    (directory / "event.json").write_text(json.dumps(job.payload), encoding="utf-8")
    project = copy_project(directory / "evox", outdated=True)
    command = [
        "act",
        job.event_name,
        f"--eventpath={directory / 'event.json'}",
        f"--workflows={WORKFLOW}",
        "--platform=ubuntu-latest=-self-hosted",
        "--secret=GITHUB_TOKEN=unused",
        "--no-cache-server",
        "--action-offline-mode",
        "--container-daemon-socket=-",
        f"--local-repository={ACTION}={project}",
        f"--local-repository={setup_action}={directory / 'setup'}",
    ]
    environment = {**os.environ, "ACT_DISABLE_VERSION_CHECK": "1"}
    process = subprocess.run(
        command, cwd=job.checkout, env=environment, capture_output=True, text=True
    )
    return process.returncode, process.stdout + process.stderr


def append_to_workflow(pool, text):
    with (pool / WORKFLOW).open("a", encoding="utf-8") as workflow:
        workflow.write(text)
    run_git(pool, "commit", "-am", "Extend the workflow")


def create_empty_venv(directory):
    """Create a virtual environment that has only pip, and return its interpreter."""
    venv.create(directory, with_pip=True)
    return directory / "bin/python"


def create_pool_with_branch(user, *options):
    """Return the path of a new pool and of its merged gene. The pool is on the branch `change`.

    The branch adds a gene, and Python modules that exit if the check imports them.
    """
    user.run_json("init", "pool", "--forge=github", "--forge=gitlab", *options)
    user.cwd = pool = user.cwd / "pool"
    if options:
        append_to_workflow(pool, SHOW_OUTPUTS)
    merged_gene = user.deposit("yaml", "--shareable")
    run_git(pool, "switch", "-c", "change")
    user.deposit("locked", "--shareable", approve=False)
    for module in ("evox_git", "json", "pip", "venv"):
        (pool / f"{module}.py").write_text("raise SystemExit(7)\n", encoding="utf-8")
    run_git(pool, "add", "--all")
    run_git(pool, "commit", "-m", "Add modules")
    return pool, pool / merged_gene["path"]


@pytest.mark.parametrize("is_valid", [True, False])
@pytest.mark.parametrize("event", EVENTS)
def test_action_reports_result_for_each_event(user, tmp_path, event, is_valid):
    pool, gene_path = create_pool_with_branch(user, "--source", f"https://github.com/{ACTION}")
    if not is_valid:
        gene_path.write_bytes(
            gene_path.read_bytes().replace(b"install PyYAML", b"install PyYAML-fast")
        )
        run_git(pool, "commit", "-am", "Edit")
    exit_code, log = run_workflow(create_job(event, pool, tmp_path / "job"), tmp_path)
    assert exit_code == (0 if is_valid else 1), log
    assert f"ok={str(is_valid).lower()} genes=1" in log
    assert ("title=signature/bad-signature" in log) != is_valid
    assert "Genes that will not be recalled" in log


@pytest.mark.parametrize("python_input", ["", sys.executable], ids=["default", "given"])
def test_action_uses_lock_when_python_has_other_versions(user, tmp_path, python_input):
    pool, _ = create_pool_with_branch(user, "--source", f"https://github.com/{ACTION}")
    set_python_input(pool, python_input)
    append_to_workflow(pool, INSPECT_JOB.format(destination=tmp_path / "environment"))
    exit_code, log = run_workflow(create_job("pull_request", pool, tmp_path / "job"), tmp_path)
    assert exit_code == 0, log
    assert "ok=true genes=1" in log, log
    assert ("set up Python 3.14" in log) == (not python_input)
    assert f"caller's python: {shutil.which('python') or ''}\n" in log
    installed = get_installed_versions(tmp_path / "environment/bin/python")
    assert installed == get_locked_versions(tmp_path / "evox")


def test_action_names_input_when_python_is_unusable(user, tmp_path):
    pool, _ = create_pool_with_branch(user, "--source", f"https://github.com/{ACTION}")
    set_python_input(pool, "python2.0")
    exit_code, log = run_workflow(create_job("pull_request", pool, tmp_path / "job"), tmp_path)
    assert exit_code == 1, log
    assert "python=python2.0 is not Python 3.14 or later" in log, log


def run_steps(user, tmp_path, steps):
    """Run a pull request's job that has `steps`, where POOL_ID stands for the pool's id."""
    pool, _ = create_pool_with_branch(user, "--source", f"https://github.com/{ACTION}")
    user.deposit("shallow", "--shareable")  # approved, but only on the pull request's branch
    header = (pool / WORKFLOW).read_text(encoding="utf-8").partition(f"      - uses: {ACTION}")[0]
    steps = steps.replace("POOL_ID", user.run_json("verify")["pool"])
    (pool / WORKFLOW).write_text(header + textwrap.indent(steps, "      "), encoding="utf-8")
    run_git(pool, "commit", "-am", "Replace the steps")
    run_git(pool, "switch", "main")  # the remote's HEAD names its default branch
    return run_workflow(create_job("pull_request", pool, tmp_path / "job"), tmp_path)


def test_action_reports_default_branch_fix_when_earlier_step_failed(user, tmp_path):
    steps = f"""\
- shell: bash
  run: |
    echo "{GENES["shallow"]["error"]}" > test.log
    (echo "{GENES["yaml"]["error"]}"; exit 3) 2>&1 | tee -a test.log
- if: failure()
  uses: {ACTION}
  with: {{mode: recall, log: test.log}}
"""
    exit_code, log = run_steps(user, tmp_path, steps)
    assert exit_code == 1, log
    assert "Known fixes for this failure" in log, log
    assert f"::notice title=Known fix%3A {GENES['yaml']['summary']}::Fix: " in log, log
    assert GENES["shallow"]["fix"] not in log


def test_action_leaves_hooks_and_key_ready_when_mode_is_setup(user, tmp_path, create_user):
    agent = create_user("agent")
    private_key = Path(agent.run_json("whoami")["key_file"]).read_text(encoding="utf-8")
    event = {
        "hook_event_name": "PostToolUseFailure",
        "session_id": "a",
        "tool_name": "Bash",
        "tool_input": {"command": "python app.py"},
        "error": GENES["yaml"]["error"],
    }
    steps = f"""\
- run: echo "EVOX_HOME={tmp_path / "empty-home"}" >> "$GITHUB_ENV"
- uses: {ACTION}
  with:
    mode: setup
    pool-id: POOL_ID
    hosts: claude-code
    signing-key: {json.dumps(private_key)}
- env: {{EVENT: {json.dumps(json.dumps(event))}}}
  run: |
    command -v evox
    evox whoami
    grep -o 'evox hook claude-code' ~/.claude/settings.json
    evox hook claude-code <<< "$EVENT"
"""
    exit_code, log = run_steps(user, tmp_path, steps)
    assert exit_code == 0, log
    assert "/path/evox" in log, log
    assert agent.key in log, log
    assert GENES["yaml"]["fix"] in log, log


def set_python_input(pool, python):
    step = "        id: evox\n"
    text = (pool / WORKFLOW).read_text(encoding="utf-8")
    inputs = f"        with:\n          python: '{python}'\n"
    (pool / WORKFLOW).write_text(text.replace(step, step + inputs), encoding="utf-8")
    run_git(pool, "commit", "-am", "Set the python input")


def test_workflow_uses_lock_of_pinned_revision_when_source_is_url(user, tmp_path):
    source = copy_project(tmp_path / "source", outdated=True)
    user.run_json("init", "pool", "--source", source)
    run_git(tmp_path / "pool", "switch", "-c", "change")
    job = create_job("pull_request", tmp_path / "pool", tmp_path / "job")
    python = create_empty_venv(tmp_path / "python")
    exit_code, log = run_workflow(job, tmp_path, python)
    assert exit_code == 0, log
    assert "The change passes" in log, log
    assert get_installed_versions(python) == get_locked_versions(source)


@pytest.fixture
def tampered_job(user, tmp_path):
    """A job whose change deletes a gene and replaces the committed checker."""
    pool, gene_path = create_pool_with_branch(user)
    gene_path.unlink()
    next(pool.glob("checker/*.whl")).write_bytes(b"no checker")
    run_git(pool, "commit", "-am", "Replace the checker")
    return create_job("pull_request", pool, tmp_path / "job")


def test_workflow_runs_checker_of_default_branch(tampered_job, tmp_path):
    run_git(tampered_job.checkout, "fetch", "--unshallow", "origin")  # as `fetch-depth: 0` does
    python = create_empty_venv(tmp_path / "python")
    exit_code, log = run_workflow(tampered_job, tmp_path, python)
    assert exit_code == 1, log
    assert "title=ledger/deleted-gene" in log, log
    assert get_installed_versions(python) == get_locked_versions()


@pytest.mark.parametrize("is_fork", [False, True])
def test_gitlab_script_runs_checker_of_target_project(tampered_job, tmp_path, is_fork):
    project_url = target_url = (tmp_path / "pool").as_uri()
    if is_fork:  # whose main branch has the tampered checker
        run_git(tmp_path, "clone", "--mirror", target_url, "fork")
        run_git(tmp_path / "fork", "branch", "--force", "main", "refs/job")
        project_url = (tmp_path / "fork").as_uri()
        run_git(tampered_job.checkout, "remote", "set-url", "origin", project_url)
    pipeline = yaml_reader.parse(
        (tampered_job.checkout / ".gitlab-ci.yml").read_text(encoding="utf-8")
    )
    environment = {
        **os.environ,
        "PATH": f"{create_empty_venv(tmp_path / 'python').parent}{os.pathsep}{os.environ['PATH']}",
        "GITLAB_CI": "true",
        "CI_DEFAULT_BRANCH": "main",
        "CI_PROJECT_URL": project_url,
        "CI_MERGE_REQUEST_PROJECT_URL": target_url,
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
    }
    command = ["bash", "-eo", "pipefail", "-c", "\n".join(pipeline["evox-verify"]["script"])]
    process = subprocess.run(
        command, cwd=tampered_job.checkout, env=environment, capture_output=True
    )
    assert process.returncode == 1, process.stderr
    assert b"[ledger/deleted-gene]" in process.stdout, process.stderr
    assert (tampered_job.checkout / "evox-summary.md").exists()
    assert get_installed_versions(tmp_path / "python/bin/python") == get_locked_versions()


@pytest.mark.parametrize(
    "source", [None, f"https://github.com/example/evox-git@{'1' * 40}", "https://example.com/e@v1"]
)
def test_linters_accept_generated_workflows(user, source):
    flags = ["--workflow=prove", "--workflow=evolve", *(["--source", source] if source else [])]
    pool = user.run_json("init", "pool", *flags)["path"]
    for command in (["actionlint"], ["zizmor", "--offline", ".github/workflows"]):
        process = subprocess.run(command, cwd=pool, capture_output=True, text=True)
        assert process.returncode == 0, process.stdout + process.stderr


@pytest.mark.parametrize("command", ["actionlint", "zizmor --offline .github action.yml"])
def test_linters_accept_project_workflows_and_action(command):
    process = subprocess.run(command.split(), cwd=PROJECT_ROOT, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
