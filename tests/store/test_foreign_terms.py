"""A write in one pool's checkout contains no private term of the user's other pools."""

import pytest

from tests.support.users import GENES, run_git


@pytest.fixture(autouse=True)
def other_pool(team, user):
    team.maintainer.run_json("policy", "--add-code-name", "nightjar")
    team.push()
    team.subscribe(user)


def test_quarantine_masks_reason_when_it_has_term_of_other_pool(user, pool):
    gene_id = user.deposit("yaml", "--shareable")["id"]

    user.run_json("quarantine", gene_id, "--reason", "It breaks Nightjar.")

    assert "nightjar" not in run_git(pool, "log", "--patch").lower()


def test_deposit_is_refused_when_gene_has_term_of_other_pool(user, pool):
    fields = GENES["yaml"] | {"fix": "Run pip install PyYAML in the nightjar venv."}
    flags = [f"--{name}={text}" for name, text in fields.items()]

    error = user.run_json("deposit", *flags, "--shareable", exit_code=1)["error"]

    assert "private term of pool team" in error["cause"]
    assert "nightjar" not in run_git(pool, "log", "--patch").lower()


def test_member_add_is_refused_when_name_has_term_of_other_pool(user, pool, create_user):
    key = create_user("bot").run_json("whoami")["key"]

    error = user.run_json("member", "add", "nightjar-bot", key, exit_code=1)["error"]

    assert "private term of pool team" in error["cause"]
    user.run_json("member", "add", "bot", key)
    user.run_json("policy", "--add-code-name", "nightjar")
