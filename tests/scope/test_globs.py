import re

import pytest

from evox_git.errors import InputError
from evox_git.scope.globs import extract_literal, normalize_glob, translate_glob


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("uv.lock", "uv.lock", True),
        ("uv.lock", "services/api/uv.lock", True),
        ("uv.lock", "uv.lock.bak", False),
        ("/uv.lock", "services/uv.lock", False),
        ("migrations/**", "migrations/2026/a.sql", True),
        ("migrations/**", "docs/migrations/a.md", False),
        ("migrations/", "app/migrations/a.py", True),
        ("**/gen/*.py", "gen/a.py", True),
        ("src/*.py", "src/a/b.py", False),
        ("*.y[a]ml", ".github/ci.yaml", True),
    ],
)
def test_translate_glob_anchors_like_gitignore(pattern, path, expected):
    is_match = extract_literal(pattern) in path and bool(re.match(translate_glob(pattern), path))
    assert is_match == expected


def test_normalize_glob_expands_braces():
    assert normalize_glob("./src/*.{ts,tsx}") == ["src/*.ts", "src/*.tsx"]


@pytest.mark.parametrize("pattern", ["src/[a", "*.{ts", "../a", "!a", "[z-a]", "***", "{a,b}" * 12])
def test_normalize_glob_names_pattern_when_invalid(pattern):
    with pytest.raises(InputError, match=re.escape(pattern)):
        normalize_glob(pattern)
