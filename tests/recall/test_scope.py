"""Scope, staleness and triggers, from the deposit to the hook."""

import subprocess
import sys

import pytest

from evox_git.recall.triggers import find_triggered_genes
from evox_git.scope.project import get_os_name
from evox_git.text.shell import parse_command_line
from tests.support.fake_hosts import ClaudeCode
from tests.support.projects import create_repository, format_uv_lock
from tests.support.users import GENES, run_git

ERROR = GENES["shallow"]["error"]
OTHER_OS = "macos" if get_os_name() == "linux" else "linux"
SEED_FIX = "Run sh scripts/seed.sh first."


@pytest.fixture
def app(user, tmp_path):
    user.cwd = create_repository(tmp_path / "app", {"scripts/seed.sh": "true"})
    return user.cwd


def inject_for_error(user, conversation):
    return ClaudeCode(user, conversation).finish_command("git describe", ERROR, 1).text


def find_triggered(user, command_line="", paths=(), is_write=False):
    commands = parse_command_line(command_line)
    genes = find_triggered_genes(commands, list(paths), str(user.cwd), is_write)
    return {gene["id"]: gene["blocks"] for gene in genes}


def test_recall_shows_scope_and_explains_exclusion(user):
    user.deposit("shallow", "--os", OTHER_OS)
    user.deposit("yaml", "--os", get_os_name())
    result = user.run_json("recall", "--error", ERROR, "--explain")
    assert result["results"] == []
    assert f"applies on {OTHER_OS}" in result["held_back"][0]["reason"]
    output = user.run("recall", "--error", GENES["yaml"]["error"]).stdout
    assert f"applies to {get_os_name()}" in output


@pytest.mark.parametrize(
    ("flag", "value", "expected"),
    [
        ("--on-path", "src/[a", "src/[a"),
        ("--package", "pydantic >=two", ">=two"),
        ("--package", "pydantic", "pydantic"),
        ("--os", "beos", "beos"),
        ("--on-command", "make && make test", "make && make test"),
        ("--repository", "missing", "missing"),
    ],
)
def test_deposit_names_value_when_scope_is_invalid(user, flag, value, expected):
    result = user.run("deposit", "--error", ERROR, "--fix", SEED_FIX, flag, value)
    assert result.exit_code == 1
    assert f"`{expected}`" in result.stdout


def test_embedded_pool_applies_only_in_its_repository(user, app, tmp_path):
    user.run_json("init", "--name", "user")
    user.deposit("shallow", "--shareable")
    assert "unshallow" in inject_for_error(user, "own")
    user.cwd = create_repository(tmp_path / "other")
    assert inject_for_error(user, "other") == ""


def test_stale_gene_is_withheld_and_reported_until_amended(user, app):
    gene_id = user.deposit("shallow", fix=SEED_FIX)["id"]
    assert SEED_FIX in inject_for_error(user, "before")
    run_git(app, "mv", "scripts", "tools")

    assert inject_for_error(user, "after") == ""
    assert (
        "STALE: this checkout lacks scripts/seed.sh" in user.run("recall", "--error", ERROR).stdout
    )
    assert [row["rule"] for row in user.run_json("lint", exit_code=1)["findings"]] == ["stale"]
    assert f"{gene_id[:12]} is stale" in user.run("doctor").stdout

    user.run_json("amend", gene_id, "--fix", "Run sh tools/seed.sh first.", "--auto-approve")
    assert "tools/seed.sh" in inject_for_error(user, "amended")


def test_verify_names_gene_and_passes_when_change_moves_its_file(user, app):
    user.run_json("init", "--name", "user")
    gene_id = user.deposit("shallow", "--shareable", fix=SEED_FIX)["id"]
    run_git(app, "switch", "--create", "move")
    run_git(app, "mv", "scripts", "tools")
    run_git(app, "commit", "-m", "Move the scripts")
    (gene,) = user.run_json("verify", "--base", "main")["change"]["stale_genes"]
    assert gene["id"] == gene_id
    assert gene["paths"] == ["scripts/seed.sh"]


def test_doctor_names_lock_file_when_unreadable(user, app):
    user.deposit("yaml", "--package", "pyyaml <6")
    (app / "uv.lock").write_text("[[package", encoding="utf-8")
    assert len(user.recall_ids()) == 1
    assert "uv.lock" in user.run("doctor").stdout


def test_triggers_block_commands_and_writes_until_gene_is_quarantined(user, app):
    flags = ["--on-path", "migrations/**", "--on-command", "alembic downgrade"]
    text = ["--summary", "Migrations are append-only", "--fix", "Run alembic revision instead."]
    gene_id = user.run_json("deposit", *text, *flags, "--auto-approve")["deposited"][0]["id"]

    assert find_triggered(user, "uv run alembic downgrade -1") == {gene_id: True}
    assert find_triggered(user, paths=[str(app / "migrations/a.py")], is_write=True) == {
        gene_id: True
    }
    assert find_triggered(user, paths=["migrations/a.py"]) == {gene_id: False}
    assert find_triggered(user, "alembic upgrade head", ["app.py"], is_write=True) == {}
    assert user.run_json("lint")["findings"] == []

    user.run_json("quarantine", gene_id, "--reason", "Not our rule.")
    assert find_triggered(user, "alembic downgrade") == {}


def test_triggers_fire_only_when_gene_is_approved_and_in_scope(user):
    user.deposit("yaml", "--on-command", "pip install yaml", "--os", OTHER_OS)
    assert find_triggered(user, "pip install yaml") == {}
    gene_id = user.deposit("locked", "--on-command", "sqlite3", approve=False)["id"]
    assert find_triggered(user, "sqlite3 app.db") == {}
    user.run_json("approve", gene_id, "--skip-evidence")
    assert find_triggered(user, "sqlite3 app.db") == {gene_id: True}


def test_merge_keeps_repository_when_gene_leaves_embedded_pool(user, app, tmp_path):
    user.run_json("init", "--name", "user")
    gene_ids = [user.deposit("shallow", "--shareable")["id"], user.deposit("locked")["id"]]
    result = user.run_json("merge", *gene_ids, "--auto-approve")
    assert result["pool"] == "personal"
    assert user.recall_ids("locked") == [result["id"]]
    assert user.recall_ids("locked", cwd=tmp_path) == []


@pytest.mark.parametrize(
    ("file_name", "expected"),
    [("app.py", set()), ("uv.lock", {"Stemmer", "_sqlite3", "math", "_math_integer"})],
)
def test_trigger_check_imports_no_further_library_when_warm(user, app, file_name, expected):
    (app / "uv.lock").write_text(format_uv_lock({"pyyaml": "6.0"}), encoding="utf-8")
    user.deposit("yaml", "--repository=.", "--package=pyyaml >=6", "--on-path=uv.lock")
    find_triggered(user, paths=[file_name])
    script = (
        "import contextlib, json, sys, zlib; loaded = set(sys.modules)\n"
        "from evox_git.recall.triggers import find_triggered_genes\n"
        f"find_triggered_genes([], ['{file_name}'], '.', True)\n"
        "print(*{name.partition('.')[0] for name in sys.modules.keys() - loaded})"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=app, encoding="utf-8")
    modules = {name for name in output.split() if "cython" not in name}
    assert modules - {"evox_git", "__future__", "collections", "fcntl", "msvcrt"} <= expected
