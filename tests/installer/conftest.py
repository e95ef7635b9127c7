from pathlib import Path

import pytest

from evox_git.hosts.registry import list_hosts


@pytest.fixture(autouse=True)
def default_host_directories(monkeypatch):
    """Unset the variables that could point the installer to the developer's host settings."""
    monkeypatch.delenv("OPENCLAW_CONFIG_PATH", raising=False)
    for host in list_hosts():
        if host.config_variable:
            monkeypatch.delenv(host.config_variable, raising=False)
    monkeypatch.setenv("LOCALAPPDATA", str(Path.home()))


@pytest.fixture
def project(user, tmp_path):
    """A repository that is the working directory of `user`."""
    user.cwd = tmp_path / "my project"
    (user.cwd / ".git").mkdir(parents=True)
    return user.cwd
