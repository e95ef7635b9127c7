"""Amending a gene whose file was edited."""

from pathlib import Path

import pytest

from tests.support.users import run_git


def edit_gene_file(gene):
    """Change the fix in the file of `gene`, and return the file's path."""
    path = Path(gene["path"])
    path.write_bytes(path.read_bytes().replace(b"python -m pip install", b"uv add"))
    return path


@pytest.mark.parametrize("is_committed", [False, True], ids=["uncommitted", "committed"])
def test_amend_replaces_gene_when_it_is_not_merged(team, is_committed):
    author = team.maintainer
    run_git(author.cwd, "switch", "--quiet", "--create", "fix")
    path = edit_gene_file(author.deposit("yaml", "--shareable"))
    if is_committed:
        run_git(author.cwd, "commit", "--quiet", "--all", "-m", "Apply the review suggestion")

    amended_gene = author.run_json("amend", path, "--auto-approve")

    assert not path.exists()
    assert author.get_gene_states() == {amended_gene["id"]: "approved"}
    assert run_git(author.cwd, "status", "--porcelain") == ""
    author.run_json("verify", "--base", "origin/main")


def test_amend_supersedes_gene_when_it_is_merged(team):
    author = team.maintainer
    original_gene = team.publish_gene()

    amended_gene = author.run_json("amend", edit_gene_file(original_gene), "--auto-approve")

    assert author.get_gene_states() == {
        original_gene["id"]: "superseded",
        amended_gene["id"]: "approved",
    }
    assert "uv add" in author.run_json("show", amended_gene["id"])["fix"]
    author.run_json("verify", "--base", "origin/main")


def test_amend_preserves_edit_when_gate_rejects_gene(user):
    path = edit_gene_file(user.deposit())
    edited_content = path.read_bytes()
    assert user.run("amend", path, "--fix", "TODO").exit_code == 1
    assert path.read_bytes() == edited_content
