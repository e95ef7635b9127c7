import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from evox_git.hosts.registry import HOOK_HOSTS, get_host, list_project_skill_directories


@pytest.mark.parametrize("name", HOOK_HOSTS)
def test_get_host_returns_spec_with_matching_name(name):
    assert get_host(name).name == name


@pytest.mark.parametrize(
    ("name", "variable", "expected"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", "custom/skills"),
        ("hermes", "HERMES_HOME", "custom/skills"),
        ("codex", "CODEX_HOME", ".agents/skills"),
    ],
)
def test_get_skills_directory_uses_override_unless_directory_is_shared(
    monkeypatch, name, variable, expected
):
    monkeypatch.setenv(variable, "~/custom")
    assert Path(get_host(name).get_skills_directory()) == Path.home() / expected


def test_get_skills_directory_ignores_override_when_project_is_given(monkeypatch, tmp_path):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "~/custom")
    directory = get_host("claude-code").get_skills_directory(str(tmp_path))
    assert Path(directory) == tmp_path / ".claude/skills"


def test_get_skills_directory_uses_local_app_data_when_hermes_is_on_windows(monkeypatch, tmp_path):
    monkeypatch.delenv("HERMES_HOME", raising=False)
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    monkeypatch.setattr(
        "evox_git.hosts.spec.sys", SimpleNamespace(platform="win32", modules=sys.modules)
    )
    assert Path(get_host("hermes").get_skills_directory()) == tmp_path / "hermes/skills"


def test_list_project_skill_directories_covers_headless_hosts():
    expected = [".agents/skills", ".claude/skills", ".codex/skills", ".pi/skills"]
    assert list_project_skill_directories() == expected
