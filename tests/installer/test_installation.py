"""`evox install` and `evox uninstall` on realistic settings files."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from evox_git.hosts.registry import HOOK_HOSTS
from evox_git.installer import command_lines, jsonc
from evox_git.installer.installation import install_detected_hosts
from evox_git.installer.status import list_installations
from evox_git.journal import state

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs sh, symlinks and file modes")

PROJECT_HOSTS = [
    "claude-code",
    "codex",
    "pi",
    "cursor",
    "gemini",
    "copilot",
    "opencode",
    "agents-md",
]
TARGETS = [(host, "user") for host in HOOK_HOSTS] + [(host, "project") for host in PROJECT_HOSTS]
OTHER_HOOK = '{"matcher": "Bash", "hooks": [{"type": "command", "command": "./lint"}]}'
# A host, the name of one of its files, and that file's text before installation.
EXISTING_FILES = [
    ("claude-code", ".claude/settings.json", f'{{\n\t"hooks": {{"Stop": [{OTHER_HOOK}]}}\n}}'),
    ("claude-code", ".claude.json", '{"mcpServers": {"db": {"command": "db"}}, "x": 1.10}\n'),
    ("cursor", ".cursor/hooks.json", '{"version": 1, "hooks": {"stop": [{"command": "./x"}]}}'),
    ("gemini", ".gemini/settings.json", '// Comment.\n{\n    "theme": "dark" // déjà vu\n}\n'),
    ("openclaw", ".openclaw/openclaw.json", "{\n  // Comment.\n  plugins: {allow: ['a'],},\n}\n"),
    (
        "codex",
        ".codex/config.toml",
        '# Comment.\nmodel = "x"\n\n[mcp_servers.db]\ncommand = "db"\n',
    ),
    ("hermes", ".hermes/config.yaml", "# Comment.\nmode: off\nplugins:\n  enabled:\n  - other\n"),
]
PARSERS = {".json": jsonc.loads, ".toml": tomllib.loads, ".yaml": YAML(typ="safe").load}


def read_tree(*directories):
    """Return the bytes of each file, and None for each directory, under `directories`."""
    paths = (path for directory in directories for path in directory.rglob("*"))
    return {path: path.read_bytes() if path.is_file() else None for path in paths}


def write_home_file(name, content):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def list_states():
    return [(status["host"], status["scope"], status["state"]) for status in list_installations()]


@pytest.mark.parametrize(("host", "scope"), TARGETS)
def test_install_is_previewed_idempotent_and_reversible(user, project, host, scope):
    arguments = (host, f"--{scope}")
    original_tree = read_tree(Path.home(), project)
    preview = user.run("install", *arguments).stdout
    assert "--yes" in preview
    assert "+" in preview
    assert read_tree(Path.home(), project) == original_tree
    assert not user.home.exists()

    assert user.run_json("install", *arguments, "--yes")["changes"]
    installed_tree = read_tree(Path.home(), project)
    with user.activate():
        assert list_states() == [(host, scope, "wired")]
    assert user.run_json("install", *arguments, "--yes")["changes"] == []
    assert user.run_json("uninstall", *arguments)["changes"]
    assert read_tree(Path.home(), project) == installed_tree

    user.run_json("uninstall", *arguments, "--yes")
    assert read_tree(Path.home(), project) == original_tree
    assert read_tree(user.home / "installs", user.home / "bin") == {}
    assert user.run_json("uninstall", *arguments, "--yes")["changes"] == []


@pytest.mark.parametrize("has_receipt", [True, False], ids=["receipt", "no receipt"])
@pytest.mark.parametrize("is_windows_format", [False, True], ids=["lf", "bom and crlf"])
@pytest.mark.parametrize(
    ("host", "name", "text"), EXISTING_FILES, ids=[name for _, name, _ in EXISTING_FILES]
)
def test_install_and_uninstall_preserve_existing_settings(
    user, host, name, text, is_windows_format, has_receipt
):
    original = (
        text.replace("\n", "\r\n").encode("utf-8-sig") if is_windows_format else text.encode()
    )
    path = write_home_file(name, original)
    user.run_json("install", host, "--yes")

    installed = path.read_bytes()
    assert "evox" in str(PARSERS[path.suffix](installed.decode("utf-8-sig")))
    assert installed.count(b"Comment.") == original.count(b"Comment.")
    assert installed[:1] == original[:1]
    expected_crlf_count = installed.count(b"\n") if b"\r\n" in original else 0
    assert installed.count(b"\r\n") == expected_crlf_count

    if not has_receipt:
        shutil.rmtree(user.home)
    user.run_json("uninstall", host, "--yes")
    if has_receipt:
        assert path.read_bytes() == original
    else:
        assert path.read_bytes().rstrip() == original.rstrip()


@pytest.mark.parametrize("text", ["", "{}", '{"hooks": {}}', '{"hooks": {"Stop": []}}', "\n"])
def test_uninstall_restores_file_when_it_had_no_settings(user, text):
    path = write_home_file(".claude/settings.json", text)
    user.run_json("install", "claude-code", "--yes")
    user.run_json("uninstall", "claude-code", "--yes")
    assert path.read_text(encoding="utf-8") == text


def test_install_and_uninstall_preserve_later_edits(user):
    user.run_json("install", "claude-code", "--yes")
    path = Path.home() / ".claude/settings.json"
    settings = json.loads(path.read_bytes())
    handlers = settings["hooks"]["Stop"][0]["hooks"]
    handlers[0]["timeout"] = 30
    wrapper = {"type": "command", "command": "notify && evox hook claude-code"}
    handlers.append(wrapper)
    path.write_bytes(json.dumps(settings | {"model": "opus"}, indent=2).encode())

    assert user.run_json("install", "claude-code", "--yes")["changes"] == []
    user.run_json("uninstall", "claude-code", "--yes")
    expected = {"hooks": {"Stop": [{"hooks": [wrapper]}]}, "model": "opus"}
    assert json.loads(path.read_bytes()) == expected


@pytest.mark.parametrize(
    ("host", "name", "content", "expected_cause"),
    [
        ("claude-code", ".claude.json", '{\n"a": 1\n"b": 2}', "line 3"),
        ("claude-code", ".claude.json", "{}".encode("utf-16"), "not UTF-8"),
        ("claude-code", ".claude.json", '{"mcpServers": {"evox": {"url": "x"}}}', "did not add"),
        ("claude-code", ".claude/settings.json", '{"hooks": []}', "hooks is not a mapping"),
        ("cursor", ".cursor/mcp.json", "[]", "top level"),
        ("codex", ".codex/config.toml", "a = ", "line 1"),
        ("codex", ".codex/config.toml", 'mcp_servers.db.url = "x"\nmodel = "x"\n', "[table]"),
        ("hermes", ".hermes/config.yaml", "a: [", "line 1"),
        ("pi", ".pi/agent/extensions/evox.ts", "// Another extension.", "did not write"),
    ],
)
def test_install_writes_nothing_when_one_file_cannot_be_edited(
    user, host, name, content, expected_cause
):
    path = write_home_file(name, content)
    original_tree = read_tree(Path.home())

    result = user.run("install", host, "--yes")

    assert result.exit_code == 1
    assert expected_cause in result.stderr
    assert str(path) in result.stderr
    assert read_tree(Path.home()) == original_tree


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_command_keeps_shim_when_user_edited_it(user, command):
    user.run_json("install", "pi", "--yes")
    shim_path = Path.home() / ".pi/agent/extensions/evox.ts"
    edited_content = shim_path.read_bytes() + b"// An addition.\n"
    shim_path.write_bytes(edited_content)

    assert "was edited" in user.run(command, "pi", "--yes").stderr
    assert shim_path.read_bytes() == edited_content


@pytest.mark.parametrize("host", HOOK_HOSTS)
def test_install_repairs_entries_when_executable_moved(user, host, monkeypatch, tmp_path):
    original_tree = read_tree(Path.home())
    with monkeypatch.context() as patch:
        patch.setattr(command_lines, "find_executable", lambda: tmp_path / "old venv" / "evox")
        user.run_json("install", host, "--yes")
    (status,) = list_installations()
    assert status["state"] == "broken"
    assert status["mend"] == f"evox install {host} --yes"

    user.run_json(*status["mend"].split()[1:])
    assert list_states() == [(host, "user", "wired")]
    assert not any(b"old venv" in data for data in read_tree(Path.home()).values() if data)
    user.run_json("uninstall", host, "--yes")
    assert read_tree(Path.home()) == original_tree


def test_list_installations_reports_outdated_when_optional_hook_is_missing(user):
    user.run_json("install", "claude-code", "--yes")
    assert not list_installations()[0]["is_outdated"]
    path = Path.home() / ".claude/settings.json"
    settings = json.loads(path.read_bytes())
    del settings["hooks"]["PreCompact"]
    path.write_text(json.dumps(settings), encoding="utf-8")

    (status,) = list_installations()
    assert status["state"] == "wired"
    assert status["is_outdated"]


def test_install_shows_feedback_permission_and_keeps_user_rule(user):
    text = '{"permissions": {"allow": ["Bash(evox hit *)"]}}'
    path = write_home_file(".claude/settings.json", text)
    assert "mcp__evox__negate" in user.run("install", "claude-code").stdout

    user.run_json("install", "claude-code", "--yes")
    assert json.loads(path.read_bytes())["permissions"]["allow"].count("Bash(evox hit *)") == 1
    user.run_json("uninstall", "claude-code", "--yes")
    assert path.read_text(encoding="utf-8") == text


def test_install_detected_hosts_continues_when_one_host_fails(user, monkeypatch):
    monkeypatch.setenv("PATH", "")
    write_home_file(".codex/config.toml", "a = ")
    write_home_file(".copilot/settings.json", "{}")

    report = install_detected_hosts(write=True)

    assert [failure["host"] for failure in report["failed"]] == ["codex"]
    assert [installation["host"] for installation in report["installed"]] == ["copilot"]
    assert (Path.home() / ".copilot/hooks/evox.json").is_file()


@posix_only
def test_copilot_hook_succeeds_when_executable_is_missing(user, monkeypatch, tmp_path):
    monkeypatch.setattr(command_lines, "find_executable", lambda: tmp_path / "evox")
    user.run_json("install", "copilot", "--yes")
    settings = json.loads((Path.home() / ".copilot/hooks/evox.json").read_bytes())
    command = settings["hooks"]["PreToolUse"][0]["command"]
    assert subprocess.run(["/bin/sh", "-c", command], capture_output=True).returncode == 0


def test_list_installations_distinguishes_absent_from_incomplete(user):
    write_home_file(".codex/config.toml", "")
    user.run_json("install", "cursor", "--yes")
    (Path.home() / ".cursor/mcp.json").unlink()
    assert list_states() == [("codex", "user", "absent"), ("cursor", "user", "broken")]


@posix_only
@pytest.mark.parametrize("scope", ["--user", "--project"])
def test_hook_command_runs_when_evox_is_not_on_path(user, project, scope):
    user.run_json("install", "cursor", scope, "--yes")
    root = project if scope == "--project" else Path.home()
    settings = json.loads((root / ".cursor/hooks.json").read_bytes())

    subprocess.run(
        ["/bin/sh", "-c", settings["hooks"]["stop"][0]["command"]],
        input=b'{"hook_event_name": "stop"}',
        env={**os.environ, "PATH": os.defpath},
        check=True,
    )

    assert state.read_last_hook_calls()["cursor"]["hook"] == "stop"


@posix_only
def test_project_install_writes_same_files_for_every_user(user, create_user, project):
    subdirectory = project / "src"
    subdirectory.mkdir()
    for host in PROJECT_HOSTS:
        user.run_json("install", host, "--project", "--yes", cwd=subdirectory)
    project_text = b"".join(data for data in read_tree(project).values() if data).decode()
    assert not any(subdirectory.iterdir())
    assert str(project.parent) not in project_text
    assert sys.prefix not in project_text

    colleague = create_user("colleague")
    changes = []
    for host in PROJECT_HOSTS:
        changes += colleague.run_json("install", host, "--project", project, "--yes")["changes"]
    assert [change["action"] for change in changes] == ["link"]
    colleague.run_json("uninstall", "pi", "--project", project, "--yes")
    assert (colleague.home / "bin/evox").exists()


@posix_only
def test_install_preserves_symlink_and_file_mode(user):
    target = write_home_file("dotfiles/claude.json", "{}")
    target.chmod(0o600)
    link = Path.home() / ".claude.json"
    link.symlink_to(target)

    user.run_json("install", "claude-code", "--yes")

    assert link.is_symlink()
    assert b"evox" in target.read_bytes()
    assert target.stat().st_mode & 0o777 == 0o600


def test_install_masks_secrets_in_diff(user):
    token = "ghp_" + "aB3dE5" * 6
    write_home_file(".claude.json", json.dumps({"token": token}))
    assert token not in user.run("install", "claude-code").stdout


@pytest.mark.parametrize(
    ("host", "variable", "expected_file"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
    ],
)
def test_install_uses_directory_from_environment(
    user, tmp_path, monkeypatch, host, variable, expected_file
):
    monkeypatch.setenv(variable, str(tmp_path / "custom"))
    user.run_json("install", host, "--yes")
    assert (tmp_path / "custom" / expected_file).is_file()


def test_instruction_block_is_updated_and_removed_in_place(user, project):
    path = project / "CLAUDE.md"
    path.write_bytes(b"# Rules\r\n\r\n<!-- evox:begin -->\r\nOld.\r\n<!-- evox:end -->\r\nMore.")
    user.run_json("install", "agents-md", "--file", "CLAUDE.md", "--yes")
    assert b"Old." not in path.read_bytes()
    assert b"evox recall --error" in path.read_bytes()

    user.run_json("uninstall", "agents-md", "--file", "CLAUDE.md", "--yes")
    assert path.read_bytes() == b"# Rules\r\nMore."


def test_install_fails_when_instruction_block_lacks_end_marker(user, project):
    (project / "AGENTS.md").write_bytes(b"<!-- evox:begin -->\nText.\n")
    assert "not one pair" in user.run("install", "agents-md", "--yes").stderr


@pytest.mark.parametrize(
    "arguments", [["vim"], ["hermes", "--project"], ["agents-md", "--user"], ["pi", "--file", "x"]]
)
def test_install_exits_with_usage_error_when_target_is_unsupported(user, arguments):
    assert user.run("install", *arguments, "--yes").exit_code == 2


@pytest.mark.parametrize(
    ("host", "name", "appended_text"),
    [
        ("codex", ".codex/config.toml", '# Comment.\n[profiles.fast]\nmodel = "x"\n'),
        ("hermes", ".hermes/config.yaml", "# Comment.\nmodel: x\n"),
    ],
)
def test_uninstall_preserves_comment_that_follows_evox_entry(user, host, name, appended_text):
    user.run_json("install", host, "--yes")
    path = Path.home() / name
    path.write_bytes(path.read_bytes() + appended_text.encode())
    user.run_json("uninstall", host, "--yes")
    assert path.read_text(encoding="utf-8") == appended_text


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = {db = {command = "db"}}\nmodel = "x"\n',
        'model = "x"\n[mcp_servers.db]\ncommand = "db"\n[tui]\n[mcp_servers.web]\ncommand = "w"',
    ],
)
def test_install_preserves_values_when_toml_table_is_inline_or_split(user, text):
    path = write_home_file(".codex/config.toml", text)
    user.run_json("install", "codex", "--yes")

    settings = tomllib.loads(path.read_text(encoding="utf-8"))
    assert settings["mcp_servers"].pop("evox")["args"] == ["mcp"]
    assert settings == tomllib.loads(text)


@posix_only
def test_install_fails_when_project_file_links_outside_project(user, project):
    outside_path = write_home_file(".profile", "# Comment.\n")
    (project / "AGENTS.md").symlink_to(outside_path)

    assert "outside the project" in user.run("install", "agents-md", "--yes").stderr
    assert outside_path.read_bytes() == b"# Comment.\n"
