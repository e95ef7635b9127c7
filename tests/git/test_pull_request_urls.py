"""The URLs that open a pull request on GitHub and GitLab."""

import pytest

from evox_git.git.remotes import build_pull_request_url


@pytest.mark.parametrize(
    ("base_url", "fork_url", "expected_url"),
    [
        ("git@github.com:o/p.git", None, "https://github.com/o/p/compare/main...a/b?expand=1"),
        (
            "https://me:pw@example.com/o/p",
            "ssh://git@example.com:22/fork/p.git",
            "https://example.com/o/p/compare/main...fork:a/b?expand=1",
        ),
        (
            "https://gitlab.com/g/p.git",
            None,
            "https://gitlab.com/g/p/-/merge_requests/new?merge_request%5Bsource_branch%5D=a%2Fb",
        ),
        ("C:\\pools\\team.git", None, None),
    ],
)
def test_build_pull_request_url_matches_hosting_service(base_url, fork_url, expected_url):
    assert build_pull_request_url(base_url, "main", fork_url or base_url, "a/b") == expected_url
