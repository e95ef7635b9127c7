import pytest

from evox_git.recall.conflicts import find_conflict


@pytest.mark.parametrize(
    ("fix", "expected"),
    [
        ("Run git push --force.", "--force"),
        ("Do not panic; run git push  --FORCE", "--force"),
        ("Run git push --force-with-lease.", None),
        ("Never use --force here.", None),
        ("Rebase instead of using --force.", None),
        ("不要加 --force。", None),
    ],
)
def test_find_conflict_returns_anti_pattern_only_when_fix_advises_it(fix, expected):
    gene = {"fix": "Pull first.", "anti_patterns": ["--force"]}
    assert find_conflict(gene, {"fix": fix}) == expected
    assert find_conflict({"fix": fix}, gene) == expected
