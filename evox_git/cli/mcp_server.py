"""The MCP server and its tools. No tool approves a gene or promotes a candidate.

A tool's function name, parameters and docstring are its interface to the agent.
"""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from evox_git import __version__
from evox_git.api import decisions
from evox_git.api import deposit as deposit_api
from evox_git.api import recall as recall_api
from evox_git.api.skills import tools as skill_tools
from evox_git.errors import EvoxError, UsageError
from evox_git.hooks.conversation import SHORT_ID_LENGTH
from evox_git.hooks.injection import render_within_limit
from evox_git.hosts.registry import HOOK_HOSTS

INSTRUCTIONS = (
    "evox stores this team's reviewed fixes for known pitfalls. Call `recall` with the raw text of "
    "an error before you retry, and with the task before you start one. Report a fix that you "
    "tried with `hit` or `negate`. After fixing a non-obvious failure, `deposit` the fix."
)
_MAX_CLIENT_NAME_LENGTH = 40

_READ_ONLY = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=False)
_APPEND_ONLY = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
# For tools that change files or start agents. Hosts ask the user to confirm these.
_DESTRUCTIVE = ToolAnnotations(read_only_hint=False, destructive_hint=True)

# Plain aliases, because pydantic would put a `type` alias in a separate schema definition.
GeneId = Annotated[str, Field(description="The fix's id, as shown by recall")]
Note = Annotated[str, Field(description="One line on what happened")]
Model = Annotated[str, Field(description="Your model's name, if you know it")]
Cause = Literal["fix-wrong", "other-environment", "other-model", "other-scene", "not-relevant"]
Repositories = Annotated[
    list[str] | None, Field(description='If it is project-specific: ["."] for this repository')
]
OperatingSystems = Annotated[
    list[Literal["linux", "macos", "windows"]] | None,
    Field(description="If it is platform-specific: the operating systems"),
]
Packages = Annotated[
    dict[str, str] | None,
    Field(description='If it is version-specific: ranges by name, as in {"pydantic": ">=2,<3"}'),
]
TriggerPaths = Annotated[
    list[str] | None, Field(description="Globs of files; the fix is shown before one is used")
]
TriggerCommands = Annotated[
    list[str] | None, Field(description="Command prefixes; the fix is shown before one runs")
]


def recall(
    error: Annotated[str, Field(description="An error's raw text, not a summary")] = "",
    query: Annotated[str, Field(description="The next task or action, in one line")] = "",
    top: Annotated[int, Field(ge=1, le=5)] = 5,
) -> str:
    """Look up known fixes for an error, or for the pitfalls of a task."""
    if not error.strip() and not query.strip():
        raise UsageError("Both `error` and `query` are empty.", "Pass at least one of them.")
    results = recall_api.recall(query=query or None, error=error or None, top=top)["results"]
    text, _ = render_within_limit(results)
    return text or "No known fix matches."


def deposit(
    context: Context,
    avoid: Annotated[str, Field(description="What not to do")],
    fix: Annotated[str, Field(description="The exact commands, settings or code that work")],
    error: Annotated[str, Field(description="The raw error; private data in it is masked")] = "",
    summary: Annotated[str, Field(description="One-line summary; required without error")] = "",
    signals: Annotated[list[str] | None, Field(description="Keywords specific to it")] = None,
    tool: Annotated[str, Field(description="The program that it concerns")] = "",
    shareable: Annotated[bool, Field(description="Whether it would help the whole team")] = False,
    model: Model = "",
    repositories: Repositories = None,
    os: OperatingSystems = None,
    packages: Packages = None,
    on_paths: TriggerPaths = None,
    on_commands: TriggerCommands = None,
) -> str:
    """Save the fix for a non-obvious failure. It stays pending until a person approves it."""
    fields = {
        "summary": summary,
        "avoid": avoid,
        "fix": fix,
        "error": error,
        "tool": tool,
        "signals": signals,
        "applies_to": _omit_empty({"repositories": repositories, "os": os, "packages": packages}),
        "triggers": _omit_empty({"paths": on_paths, "commands": on_commands}),
        "provenance": _get_agent_fields(context, model),
    }
    result = deposit_api.deposit([_omit_empty(fields)], approve=False, shareable=shareable)
    if result["refused"]:
        raise ToolError(f"E_GUARD: {result['refused'][0]['reason']}")
    gene = result["deposited"][0]
    lines = [f"Fix {gene['id'][:SHORT_ID_LENGTH]} is in pool {result['pool']}, {gene['state']}."]
    for duplicate in gene["near_duplicates"]:
        lines.append(f"It is similar to fix {duplicate['id'][:SHORT_ID_LENGTH]}.")
    if suggestion := gene.get("suggestion"):
        lines.append(f"To add this error to the known fix instead, run: {suggestion}")
    return "\n".join(lines)


def hit(context: Context, id: GeneId, note: Note = "", model: Model = "") -> str:
    """Record that a recalled fix worked."""
    result = decisions.hit(id, note=note, **_get_agent_fields(context, model))
    return f"Recorded a hit on {result['id'][:SHORT_ID_LENGTH]} in pool {result['pool']}."


def negate(
    context: Context, id: GeneId, cause: Cause | None = None, note: Note = "", model: Model = ""
) -> str:
    """Record that a recalled fix was tried and did not work, or was not relevant."""
    result = decisions.negate(id, cause, note=note, **_get_agent_fields(context, model))
    return f"Recorded a negation of {result['id'][:SHORT_ID_LENGTH]} in pool {result['pool']}."


def build_server() -> MCPServer:
    """Return a server with all tools registered."""
    server = MCPServer(
        "evox",
        instructions=INSTRUCTIONS,
        version=__version__,
        log_level="WARNING",
        middleware=[_advertise_only_tools],
    )
    _add_tool(server, recall, _READ_ONLY)
    _add_tool(server, deposit, _APPEND_ONLY)
    _add_tool(server, hit, _APPEND_ONLY)
    _add_tool(server, negate, _APPEND_ONLY)
    _add_tool(server, skill_tools.skill_manage, _DESTRUCTIVE, skill_tools.MANAGE_HELP)
    _add_tool(server, skill_tools.skill_improve, _DESTRUCTIVE, skill_tools.IMPROVE_HELP)
    return server


async def _advertise_only_tools(
    ctx: ServerRequestContext[Any, Any], call_next: CallNext
) -> HandlerResult:
    """Remove the prompt and resource capabilities, which the SDK declares even if it has none."""
    result = await call_next(ctx)
    if isinstance(result, dict) and "capabilities" in result:
        return {**result, "capabilities": {"tools": result["capabilities"]["tools"]}}
    return result


def _add_tool(
    server: MCPServer,
    function: Callable[..., Any],
    annotations: ToolAnnotations,
    description: str | None = None,
) -> None:
    """Register `function` without its `cwd` parameter, and report its errors to the agent."""

    @wraps(function)
    def call_tool(**arguments: Any) -> Any:
        try:
            return function(**arguments)
        except EvoxError as error:  # The SDK hides the message of any exception but ToolError.
            raise ToolError(f"{error.code}: {error}") from error

    full_signature = signature(function)
    parameters = [value for name, value in full_signature.parameters.items() if name != "cwd"]
    vars(call_tool)["__signature__"] = full_signature.replace(parameters=parameters)
    server.add_tool(
        call_tool, description=description, annotations=annotations, structured_output=False
    )


def _get_agent_fields(context: Context, model: str) -> dict[str, Any]:
    """Return the non-empty `host` and `model` keyword arguments for the calling agent."""
    return _omit_empty({"host": _get_host_name(context), "model": model})


def _get_host_name(context: Context) -> str:
    """Return the MCP client's name, normalized to the registry's name for a known host."""
    client = context.session.client_params
    client_name = client.client_info.name.lower().removeprefix("github-") if client else ""
    for host in HOOK_HOSTS:
        if client_name == host or client_name.startswith(f"{host}-"):
            return host
    return client_name[:_MAX_CLIENT_NAME_LENGTH]


def _omit_empty[T](fields: dict[str, T]) -> dict[str, T]:
    return {name: value for name, value in fields.items() if value}
