"""Purges and waivers."""

from pathlib import Path

from tests.support.users import run_git


def test_purge_deletes_gene_and_bans_its_id(user, pool):
    gene = user.deposit("yaml", "--shareable")
    path = Path(gene["path"])
    content = path.read_bytes()

    assert "rotate" in user.run("purge", gene["id"][:8], "--reason", "It leaks.").stdout
    assert not path.exists()
    user.run_json("verify", "--base", "HEAD~1")

    path.parent.mkdir(parents=True)
    path.write_bytes(content)
    assert user.recall_ids() == []
    assert user.run_json("verify", exit_code=1)["findings"][0]["rule"] == "purged"


def test_purge_keeps_quarantine_when_record_is_a_ledger_file(user, pool):
    gene = user.deposit("yaml", "--shareable")
    user.run_json("quarantine", gene["id"], "--reason", "The fix is incorrect.")
    ledger_path = run_git(pool, "show", "--name-only", "--format=")
    user.run_json("purge", ledger_path)
    assert user.get_gene_states() == {gene["id"]: "quarantined"}


def test_new_code_name_blocks_gene_until_waived_and_keeps_quarantine(user, pool):
    blocked_gene = user.deposit("yaml", "--shareable", summary="The nightjar service needs PyYAML")
    quarantined_gene = user.deposit("locked", "--shareable")
    user.run_json("quarantine", quarantined_gene["id"], "--reason", "It broke nightjar.")

    user.run_json("policy", "--add-code-name", "nightjar")
    assert user.get_gene_states() == {quarantined_gene["id"]: "quarantined"}

    user.run_json("waive", blocked_gene["id"], "policy-code-name", "--reason", "It is public now.")
    assert user.recall_ids() == [blocked_gene["id"]]


def test_waive_exempts_only_one_text_and_requires_maintainer(user, contributor):
    deposit_arguments = ("deposit", "--shareable", "--summary=The modem's page does not load")
    fix_flag = "--fix=Open http://10.42.7.19/setup with curl -L."
    (rejection,) = contributor.run_json(*deposit_arguments, fix_flag, exit_code=1)["refused"]
    waive_arguments = ("waive", rejection["digest"], "private-address", "--reason=Factory default.")

    assert contributor.run(*waive_arguments).exit_code == 1
    user.run_json(*waive_arguments)

    contributor.run_json(*deposit_arguments, fix_flag)
    contributor.run_json(*deposit_arguments, fix_flag + " Then reboot.", exit_code=1)
    user.run_json("verify")
