import pytest

from tests.support.fake_hosts import ClaudeCode


@pytest.fixture
def claude(user):
    """A fake Claude Code that runs as `user`."""
    return ClaudeCode(user)
