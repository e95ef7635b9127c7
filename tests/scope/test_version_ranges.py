import pytest

from evox_git.scope.version_ranges import is_in_range, is_valid_range


@pytest.mark.parametrize(
    ("version", "text", "is_python", "expected"),
    [
        ("2.9.1", ">=2,<3", True, True),
        ("1.10.4", ">=2,<3", True, False),
        ("2.1rc1", "~=2.0", True, True),
        ("2.4", "^2.1", True, True),
        ("1.2.5", "<=1.2", True, False),
        ("1.2.5", "<=1.2", False, True),
        ("19.1.0", "^18 || ^19", False, True),
        ("17.0.2", "^18 || ^19", False, False),
        ("1.0.210", ">=1.0.100, <2", False, True),
        ("1.0.210", "==1.0.*", False, True),
        ("v1.9.1", ">=v1.10.0", False, False),
        ("v2.1.0+incompatible", "2.x", False, True),
        ("v0.0.0-20240101000000-abcdef123456", "<0.1", False, True),
        ("file:../local", "<1", False, True),
    ],
)
def test_is_in_range_follows_ecosystem(version, text, is_python, expected):
    assert is_in_range(version, text, is_python) == expected


@pytest.mark.parametrize("text", ["", ",", "latest", ">=>2", ">=two", ">=2,<", "=>2", "1.2.3.x.y"])
def test_is_valid_range_returns_false_when_malformed(text):
    assert not is_valid_range(text)
