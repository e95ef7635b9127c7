import shutil

import pytest

from tests.support.skills import create_skill, improve_skill


@pytest.fixture(autouse=True)
def unset_host_variables(monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "HERMES_HOME", "PI_CODING_AGENT_DIR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def run_cached_setup(user, tmp_path_factory):
    """A function that runs `setup(user)` once, and restores the resulting home in later tests."""

    def run_setup(setup):
        cached_home = tmp_path_factory.getbasetemp() / f"skills-{setup.__name__}"
        if cached_home.exists():
            if user.home.exists():  # Rename it, as Windows cannot delete git's read-only files.
                user.home.rename(user.home.with_name(f"before-{setup.__name__}"))
            shutil.copytree(cached_home, user.home)
        else:
            setup(user)
            shutil.copytree(user.home, cached_home, ignore=shutil.ignore_patterns("cache"))
        return user

    return run_setup


@pytest.fixture
def skill_owner(user, run_cached_setup, tmp_path):
    """A user with one personal skill, whose working directory is not in a pool."""
    user.cwd = tmp_path / "project"
    user.cwd.mkdir()
    return run_cached_setup(create_skill)


@pytest.fixture
def trial_owner(skill_owner, run_cached_setup):
    """`skill_owner`, after the date lesson has passed its trial but before its promotion."""

    def run_trial(user):
        improve_skill(user, "--no-promote")

    return run_cached_setup(run_trial)


@pytest.fixture
def lesson_owner(trial_owner, run_cached_setup):
    """`trial_owner`, after the lesson has been promoted."""

    def promote_lesson(user):
        [lesson] = user.run_json("skill", "candidates")["candidates"]
        user.run_json("skill", "promote", lesson["id"])

    return run_cached_setup(promote_lesson)


@pytest.fixture
def maintainer(user, pool):
    """The maintainer of a pool with one skill, whose working directory is the pool's checkout."""
    create_skill(user, "--shareable")
    return user
