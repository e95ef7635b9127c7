import pytest

from tests.support.fake_hosts import FAKE_HOSTS, ClaudeCode


@pytest.fixture
def claude(user):
    """A fake Claude Code that runs as `user`."""
    return ClaudeCode(user)


@pytest.fixture(params=FAKE_HOSTS, ids=lambda host_class: host_class.name)
def host(request, user):
    """Each fake host in turn, running as `user`."""
    return request.param(user)


@pytest.fixture
def add_search_result(monkeypatch):
    """Stub the search, and return a function that adds a result with a given score and fix."""
    results = []

    def add_result(score, fix):
        results.append(
            {
                "id": f"{len(results):012x}".ljust(64, "0"),
                "score": score,
                "summary": "s",
                "avoid": "Running `pip install cv2`.",
                "fix": fix,
                "author": "x",
                "pool": "p",
                "matched": [],
            }
        )

    monkeypatch.setattr(
        "evox_git.recall.search.search_genes", lambda **_: {"results": list(results)}
    )
    return add_result


@pytest.fixture
def allow_followup(monkeypatch):
    """Let hooks extend a turn on hosts that cannot tell whether a run is headless."""
    monkeypatch.setenv("EVOX_HOOKS", "followup")
