"""Lookup of the supported hosts by name."""

from evox_git.hosts.payloads import Payload
from evox_git.hosts.spec import SHARED_SKILLS_ROOT, HostSpec, import_host_module

HOOK_HOSTS = (
    "claude-code",
    "codex",
    "pi",
    "cursor",
    "gemini",
    "openclaw",
    "hermes",
    "copilot",
    "opencode",
)
# The install target for hosts without hooks: a block in an instruction file such as AGENTS.md.
AGENTS_MD = "agents-md"
INSTALL_TARGETS = (*HOOK_HOSTS, AGENTS_MD)


def get_host(name: str) -> HostSpec:
    """Return the spec of the host `name`, which must be in `HOOK_HOSTS`."""
    spec: HostSpec = import_host_module(name).SPEC
    return spec


def list_hosts() -> list[HostSpec]:
    """Return the spec of every host, in the order of `HOOK_HOSTS`."""
    return [get_host(name) for name in HOOK_HOSTS]


def detect_host(configured_host: str, payload: Payload) -> str:
    """Return the host that sent `payload`. Cursor and Copilot also run Claude Code's hooks."""
    if "cursor_version" in payload:
        return "cursor"
    # Claude Code's payloads have no timestamp.
    if configured_host == "claude-code" and "timestamp" in payload:
        return "copilot"
    return configured_host


def list_project_skill_directories() -> list[str]:
    """Return the project-relative directories from which hosts run headless can load skills."""
    roots = [host.project_directory for host in list_hosts() if host.headless_program]
    return [f"{root}/skills" for root in (SHARED_SKILLS_ROOT, *roots)]
