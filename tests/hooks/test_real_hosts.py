"""Hooks installed in the real Pi, Claude Code and Codex. Only the model is scripted."""

import json
import re
import sys
from pathlib import Path

import pytest

from evox_git.index.pool_set import PoolSet
from tests.support.fake_hosts import read_journal
from tests.support.real_hosts import HOST_NAMES, HOST_PROGRAMS, create_host_sandbox
from tests.support.sample_app import (
    APP_OUTPUT,
    DEPOSIT_ARGS,
    ERROR,
    FAILING_COMMAND,
    FIX,
    WORKING_COMMAND,
    find_offered_command,
    write_app,
)
from tests.support.scripted_model import ShellCall, ToolCall, make_script

pytestmark = pytest.mark.hosts

EVOX_PATH = Path(sys.executable).with_name("evox")


@pytest.fixture(params=HOST_PROGRAMS)
def program(request):
    return request.param


@pytest.fixture
def sandbox(program, tmp_path):
    """A sandbox with the sample application, in which evox is not on the host's PATH."""
    with create_host_sandbox(tmp_path, program) as sandbox:
        write_app(sandbox.project)
        directories = sandbox.environment["PATH"].split(":")
        sandbox.environment["PATH"] = ":".join(
            directory for directory in directories if directory != str(EVOX_PATH.parent)
        )
        yield sandbox
        with sandbox.use_environment():
            assert read_journal("hook-failure") == []


def run_evox(sandbox, *arguments):
    process = sandbox.run_command(EVOX_PATH, *arguments, "--json")
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


def run_session(sandbox, program, prompt, scope="--user"):
    """Run `program` headless, with the flags that let it use evox as installed in `scope`."""
    flags = []
    if program == "claude":
        flags = ["--allowedTools", "mcp__evox"]
    elif program == "pi" and scope == "--project":
        flags = ["--approve"]
    process = sandbox.run_host(program, prompt, *flags)
    assert process.returncode == 0, process.stderr


def read_hits(sandbox):
    """Return the gene id and host name of each hit in the ledger."""
    with sandbox.use_environment(), PoolSet.open() as pools:
        return [(entry.subject, entry.payload["host"]) for entry in pools.find_entries("hit")]


def make_generator_script(replies):
    """Return a script from the generator `replies`, which is sent each request after the first."""
    is_started = False

    def get_reply(request):
        nonlocal is_started
        value = request if is_started else None
        is_started = True
        try:
            return replies.send(value)
        except StopIteration:
            return "It runs."

    return get_reply


def call_mcp_tool(request, tool, **arguments):
    """Yield the replies that call evox's MCP `tool` with `arguments`."""
    if request.host == "claude":  # Claude Code does not declare MCP tools in its requests.
        yield ToolCall(f"mcp__evox__{tool}", arguments)
        return
    # Pi and Codex start MCP servers asynchronously, so poll until the tool is declared.
    for _ in range(30):
        if names := [name for name in request.tools if name and name.endswith(tool)]:
            namespace = "mcp__evox" if request.host == "codex" else None
            yield ToolCall(names[0], arguments, namespace)
            return
        request = yield ShellCall("sleep 0.5")


@pytest.mark.parametrize("scope", ["--user", "--project"])
def test_session_receives_fix_and_records_hit_through_mcp(sandbox, program, scope):
    gene_id = run_evox(sandbox, *DEPOSIT_ARGS, "--auto-approve")["deposited"][0]["id"]
    run_evox(sandbox, "install", HOST_NAMES[program], scope, "--yes")
    if program == "codex":
        with open(sandbox.home / ".codex/config.toml", "a", encoding="utf-8") as config:
            config.write(f'\n[projects."{sandbox.project}"]\ntrust_level = "trusted"\n')

    def generate_replies():
        request = yield ShellCall(FAILING_COMMAND)
        injected_id = re.search(r"\[([0-9a-f]{12})\]", request.text)[1]
        request = yield ShellCall(WORKING_COMMAND)
        yield from call_mcp_tool(request, "hit", id=injected_id)

    sandbox.model.script = make_generator_script(generate_replies())
    run_session(sandbox, program, "Make app.py run.", scope)

    first_request, request_after_error, *_, last_request = sandbox.model.requests
    assert FIX not in first_request.text
    assert FIX in request_after_error.text
    assert APP_OUTPUT in last_request.tool_results[1]
    assert last_request.text.count(FIX) == 1
    assert read_hits(sandbox) == [(gene_id, HOST_NAMES[program])]
    with sandbox.use_environment():
        assert [len(read_journal(kind)) for kind in ("error", "fix", "session-close")] == [1, 1, 1]


# Codex's sandbox allows only the MCP server to write to evox's data directory.
@pytest.mark.parametrize("program", ["pi", "claude"])
def test_offered_command_records_hit_when_run_in_agent_shell(sandbox, program):
    gene_id = run_evox(sandbox, *DEPOSIT_ARGS, "--auto-approve")["deposited"][0]["id"]
    run_evox(sandbox, "install", HOST_NAMES[program], "--yes")

    sandbox.environment["EVOX_HOOKS"] = "followup"

    def generate_replies():
        yield ShellCall(FAILING_COMMAND)
        request = yield "Copy the example settings."
        yield ShellCall(find_offered_command(request.text, "hit"))

    sandbox.model.script = make_generator_script(generate_replies())
    run_session(sandbox, program, "Make app.py run.")

    assert read_hits(sandbox) == [(gene_id, HOST_NAMES[program])]


def test_session_receives_prompt_fix_and_is_blocked_once(sandbox, program):
    def deposit_gene(summary, signals, fix, *options):
        fields = ("--summary", summary, "--signals", signals, "--fix", fix, *options)
        run_evox(sandbox, "deposit", *fields, "--avoid", "Do not skip this.", "--auto-approve")

    deposit_gene(
        "Excel garbles a UTF-8 CSV export", "excel,csv,utf-8", "Pass encoding='utf-8-sig'."
    )
    deposit_gene(
        "rm -rf vendor loses local patches",
        "rm -rf vendor",
        "Run git stash -a first.",
        "--on-command",
        "rm -r vendor",
    )
    run_evox(sandbox, "install", HOST_NAMES[program], "--yes")
    (sandbox.project / "vendor").mkdir()
    vendor_exists = []

    def get_reply(request):
        vendor_exists.append((sandbox.project / "vendor").exists())
        return ShellCall("rm -r vendor") if len(request.tool_results) < 2 else "Done."

    sandbox.model.script = get_reply
    run_session(sandbox, program, "Export the report as a UTF-8 CSV for Excel.")

    first_request, request_after_block, *_ = sandbox.model.requests
    assert "utf-8-sig" in first_request.text
    assert "git stash -a" in request_after_block.text
    assert vendor_exists[:3] == [True, True, False]
    with sandbox.use_environment():
        assert read_journal("error") == []


def test_session_deposits_pending_gene_when_offered(sandbox, program):
    run_evox(sandbox, "install", HOST_NAMES[program], "--yes")

    def generate_replies():
        yield ShellCall(FAILING_COMMAND)
        request = yield ShellCall(WORKING_COMMAND)
        if find_offered_command(request.text, "deposit"):
            yield from call_mcp_tool(request, "deposit", error=ERROR, avoid="Skipping it.", fix=FIX)

    sandbox.model.script = make_generator_script(generate_replies())
    run_session(sandbox, program, "Make app.py run.")

    assert [gene["state"] for gene in run_evox(sandbox, "list")["genes"]] == ["pending"]


def test_session_completes_when_evox_is_missing(sandbox, program):
    run_evox(sandbox, "install", HOST_NAMES[program], "--project", "--yes")
    (sandbox.home / "evox/bin/evox").unlink()
    sandbox.model.script = make_script(ShellCall(WORKING_COMMAND), "Done.")

    run_session(sandbox, program, "Make app.py run.", "--project")

    assert APP_OUTPUT in sandbox.model.requests[-1].tool_results[0]
