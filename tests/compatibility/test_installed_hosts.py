"""The host configuration that evox 0.1.0 installed keeps working, and can be removed."""

import json
import re
import shlex
import subprocess

import pytest

YAML_ERROR = "ModuleNotFoundError: No module named 'yaml'"
YAML_FIX = "Run python -m pip install PyYAML."
YAML_GENE_ID = "6c6075be6c24"
PROMPT = "install the yaml module"
ORIGINAL_CLAUDE_SETTINGS = '{\n    "theme":   "dark"\n}\n'

# For each host: the file that holds its hook command, and the name of its prompt event.
HOOK_FILES = {
    "claude-code": ("os-home/.claude/settings.json", "UserPromptSubmit"),
    "codex": ("os-home/.codex/hooks.json", "UserPromptSubmit"),
    "cursor": ("os-home/.cursor/hooks.json", "beforeSubmitPrompt"),
    "gemini": ("os-home/.gemini/settings.json", "BeforeAgent"),
}
# For each host: its plugin file, and the payload that the plugin sends for a prompt.
PLUGIN_FILES = {
    "pi": (
        "os-home/.pi/agent/extensions/evox.ts",
        {"type": "before_agent_start", "prompt": PROMPT},
    ),
    "openclaw": (
        "os-home/.openclaw/extensions/evox/index.js",
        {"type": "before_prompt_build", "prompt": PROMPT},
    ),
    "hermes": (
        "os-home/.hermes/plugins/evox/__init__.py",
        {"hook_event_name": "pre_llm_call", "extra": {"user_message": PROMPT}},
    ),
}
HOSTS = [*HOOK_FILES, *PLUGIN_FILES]


def read_hook_command(path, event_name):
    [entry] = json.loads(path.read_text("utf-8"))["hooks"][event_name]
    [hook] = entry.get("hooks", [entry])  # Cursor does not nest its hooks.
    return hook["command"]


def read_plugin_command(path):
    arguments = re.search(r"COMMAND = (\[.*\])", path.read_text("utf-8"))[1]
    return shlex.join(json.loads(arguments))


def run_hook(root, command, payload):
    """Run the shell `command` in the project with `payload` on stdin, and return its stdout."""
    process = subprocess.run(
        ["sh", "-c", command],
        input=json.dumps({"session_id": "new-conversation"} | payload),
        cwd=root / "project",
        capture_output=True,
        encoding="utf-8",
    )
    assert process.stderr == ""
    assert process.returncode == 0
    return process.stdout


def send_claude_event(root, event_name, settings_path="os-home/.claude/settings.json", **fields):
    command = read_hook_command(root / settings_path, event_name)
    return run_hook(root, command, {"hook_event_name": event_name, **fields})


def send_claude_failure(root, error, **fields):
    return send_claude_event(
        root,
        "PostToolUseFailure",
        tool_name="Bash",
        tool_input={"command": "make release"},
        error=f"Exit code 1\n{error}",
        **fields,
    )


def list_files(directory):
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix() for path in paths}


@pytest.mark.parametrize("host", HOOK_FILES)
def test_hook_injects_fix_when_run_from_installed_settings(frozen_root, host):
    path, event_name = HOOK_FILES[host]
    command = read_hook_command(frozen_root / path, event_name)

    output = run_hook(frozen_root, command, {"hook_event_name": event_name, "prompt": PROMPT})

    assert YAML_FIX in output


@pytest.mark.parametrize("host", PLUGIN_FILES)
def test_hook_injects_fix_when_run_with_installed_plugin_command(frozen_root, host):
    path, payload = PLUGIN_FILES[host]

    output = run_hook(frozen_root, read_plugin_command(frozen_root / path), payload)

    assert YAML_FIX in output


def test_hook_injects_fix_when_run_from_project_settings(frozen_root):
    settings_path = "project/.claude/settings.json"

    assert YAML_FIX in send_claude_failure(frozen_root, YAML_ERROR, settings_path=settings_path)


def test_hook_injects_fix_when_gene_is_in_pulled_pool(frozen_root):
    output = send_claude_failure(frozen_root, "fatal: refusing to merge unrelated histories")

    assert "--allow-unrelated-histories" in output


def test_hook_injects_fix_only_in_own_repository_when_pool_is_embedded(frozen_root):
    error = "Makefile:4: *** missing separator.  Stop."
    checkout = str(frozen_root / "product")

    assert "one tab character" not in send_claude_failure(frozen_root, error)
    assert "one tab character" in send_claude_failure(
        frozen_root, error, cwd=checkout, session_id="other"
    )


def test_hook_omits_fix_when_stored_conversation_received_it(frozen_root):
    output = send_claude_failure(frozen_root, YAML_ERROR, session_id="open-conversation")

    assert YAML_FIX not in output


def test_hook_requests_feedback_when_stored_conversation_stops(frozen_root):
    reply = json.loads(send_claude_event(frozen_root, "Stop", session_id="open-conversation"))

    assert reply["decision"] == "block"
    assert YAML_GENE_ID in reply["reason"]


def test_hook_offers_deposit_when_stored_failure_is_fixed(frozen_root):
    fields = {"session_id": "open-conversation", "tool_name": "Bash", "tool_response": {}}

    send_claude_event(
        frozen_root, "PostToolUse", tool_input={"command": "git fetch --unshallow"}, **fields
    )
    output = send_claude_event(
        frozen_root, "PostToolUse", tool_input={"command": "git describe"}, **fields
    )

    assert "evox deposit" in output
    assert "No names found" in output


def test_info_reports_hosts_as_wired_when_home_is_frozen(member):
    hosts = member.run_json("info")["hosts"]

    assert {host["host"] for host in hosts if host["state"] == "wired"} == set(HOSTS)


def test_install_keeps_one_hook_when_host_is_already_installed(member, frozen_root):
    member.run_json("install", "claude-code", "--yes")

    settings = (frozen_root / "os-home/.claude/settings.json").read_text("utf-8")
    assert len(json.loads(settings)["hooks"]["UserPromptSubmit"]) == 1
    assert YAML_FIX in send_claude_failure(frozen_root, YAML_ERROR)


@pytest.mark.parametrize("reinstall", [False, True], ids=["as frozen", "reinstalled"])
def test_uninstall_restores_original_files_when_receipts_exist(member, frozen_root, reinstall):
    for host in HOSTS:
        if reinstall:
            member.run_json("install", host, "--yes")
        member.run_json("uninstall", host, "--yes")

    os_home = frozen_root / "os-home"
    remaining_paths = {path for path in list_files(os_home) if "/skills/" not in path}
    assert remaining_paths == {".gitconfig", ".claude/settings.json"}
    assert (os_home / ".claude/settings.json").read_text("utf-8") == ORIGINAL_CLAUDE_SETTINGS


def test_uninstall_removes_files_and_link_when_scope_is_project(member):
    member.run_json("uninstall", "claude-code", "--project", "--yes")

    assert [path.name for path in member.cwd.iterdir()] == [".git"]
    assert not (member.home / "bin" / "evox").is_symlink()
