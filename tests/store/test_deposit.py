"""Depositing genes from options and from files."""

import json
import random
import string
from pathlib import Path

import pytest

from evox_git.records import yaml_reader, yaml_writer
from tests.support.users import GENES, run_git

TOKEN = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))


def count_commits(directory):
    return int(run_git(directory, "rev-list", "--count", "HEAD"))


def test_deposit_is_not_recalled_until_approved(user):
    gene = user.deposit(approve=False)
    assert gene["state"] == "pending"
    assert user.recall_ids() == []

    refusal = user.run("approve", gene["id"][:6])
    assert refusal.exit_code == 1
    assert "--skip-evidence" in refusal.stderr

    user.run_json("approve", gene["id"][:6], "--skip-evidence")
    assert user.recall_ids() == [gene["id"]]


@pytest.mark.parametrize(("setting", "expected_state"), [("on", "approved"), ("OFF", "pending")])
def test_deposit_follows_auto_approve_setting_when_interactive(
    user, monkeypatch, setting, expected_state
):
    monkeypatch.setattr("evox_git.cli.options.is_interactive", lambda: True)
    user.run_json("config", "--auto-approve", setting)
    assert user.deposit(approve=False)["state"] == expected_state


def test_deposit_and_feedback_write_to_checkout_only_when_gene_is_shareable(user, pool):
    private_gene = user.deposit("yaml")
    shared_gene = user.deposit("locked", "--shareable")
    assert Path(private_gene["path"]).is_relative_to(user.home)
    assert Path(shared_gene["path"]).is_relative_to(pool)

    assert user.run_json("hit", private_gene["id"])["pool"] == "personal"
    assert user.run_json("negate", shared_gene["id"], "--cause", "Other model")["pool"] == "pool"
    trailer = run_git(pool, "log", "-1", "--format=%(trailers:key=Evox-Entry,valueonly)")
    assert trailer == f"negate {shared_gene['id']}"
    assert user.run_json("show", shared_gene["id"])["history"][-1]["cause"] == "other-model"


def test_deposit_changes_nothing_when_text_is_repeated(user):
    original = user.deposit()
    user.run_json("quarantine", original["id"], "--reason", "It is wrong.")
    commit_count = count_commits(user.home / "personal")

    repeated = user.deposit("yaml", "--model", "another", fix=GENES["yaml"]["fix"] + "  \r\n")

    assert repeated["id"] == original["id"]
    assert repeated["new"] is False
    assert repeated["state"] == "quarantined"
    assert count_commits(user.home / "personal") == commit_count


def test_deposit_keeps_id_when_text_is_repeated_in_another_pool(user, pool):
    assert user.deposit()["id"] == user.deposit("yaml", "--shareable")["id"]


def test_deposit_marks_existing_gene_shareable_when_repeated_with_flag(user):
    gene_id = user.deposit()["id"]
    user.deposit("yaml", "--shareable")
    assert user.run_json("show", gene_id)["shareable"]


def test_deposit_supersedes_gene_when_given_id_prefix(user):
    original_id = user.deposit()["id"]
    user.deposit("yaml", "--supersedes", original_id[:12], fix="Run uv add PyYAML.")
    assert user.get_gene_states()[original_id] == "superseded"


def test_deposit_lists_near_duplicates(user):
    original = user.deposit()
    user.deposit("locked")
    similar = user.deposit(fix="Run python -m pip install PyYAML in the venv.")
    assert [gene["id"] for gene in similar["near_duplicates"]] == [original["id"]]


def test_deposit_masks_error_and_derives_fields_from_it(user):
    error = (
        'Traceback (most recent call last):\n  File "/home/account7q/app/sync.py", line 3\n'
        f"\x1b[31mConnectionRefusedError\x1b[0m: 10.42.7.19 refused token {TOKEN}"
    )
    strategy = "AVOID: Starting before the broker. FIX: Run docker compose up --wait broker."

    result = user.run_json("deposit", "--error", "-", "--strategy", strategy, stdin=error)

    (gene,) = result["deposited"]
    content = Path(gene["path"]).read_text(encoding="utf-8")
    for fragment in ("account7q", "10.42.7", TOKEN, "[31m"):
        assert fragment not in content
    fields = user.run_json("show", gene["id"])
    assert "ConnectionRefusedError" in fields["summary"]
    assert fields["signals"]
    assert fields["avoid"] == "Starting before the broker."


def test_deposit_refuses_secret_without_printing_it_when_outside_error(user):
    result = user.run("deposit", "--summary", f"Use {TOKEN}", "--fix", "Run npm ci.", "--json")
    assert result.exit_code == 1
    assert result.stderr.startswith("E_GUARD")
    assert TOKEN not in result.stdout + result.stderr
    assert user.get_gene_states() == {}


def test_deposit_refuses_gene_when_fix_exceeds_limit(user):
    fix = "Run npm ci. " * 999
    result = user.run_json("deposit", "--summary", "Slow", "--fix", fix, exit_code=1)
    assert "8000" in result["refused"][0]["reason"]


def test_deposit_keeps_end_of_error_when_error_exceeds_limit(user):
    log = "".join(f"compiling unit {number}\n" for number in range(5000)) + GENES["yaml"]["error"]
    gene = user.deposit(error=log)
    assert user.run_json("show", gene["id"])["error"].endswith("named 'yaml'")


def test_deposit_fails_when_stdin_is_empty(user):
    assert user.run("deposit", "-").exit_code == 1


def test_deposit_commits_valid_genes_once_and_lists_invalid_lines(user, pool, tmp_path):
    lines = [
        json.dumps(GENES["yaml"]),
        "{oops",
        json.dumps({**GENES["shallow"], "fix": "TODO"}),
        "",
        json.dumps({**GENES["shallow"], "fixx": "x"}),
        json.dumps(GENES["locked"]),
    ]
    (tmp_path / "genes.jsonl").write_text("\n".join(lines), encoding="utf-8")
    commit_count = count_commits(pool)

    paths = ("../genes.jsonl", "../absent.yaml")
    result = user.run_json("deposit", *paths, "--shareable", exit_code=1)

    assert len(result["deposited"]) == 2
    assert [refusal["line"] for refusal in result["refused"]] == [2, 3, 5, 1]
    assert count_commits(pool) == commit_count + 1


def test_deposit_yields_same_id_when_file_format_varies(user, tmp_path):
    gene = {**GENES["yaml"], "signals": ["yaml", "404"]}
    yaml_text = yaml_writer.dump(gene).decode()
    crlf_text = yaml_text.replace("\n", "\r\n")
    title_case_gene = {name.title(): value for name, value in gene.items()}
    files = {
        "clean.yaml": yaml_text,
        "WINDOWS.YML": f"\ufeff\n{crlf_text}tool2:\r\ncontext: null\r\n",
        "typed.json": json.dumps([{**title_case_gene, "Signals": "yaml； 404,"}], indent="\t"),
        "numbers.txt": json.dumps({**gene, "signals": ["yaml", 404]}),
    }
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())

    deposited = user.run_json("deposit", *files)["deposited"]

    assert len({gene["id"] for gene in deposited}) == 1


def test_deposit_gives_same_gene_when_file_is_encoded_as_utf16(user, tmp_path):
    (tmp_path / "gene.yaml").write_bytes(yaml_writer.dump(GENES["yaml"]).decode().encode("utf-16"))
    gene_id = user.deposit("yaml")["id"]
    assert user.run_json("deposit", "gene.yaml")["deposited"][0]["id"] == gene_id


def test_deposit_refuses_unshareable_gene_when_pool_is_checkout(user, pool, tmp_path):
    genes = [GENES["yaml"], {**GENES["locked"], "shareable": False}]
    (tmp_path / "genes.json").write_text(json.dumps(genes, indent=1), encoding="utf-8")
    result = user.run_json("deposit", "../genes.json", "--pool", pool, exit_code=1)
    assert len(result["deposited"]) == 1
    assert [refusal["line"] for refusal in result["refused"]] == [8]


def test_deposit_refuses_draft_until_placeholders_are_replaced(user):
    path = Path(user.run_json("draft", "--error", GENES["locked"]["error"])["path"])
    (refusal,) = user.run_json("deposit", path, exit_code=1)["refused"]
    assert "placeholder" in {finding["rule"] for finding in refusal["findings"]}

    draft_fields = yaml_reader.parse(path.read_text("utf-8"))
    path.write_bytes(yaml_writer.dump(draft_fields | GENES["locked"]))
    user.run_json("deposit", path, "--auto-approve")
    assert len(user.recall_ids("locked")) == 1


def test_draft_uses_another_file_name_when_default_exists(user):
    arguments = ("draft", "--error", GENES["locked"]["error"])
    first_path = user.run_json(*arguments)["path"]
    assert user.run_json(*arguments)["path"] != first_path


def test_deposit_uses_terms_of_pulled_pool_when_shareable(team):
    team.maintainer.run_json("policy", "--visibility", "private")
    user = team.add_member("member")
    team.subscribe(user)
    (pool,) = [
        pool for pool in user.run_json("pool", "list")["pools"] if pool["name"] != "personal"
    ]
    error = "ConnectionRefusedError: 10.42.7.19 refused the connection"
    gene = user.deposit("locked", "--shareable", "--pool", pool["name"], error=error)
    assert "10.42.7.19" in user.run("show", gene["id"]).stdout
    assert gene["id"] in user.run("share", "--dry-run", "--json").stdout
