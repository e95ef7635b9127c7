"""Merging the template's hooks into an existing pre-commit configuration."""

import pytest

from evox_git.scaffold.file_merging import PRE_COMMIT_CONFIG_PATH, merge_file

TEMPLATE_CONFIG = "repos:\n  - repo: local\n    hooks: []\n"
EXISTING_CONFIG = "repos:  # all\n- repo: meta\n  hooks:\n  - id: identity\nfail_fast: true\n"


@pytest.mark.parametrize(
    ("existing_text", "newline"),
    [
        ("repos: []\n", "\n"),
        ("repos:", "\n"),
        (f"# Existing.\n{EXISTING_CONFIG}".replace("\n", "\r\n"), "\r\n"),
        ("\ufeff" + EXISTING_CONFIG, "\n"),
        ("repos:\n    -   repo: meta\n        hooks: []", "\n"),
    ],
)
def test_merge_file_adds_repo_and_keeps_line_endings(existing_text, newline):
    merged_text = merge_file(PRE_COMMIT_CONFIG_PATH, existing_text, TEMPLATE_CONFIG)
    assert "repo: local" in merged_text
    assert merged_text == merged_text.replace("\r\n", "\n").replace("\n", newline)


@pytest.mark.parametrize(
    "existing_text", ["repos: [{repo: meta, hooks: []}]\n", "repos:\n- [broken\n"]
)
def test_merge_file_returns_none_when_repos_is_not_a_valid_block_list(existing_text):
    assert merge_file(PRE_COMMIT_CONFIG_PATH, existing_text, TEMPLATE_CONFIG) is None
