"""The source from which a pool's checks install evox."""

import json
from types import SimpleNamespace

import pytest

from evox_git.scaffold import install_source
from evox_git.scaffold.install_source import InstallSource

COMMIT = "c" * 40
GIT_INFO = {"vcs": "git", "commit_id": COMMIT}


@pytest.mark.parametrize(
    ("source", "expected_url", "expected_action"),
    [
        ("https://github.com/o/r.git@v1", "git+https://github.com/o/r.git@v1", "o/r@v1"),
        ("git+https://example.com/o/r@rel/1", "git+https://example.com/o/r@rel/1", None),
        ("git@example.com:o/r.git@v1", "git+ssh://git@example.com/o/r.git@v1", None),
        ("ssh://git@example.com/o/r@v1", "git+ssh://git@example.com/o/r@v1", None),
    ],
)
def test_parse_install_source_builds_requirement_and_action(source, expected_url, expected_action):
    parsed_source = install_source.parse_install_source(source)
    assert parsed_source.requirement == f"'evox-git @ {expected_url}'"
    assert parsed_source.action == expected_action


@pytest.mark.parametrize(
    ("direct_url", "expected"),
    [
        (
            {"url": "https://example.com/r", "vcs_info": GIT_INFO},
            InstallSource("https://example.com/r", COMMIT),
        ),
        ({"url": "ssh://git@example.com/r", "vcs_info": GIT_INFO}, None),
        ({"url": "file:///somewhere/r", "vcs_info": GIT_INFO}, None),
        ({"url": "https://example.com/r.whl"}, None),
    ],
)
def test_detect_install_source_accepts_only_git_over_https(monkeypatch, direct_url, expected):
    distribution = SimpleNamespace(read_text=lambda _: json.dumps(direct_url))
    monkeypatch.setattr(install_source, "distribution", lambda _: distribution)
    assert install_source.detect_install_source() == expected
