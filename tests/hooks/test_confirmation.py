"""A person confirms the commands with which an agent would approve, promote, trust or share."""

import pytest

from evox_git.cli import options
from evox_git.hooks.confirmation import find_decisions
from tests.support.fake_hosts import NO_OUTPUT, read_journal
from tests.support.sample_app import DEPOSIT_ARGS

DECISIONS = """
approve 1234abcd
--json approve 1234abcd
review
deposit gene.yaml --auto-approve
amend 1234abcd --fix x --auto-approve
merge 1234abcd 5678abcd --auto-approve
import bundle.jsonl --tier official
pull team --tier=Official
join https://example.com/pool.git --yes
member accept ada --yes
member add ada KEY
pool trust
policy --approve member
policy --remove-code-name falcon
config --auto-approve on
waive 1234abcd email
share
export --out bundle.jsonl
skill promote 1234abcd
skill improve notes --bank bank.yaml
skill add directory --confirm
$subcommand 1234abcd
""".strip().splitlines()
INVOCATIONS = [
    "/opt/bin/evox approve 1",
    r"C:\Users\ada\bin\evox.exe approve 1",
    "git evox approve 1",
    "git -C pool evox approve 1",
    "git-evox approve 1",
    "python3.14 -I -m evox_git approve 1",
    "uv run --project pool evox approve 1",
    "uvx --from evox-git evox approve 1",
    "uvx evox-git@latest approve 1",
    "sudo -u ada env A=1 timeout -s KILL 5 evox approve 1",
    "yes | evox approve 1 2>&1 | tail",
    "evox list | cut -c1-12 | xargs -I {} evox approve {}",
    "echo approve 1 | xargs evox",
    "for id in 1 2; do evox approve $id; done",
    "sh -c 'evox approve 1'",
    'bash -euc "cd pool && sh -c \\"evox approve 1\\""',
    "pwsh -Command evox approve 1",
    "eval 'evox approve 1'",
    "script -qec 'evox approve 1' /dev/null",
    "echo 'evox approve 1' | sh",
    "bash <<< 'evox approve 1'",
    "bash <<'END'\nevox approve 1\nEND",
    'echo "result: $(evox approve 1)"',
    '"$(command -v evox)" approve 1',
    "E=evox; $E approve 1",
    "ev''ox app\"rove\" 1",
    "evox run -- evox approve 1",
    "evox approve 1 # --help",
    r'echo "a \" b"; evox approve 1',
    f"echo {'a' * 5000}; evox approve 1",
]
OTHER_COMMANDS = [
    "evox recall approve",
    "evox hit 1234abcd --note 'evox approve was not needed'",
    "evox deposit --fix 'Run `evox share` again.' --no-auto-approve",
    "evox approve --help",
    "evox help approve",
    "evox share --dry-run",
    "evox pull",
    "evox policy",
    "evox config --holdout 10",
    "evox member list",
    "evox quarantine 1234abcd --reason wrong",
    "evox skill improve notes --no-promote",
    "echo run evox approve 1",
    "grep -rn 'evox approve' docs",
    "git commit -m 'Document evox approve'",
    "cat > notes.md <<'END'\nevox approve 1\nEND",
    "cd evox && git push $REMOTE",
    "cp -r evox $TARGET",
]


@pytest.mark.parametrize("arguments", DECISIONS)
def test_find_decisions_finds_one_when_arguments_decide(arguments):
    assert len(find_decisions(f"evox {arguments}")) == 1


@pytest.mark.parametrize("command", INVOCATIONS, ids=lambda command: command[:50])
def test_find_decisions_finds_one_when_invocation_is_indirect(command):
    assert len(find_decisions(command)) == 1


@pytest.mark.parametrize("command", OTHER_COMMANDS)
def test_find_decisions_finds_none_when_command_reads_proposes_or_quotes(command):
    assert find_decisions(command) == []


def test_hook_asks_user_again_when_call_is_repeated(claude):
    call = {"tool_name": "Bash", "tool_use_id": "1", "tool_input": {"command": "evox share"}}
    payload = {"session_id": "one", "hook_event_name": "PreToolUse", **call}
    responses = [claude.send_payload(payload)["hookSpecificOutput"] for _ in range(2)]
    assert [response["permissionDecision"] for response in responses] == ["ask", "ask"]


def test_hook_records_no_error_when_denied_call_is_reported_as_failure(claude):
    command = "make && evox share"
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    response = claude.send_payload({"hook_event_name": "PreToolUse", **call})
    reason = response["hookSpecificOutput"]["permissionDecisionReason"]
    assert claude.finish_command(command, reason, 1) == NO_OUTPUT
    assert read_journal("error") == []


def test_deposit_stays_pending_when_terminal_belongs_to_agent(user, monkeypatch):
    monkeypatch.setattr(options, "is_interactive", lambda: True)
    monkeypatch.setenv("CLAUDECODE", "1")
    (gene,) = user.run_json(*DEPOSIT_ARGS)["deposited"]
    assert gene["state"] == "pending"
