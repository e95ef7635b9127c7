"""A fix passes from one user's agent, through review and sharing, to another user's agent."""

import shlex
import subprocess
import sys

from tests.support.fake_hosts import NO_OUTPUT, ClaudeCode, Pi, read_journal
from tests.support.sample_app import (
    DEPOSIT_ARGS,
    ERROR,
    FAILING_COMMAND,
    FIX,
    WORKING_COMMAND,
    find_offered_command,
    write_app,
)
from tests.support.users import run_git

# Each step is a command, and optionally its output and exit code.
TASK_STEPS = [
    ("git status", "nothing to commit, working tree clean"),
    ("git switch -c verbose",),
    ("grep -rn verbose src", "", 1),
    ("cat README.md", "If you see ModuleNotFoundError: No module named 'yaml', install it."),
    ("python3 -m venv .venv",),
    (".venv/bin/pip install requests", "Successfully installed requests-2.32.3"),
    (FAILING_COMMAND, ERROR, 1),
    ("cp settings.example settings.ini",),
    (FAILING_COMMAND, "settings loaded"),
    ("sed -i 's/quiet/verbose/' src/importer.py",),
    ("pytest -q", "E   assert 2 == 3\n1 failed, 11 passed", 1),
    ("sed -i 's/== 2/== 3/' tests/test_importer.py",),
    ("pytest -q 2>&1 | tail", "12 passed"),
    ("ruff format .", "1 file reformatted"),
    ("chmod +x scripts/release.sh",),
    ("rm -rf build dist",),
    ("git add -A && git commit -m 'Add --verbose'",),
    ("git commit --amend --no-edit",),
    ("docker build -t importer .", "Successfully tagged importer:latest"),
    ("git push -u origin verbose",),
]


def execute_with_hooks(host, command):
    """Execute `command` in a shell, report it to the hooks of `host`, and return their text."""
    script = command.replace("python3", shlex.quote(sys.executable))
    process = subprocess.run(
        ["sh", "-c", script], cwd=host.user.cwd, capture_output=True, text=True
    )
    return host.run_command(command, process.stdout + process.stderr, process.returncode).text


def run_offered_command(user, note, subcommand, *extra_arguments):
    arguments = shlex.split(find_offered_command(note, subcommand))[1:]
    return user.run_json(*arguments, *extra_arguments)


def test_deposited_fix_reaches_colleague_when_branch_is_merged(create_user, tmp_path):
    maintainer, author, colleague = map(create_user, ("maintainer", "author", "colleague"))
    remote = tmp_path / "team.git"
    checkout = tmp_path / "team"
    run_git(tmp_path, "init", "--bare", remote)
    maintainer.run_json("init", checkout, "--name", "maintainer")
    maintainer.cwd = checkout
    for member in (author, colleague):
        maintainer.run_json("member", "add", member.name, member.key)
        member.cwd = tmp_path / f"{member.name}-project"
        write_app(member.cwd)
    run_git(checkout, "remote", "add", "origin", remote)
    run_git(checkout, "push", "--set-upstream", "origin", "main")
    for member in (author, colleague):
        member.run_json("pull", remote.as_uri(), "--tier", "official")

    author_host = ClaudeCode(author)
    author_host.submit_prompt("Make app.py run.")
    assert execute_with_hooks(author_host, FAILING_COMMAND) == ""
    offer = execute_with_hooks(author_host, WORKING_COMMAND)
    (gene,) = run_offered_command(author, offer, "deposit", "--shareable")["deposited"]
    assert gene["state"] == "pending"
    assert author.run_json("approve", gene["id"])["evidence"] == "strong"
    branch = author.run_json("share")["branch"]

    colleague.run_json("pull")
    text_before_merge = execute_with_hooks(Pi(colleague, "before the merge"), FAILING_COMMAND)
    assert "settings.example" not in text_before_merge
    run_git(checkout, "pull", "--no-rebase", "--no-ff", "--no-edit", "origin", branch)
    assert maintainer.run_json("verify", "--base", "origin/main")["findings"] == []
    run_git(checkout, "push")
    colleague.run_json("pull")

    colleague_host = Pi(colleague)
    colleague_host.submit_prompt("Start the app.")
    injected_text = execute_with_hooks(colleague_host, FAILING_COMMAND)
    assert WORKING_COMMAND in injected_text
    assert "author" in injected_text
    assert execute_with_hooks(colleague_host, WORKING_COMMAND) == ""
    assert colleague_host.stop_turn() == NO_OUTPUT
    with colleague.activate():
        (outcome,) = read_journal("outcome")
    assert outcome["outcome"] == "recovered"
    assert outcome["genes"] == [gene["id"]]


def test_twenty_step_task_gets_one_injection_and_no_block_or_extra_turn(user, claude):
    user.run_json("starter")
    user.run_json(*DEPOSIT_ARGS, "--auto-approve")
    outputs = [claude.submit_prompt("Add a --verbose flag to the importer, and release it.")]
    outputs += [claude.run_command(*step) for step in TASK_STEPS]
    outputs.append(claude.stop_turn())

    assert len(TASK_STEPS) == 20
    (output,) = [output for output in outputs if output != NO_OUTPUT]
    assert FIX in output.text
    assert not output.blocked
    assert [len(event["genes"]) for event in read_journal("injection")] == [1]
