import pytest

from tests.support.users import GENES


@pytest.mark.parametrize(
    ("signal", "expected_rule"),
    [
        ("the", "empty-signal"),
        ("locked|busy", "pattern-signal"),
        ("very " * 12 + "x", "long-signal"),
    ],
)
def test_lint_reports_signal_that_cannot_match(user, deposit_variant, signal, expected_rule):
    user.deposit("yaml")
    assert user.run_json("lint")["findings"] == []
    gene_id = deposit_variant(signals=["database is locked", signal])
    (finding,) = user.run_json("lint", exit_code=1)["findings"]
    assert finding["id"] == gene_id
    assert finding["rule"] == expected_rule


def test_lint_reports_gene_when_its_error_does_not_recall_it(user, deposit_variant):
    deposit_variant(error="    at main (index.js:1:1)", signals=["sqlite"])
    (finding,) = user.run_json("lint", exit_code=1)["findings"]
    assert finding["rule"] == "own-error-missed"


def test_lint_and_recall_flag_gene_when_two_members_negate_it(user, create_user, pool):
    gene_id = user.deposit("locked", "--shareable")["id"]
    colleague = create_user("colleague")
    colleague.cwd = pool
    user.run_json("member", "add", "colleague", colleague.key)
    for member in (user, colleague):
        assert user.run_json("lint")["findings"] == []
        member.run_json("negate", gene_id, "--cause", "fix-wrong")
    assert user.run_json("lint", exit_code=1)["findings"][0]["rule"] == "often-negated"
    assert "often negated" in user.run("recall", "--error", GENES["locked"]["error"]).stdout
