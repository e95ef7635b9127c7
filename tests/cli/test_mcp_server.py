"""The MCP server, called through the SDK's client."""

import asyncio
import os
import sys
from typing import NamedTuple

import pytest
from mcp import Client, Implementation, StdioServerParameters

from evox_git.cli.mcp_server import build_server
from evox_git.index.pool_set import PoolSet
from tests.support.users import GENES

YAML = GENES["yaml"]


class ToolResult(NamedTuple):
    text: str
    is_error: bool


def call_tool(tool, server=None, /, **arguments):
    """Call `tool` as a Codex client, on `server` or else on a new in-process server."""

    async def run_session():
        client_info = Implementation(name="codex-mcp-client", version="1")
        async with Client(server or build_server(), client_info=client_info) as client:
            return await client.call_tool(tool, arguments)

    result = asyncio.run(run_session())
    return ToolResult(result.content[0].text, bool(result.is_error))


def test_mcp_command_serves_recall_over_stdio(user):
    user.deposit("yaml")
    arguments = ["-m", "evox_git", "mcp"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    result = call_tool("recall", server, error=YAML["error"])
    assert YAML["fix"] in result.text
    assert not result.is_error


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_server_advertises_only_tools(mode):
    async def get_capabilities():
        async with Client(build_server(), mode=mode) as client:
            return client.server_capabilities

    assert asyncio.run(get_capabilities()).model_dump(exclude_none=True).keys() == {"tools"}


def test_list_tools_marks_only_skill_tools_as_destructive():
    tools = asyncio.run(build_server().list_tools())
    assert {tool.name: tool.annotations.destructive_hint for tool in tools} == {
        "recall": False,
        "deposit": False,
        "hit": False,
        "negate": False,
        "skill_manage": True,
        "skill_improve": True,
    }


def test_list_tools_exposes_no_cwd_parameter_or_approval():
    tools = asyncio.run(build_server().list_tools())
    assert not any("cwd" in tool.input_schema["properties"] for tool in tools)
    assert not any("approve" in f"{tool.name} {tool.input_schema}" for tool in tools)


def test_deposit_stays_pending_when_auto_approve_is_on(user):
    user.run_json("config", "--auto-approve", "on")
    result = call_tool("deposit", **YAML, approve=True, auto_approve=True, model="m1")

    assert "pending" in result.text
    assert not result.is_error
    assert list(user.get_gene_states().values()) == ["pending"]
    assert call_tool("recall", error=YAML["error"]) == ToolResult("No known fix matches.", False)


def test_deposit_stores_scope_and_triggers(user):
    scope = {"os": ["linux"], "packages": {"pyyaml": ">=6"}}
    result = call_tool("deposit", **YAML, **scope, on_paths=["*.yaml"], on_commands=["pip install"])
    assert not result.is_error, result.text

    (gene_id,) = user.get_gene_states()
    gene = user.run_json("show", gene_id)
    assert gene["applies_to"] == scope
    assert gene["triggers"] == {"paths": ["*.yaml"], "commands": ["pip install"]}


def test_feedback_is_recorded_with_host_name(user):
    gene_id = user.deposit("yaml")["id"]
    call_tool("hit", id=gene_id[:12], model="m1")
    call_tool("negate", id=gene_id[:12], cause="other-environment", note="No pip there.")

    with PoolSet.open() as pools:
        entries = pools.find_entries("hit", "negate", subject=gene_id)
    assert [(entry.verb, entry.payload) for entry in entries] == [
        ("hit", {"host": "codex", "model": "m1"}),
        ("negate", {"host": "codex", "cause": "other-environment", "note": "No pip there."}),
    ]


@pytest.mark.parametrize(
    ("tool", "arguments", "expected_text"),
    [
        ("recall", {}, "E_USAGE"),
        ("skill_improve", {"action": "propose", "runner": "sh -c x"}, "E_ARGS: `runner`"),
        ("hit", {"id": "abcdef"}, "E_NOTFOUND"),
        ("negate", {"id": "abcdef", "cause": "unknown"}, "fix-wrong"),
        ("deposit", {**YAML, "fix": "TODO"}, "E_GUARD"),
    ],
)
def test_tool_returns_error_cause_when_arguments_are_invalid(tool, arguments, expected_text):
    result = call_tool(tool, **arguments)
    assert result.is_error
    assert expected_text in result.text


def test_skill_manage_creates_and_lists_skill():
    skill = {"description": "Use it to cut a release.", "content": "Run `make release`."}
    assert not call_tool("skill_manage", operation="create", name="release", **skill).is_error
    assert '"release"' in call_tool("skill_manage", operation="list").text
