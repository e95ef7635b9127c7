"""Recall in clones, and after edits, deletions and checkouts of old branches."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from evox_git.api.recall import recall
from tests.support.users import GENES, run_git


def recall_as_hook(user, name="yaml"):
    """Return the ids that a hook of `user` recalls for the error of GENES[name]."""
    with user.activate():
        results = recall(error=GENES[name]["error"], unasked=True)["results"]
    return [gene["id"] for gene in results]


def modify_fix(path):
    path.write_bytes(path.read_bytes().replace(b"install PyYAML", b"install EvYAML"))


def remove_signature(path):
    path.write_bytes(path.read_bytes().partition(b"signature:")[0])


@pytest.mark.parametrize("autocrlf", ["false", "true"])
def test_recall_works_in_shallow_clone_without_key_or_remote(team, create_user, autocrlf):
    gene = team.publish_gene()
    reader = team.clone_pool(
        create_user("reader"), "--depth=1", f"--config=core.autocrlf={autocrlf}"
    )
    team.remote.rename(team.remote.with_name("moved"))
    if autocrlf == "true":
        for path in reader.cwd.glob("*/**/*.yaml"):
            path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    (result,) = reader.run_json("recall", "--error", GENES["yaml"]["error"])["results"]
    assert result["id"] == gene["id"]
    assert result["author"] == "maintainer"
    reader.run_json("verify")
    assert not (reader.home / "keys").exists()


@pytest.mark.parametrize(
    ("corrupt_file", "expected_rule"),
    [(modify_fix, "bad-signature"), (remove_signature, "unsigned")],
)
def test_recall_omits_indexed_gene_while_its_file_is_corrupt(
    user, pool, corrupt_file, expected_rule
):
    gene = user.deposit("yaml", "--shareable")
    other_gene = user.deposit("locked", "--shareable")
    path = Path(gene["path"])
    original_content = path.read_bytes()
    assert user.recall_ids() == [gene["id"]]

    corrupt_file(path)
    assert user.recall_ids() == []
    assert user.recall_ids("locked") == [other_gene["id"]]
    assert path.name in user.run("list").stderr
    (finding,) = user.run_json("verify", exit_code=1)["findings"]
    assert pool / finding["path"] == path
    assert finding["rule"] == expected_rule

    path.write_bytes(original_content)
    assert user.recall_ids() == [gene["id"]]


def test_recall_omits_gene_when_approval_is_edited_in_place(user):
    user.deposit()
    assert user.recall_ids()
    (ledger_path,) = (user.home / "personal" / "ledger").rglob("*.yaml")
    ledger_path.write_bytes(re.sub(rb"at: '\d", b"at: '3", ledger_path.read_bytes()))
    assert user.recall_ids() == []


def test_recall_imports_no_slow_library_when_index_is_current(user, pool):
    gene = user.deposit("yaml", "--shareable")
    user.deposit("locked")
    process = user.start_process(
        "recall", "--error", GENES["yaml"]["error"], "--json", python_options=["-X", "importtime"]
    )
    stdout, import_log = process.communicate()
    assert json.loads(stdout)["results"][0]["id"] == gene["id"]
    modules = [line.rpartition("|")[2].strip() for line in import_log.splitlines()]
    packages = {module.partition(".")[0] for module in modules}
    assert "_sqlite3" in packages
    assert not packages & {"git", "pydantic", "ruamel", "nacl", "subprocess"}


def test_fetched_quarantine_applies_on_old_branch(team, create_user):
    gene = team.publish_gene()
    reader = team.clone_pool(create_user("reader"))
    run_git(reader.cwd, "switch", "--quiet", "--create", "old")
    assert reader.recall_ids() == [gene["id"]]
    team.maintainer.run_json("quarantine", gene["id"], "--reason", "It installs the wrong thing.")
    team.push()
    run_git(reader.cwd, "fetch", "--quiet")
    assert reader.recall_ids() == []
    run_git(reader.cwd, "pack-refs", "--all")
    assert reader.get_gene_states() == {gene["id"]: "quarantined"}


def test_fetched_successor_supersedes_gene_but_is_not_listed_on_old_branch(team, create_user):
    old_gene = team.publish_gene()
    reader = team.clone_pool(create_user("reader"))
    team.publish_gene("yaml", "--supersedes", old_gene["id"], fix="Run uv add PyYAML.")
    run_git(reader.cwd, "fetch", "--quiet")
    assert reader.get_gene_states() == {old_gene["id"]: "superseded"}


def test_hook_recall_uses_only_default_branch_of_trusted_pools(team, create_user):
    merged_gene = team.publish_gene()
    run_git(team.maintainer.cwd, "switch", "--quiet", "--create", "proposal")
    proposed_gene = team.maintainer.deposit("locked", "--shareable")
    run_git(team.maintainer.cwd, "push", "--quiet", "origin", "proposal")
    reader = team.clone_pool(create_user("reader"), "--branch=proposal")
    assert reader.recall_ids("locked") == [proposed_gene["id"]]
    assert recall_as_hook(reader, "yaml") == []
    reader.run_json("pool", "trust")
    assert recall_as_hook(reader, "yaml") == [merged_gene["id"]]
    assert recall_as_hook(reader, "locked") == []


def test_hook_recall_applies_user_quarantine_before_it_is_merged(team):
    gene = team.publish_gene()
    user = team.maintainer
    user.run_json("quarantine", gene["id"], "--reason", "It is wrong.")
    assert recall_as_hook(user) == []
    user.run_json("approve", gene["id"], "--skip-evidence")
    assert recall_as_hook(user) == [gene["id"]]
    assert user.recall_ids() == [gene["id"]]


def test_recall_fails_until_trusted_when_checkout_is_replaced_by_other_pool(user, pool, team):
    user.deposit("yaml", "--shareable")
    other_gene = team.publish_gene("locked")
    pool.rename(pool.with_name("moved"))
    shutil.copytree(team.maintainer.cwd, pool)
    result = user.run("recall", "--error", GENES["locked"]["error"])
    assert result.exit_code == 1
    assert result.stderr.startswith("E_TRUST")
    user.run_json("pool", "trust")
    assert user.recall_ids("locked") == [other_gene["id"]]


def test_unpacked_archive_is_readable_but_not_writable(team, create_user, tmp_path):
    gene = team.publish_gene()
    run_git(team.maintainer.cwd, "archive", "--output", tmp_path / "pool.zip", "HEAD")
    reader = create_user("reader")
    reader.cwd = tmp_path / "解压 pool"
    shutil.unpack_archive(tmp_path / "pool.zip", reader.cwd)
    assert reader.recall_ids() == [gene["id"]]
    reader.run_json("verify")
    assert "--pool personal" in reader.run("hit", gene["id"]).stderr
    reader.run_json("hit", gene["id"], "--pool", "personal")


@pytest.mark.parametrize("intact_bytes", [0, 100, 20_000])
def test_recall_rebuilds_index_when_it_is_corrupt(user, intact_bytes):
    gene = user.deposit()
    (index_path,) = (user.home / "cache" / "index").glob("*.db")
    content = index_path.read_bytes()
    index_path.write_bytes(content[:intact_bytes].ljust(len(content), b"\xff"))
    assert user.recall_ids() == [gene["id"]]
    with closing(sqlite3.connect(index_path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_recall_works_when_home_is_not_writable(team, create_user):
    gene = team.publish_gene()
    reader = team.clone_pool(create_user("reader"))
    reader.home.write_text("a file instead of the directory", encoding="utf-8")
    assert reader.recall_ids() == [gene["id"]]
