"""The fixtures that every test can use."""

import os

import pytest
from hypothesis import settings

from evox_git.hosts.agent_shell import AGENT_VARIABLES
from tests.support.teams import SOURCE, Team
from tests.support.users import CliUser

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

CLEARED_VARIABLE_PREFIXES = ("GIT_", "XDG_", "SSH_", "GITHUB_", "EVOX_")
GIT_CONFIG = """\
[user]
name = Tester
email = tester@example.com
[init]
defaultBranch = main
"""


@pytest.fixture(autouse=True)
def isolated_environment(tmp_path, monkeypatch):
    """Hide the developer's home, git configuration, SSH agent and working directory."""
    for name in list(os.environ):
        if name.startswith(CLEARED_VARIABLE_PREFIXES) and name != "EVOX_TEST_HOSTS":
            monkeypatch.delenv(name)
    home = tmp_path / "os-home"
    home.mkdir()
    (home / ".gitconfig").write_text(GIT_CONFIG, encoding="utf-8")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    for name in (*AGENT_VARIABLES, "CLAUDE_CODE_ENTRYPOINT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("EVOX_HOME", str(tmp_path / "homes" / "user"))
    monkeypatch.setenv("EVOX_SEMANTIC", "off")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def create_user(tmp_path):
    """A function that creates a CliUser with a separate key, personal pool and cache."""
    return lambda name: CliUser(name, tmp_path / "homes" / name, tmp_path)


@pytest.fixture
def user(create_user):
    """The user whose home is the default EVOX_HOME, which direct API calls also use."""
    return create_user("user")


@pytest.fixture
def pool(user, tmp_path):
    """The path of a new pool that `user` maintains. It becomes `user.cwd`."""
    user.run_json("init", "pool", "--name", "user", "--source", SOURCE)
    user.cwd = tmp_path / "pool"
    return user.cwd


@pytest.fixture
def team(tmp_path, create_user):
    """A pool on a bare remote, with its maintainer."""
    return Team(tmp_path, create_user)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Use more workers than cores, because many tests wait for git or for a file's timestamp."""
    return (os.process_cpu_count() or 1) + 2
