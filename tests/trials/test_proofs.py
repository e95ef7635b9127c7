"""Running proofs, directly and with `evox prove`."""

import json
import os
import shlex

import pytest
from pydantic import ValidationError

from evox_git.api.prove import prove_genes
from evox_git.cli import options
from evox_git.errors import GuardError
from evox_git.records.proof import Proof
from evox_git.trials.proofs import run_proof
from tests.support.users import run_git

ERROR = "loader: settings.ini is missing"
PROOF = {
    "files": [{"path": "bin/load", "content": f"test -f settings.ini || ! echo '{ERROR}' >&2"}],
    "reproduce": "sh bin/load",
    "apply": "touch settings.ini",
}
INVALID_PATHS = ("../x", "/etc/x", "a/../../x", "C:/x", "a\\b", "")


def run_sample_proof(error=ERROR, timeout_seconds=20, **overrides):
    return run_proof(Proof.model_validate({**PROOF, **overrides}), error, timeout_seconds)


def deposit_proof(user, *flags, **overrides):
    """Deposit a gene whose proof is PROOF with `overrides`, and return its id."""
    gene = {
        "summary": "The loader needs its settings file",
        "error": ERROR,
        "avoid": "Starting the loader in a new directory.",
        "fix": "Create it with touch settings.ini.",
        "proof": {**PROOF, **overrides},
    }
    return user.run_json("deposit", "-", *flags, stdin=json.dumps(gene))["deposited"][0]["id"]


def get_statuses(result):
    return {proof["id"]: proof["result"] for proof in result["proofs"]}


@pytest.fixture
def marker_path(tmp_path, monkeypatch):
    """The file that the program `create-marker`, which is put on PATH, creates when it runs."""
    marker_path = tmp_path / "marker"
    program_path = tmp_path / "tools" / "create-marker"
    program_path.parent.mkdir()
    program_path.write_text(f"#!/bin/sh\ntouch {shlex.quote(str(marker_path))}\n", encoding="utf-8")
    program_path.chmod(0o755)
    monkeypatch.setenv("PATH", str(program_path.parent), prepend=os.pathsep)
    return marker_path


@pytest.mark.parametrize(
    ("overrides", "expected_status", "expected_reason"),
    [
        ({}, "proven", ""),
        ({"apply": None, "fixed_files": [{"path": "settings.ini"}]}, "proven", ""),
        ({"error": f"at 12:00 {ERROR}", "expect": "settings.ini is missing"}, "proven", ""),
        ({"setup": "touch settings.ini"}, "stale", "without the fix"),
        ({"needs": ["no-such-tool"]}, "skipped", "no-such-tool"),
        ({"setup": "false\ntrue"}, "failed", "`setup` exited"),
        ({"reproduce": "echo disk full; exit 1"}, "failed", "different error"),
        ({"reproduce": "exit 1"}, "failed", "different error"),
        ({"apply": "touch other.ini"}, "failed", "`confirm` exited"),
        ({"apply": None, "confirm": "sh bin/load || true"}, "failed", "still printed"),
        ({"expect": "something else"}, "failed", "not a substring"),
        ({"error": ""}, "failed", "no `error`"),
        ({"fixed_files": [{"path": "bin"}]}, "failed", "Cannot write bin"),
        ({"setup": "rm -r ../work"}, "failed", "removed its working directory"),
        ({"setup": "sleep 60", "timeout_seconds": 0.2}, "failed", "timeout"),
    ],
)
def test_run_proof_returns_status_and_reason(overrides, expected_status, expected_reason):
    result = run_sample_proof(**overrides)

    assert result.status == expected_status
    assert expected_reason in result.reason


@pytest.mark.parametrize(("module", "expected"), [("yaml", "proven"), ("numpy", "failed")])
def test_run_proof_matches_traceback_despite_different_path_and_line(module, expected):
    template = (
        'Traceback (most recent call last):\n  File "{}", line {}, in <module>\n'
        "ModuleNotFoundError: No module named '{}'"
    )

    result = run_sample_proof(
        error=template.format("~/app/a.py", 40, "yaml"),
        files=[{"path": "out", "content": template.format("/srv/b.py", 1, module)}],
        reproduce="cat out; false",
        confirm="true",
    )

    assert result.status == expected


def test_run_proof_isolates_environment_and_removes_directory(monkeypatch):
    monkeypatch.setenv("DEPLOY_SECRET", "private")

    result = run_sample_proof(setup='pwd; echo "$HOME"; env; false')

    directory, home, *variables = result.output.splitlines()
    assert "PATH" in {line.partition("=")[0] for line in variables}
    assert "DEPLOY_SECRET=private" not in variables
    assert home != os.environ["HOME"]
    assert not os.path.exists(directory)


@pytest.mark.parametrize(
    "overrides",
    [
        *({"files": [{"path": path}]} for path in INVALID_PATHS),
        {"needs": ["/bin/sh"]},
        {"apply": None},
        {"reproduce": " "},
        {"setup": "a\0b"},
    ],
)
def test_proof_model_rejects_invalid_field(overrides):
    with pytest.raises(ValidationError):
        Proof.model_validate({**PROOF, **overrides})


def test_prove_runs_approved_genes_and_records_each_result(user):
    proven_id = deposit_proof(user, "--auto-approve")
    stale_id = deposit_proof(user, "--auto-approve", setup="touch settings.ini")
    skipped_id = deposit_proof(user, "--auto-approve", needs=["no-such-tool"])
    deposit_proof(user, setup="true")  # Not approved.
    id_without_proof = user.deposit()["id"]
    expected = {proven_id: "proven", stale_id: "stale", skipped_id: "skipped"}

    assert get_statuses(user.run_json("prove", exit_code=1)) == expected

    for gene_id, status in expected.items():
        assert user.run_json("show", gene_id)["history"][-1]["result"] == status
    stdout = user.run("prove", proven_id, skipped_id).stdout
    assert "1 proven, 0 failed, 0 no longer reproduces, 1 skipped" in stdout
    assert "has no proof" in user.run_json("prove", id_without_proof, exit_code=1)["error"]["cause"]


def test_recall_ranks_proven_gene_first_among_equal_matches(user):
    gene_ids = [deposit_proof(user, "--auto-approve", setup=f"echo {index}") for index in range(2)]
    proven_id = max(gene_ids)
    user.run_json("prove", proven_id)

    best_match = user.run_json("recall", "--error", ERROR)["results"][0]

    assert best_match["id"] == proven_id
    assert best_match["proof"] == "proven"
    assert "proven" in user.run("recall", "--error", ERROR).stdout.lower()


def test_prove_requires_interactive_confirmation_when_gene_is_unapproved(
    user, marker_path, monkeypatch
):
    gene_id = deposit_proof(user, setup="create-marker")
    assert user.run_json("prove", gene_id, stdin="y\n", exit_code=1)["error"]["code"] == "E_GUARD"
    monkeypatch.setattr(options, "is_interactive", lambda: True)

    declined_result = user.run("prove", gene_id, stdin="\n")
    assert declined_result.exit_code == 1
    assert "setup: create-marker" in declined_result.stderr
    assert not marker_path.exists()

    assert user.run("prove", gene_id, stdin="y\n").exit_code == 0
    assert marker_path.exists()


def test_proof_does_not_run_from_other_commands_or_after_quarantine(user, create_user, marker_path):
    gene_id = deposit_proof(user, "--auto-approve", "--shareable", setup="create-marker")

    user.run_json("export")
    create_user("colleague").run_json("import", "bundle.jsonl", "--tier", "official")
    assert user.run_json("recall", "--error", ERROR)["results"]
    user.run_json("verify", "--pool", "personal")
    user.run_json("quarantine", gene_id, "--reason", "Unsafe.")
    assert prove_genes()["proofs"] == []
    with pytest.raises(GuardError):
        prove_genes([gene_id])

    assert not marker_path.exists()


def test_prove_skips_proofs_when_checkout_is_untrusted(user, create_user, pool, marker_path):
    untrusted_id = deposit_proof(user, "--auto-approve", "--shareable", setup="create-marker")
    visitor = create_user("visitor")
    visitor.cwd = pool
    for gene_ids in ([], [untrusted_id]):
        assert "not trusted" in visitor.run_json("prove", *gene_ids, exit_code=1)["error"]["cause"]

    personal_id = deposit_proof(visitor, "--auto-approve")
    result = visitor.run_json("prove")
    assert get_statuses(result) == {personal_id: "proven"}
    assert "1 proof(s) did not run" in result["warnings"][0]
    assert not marker_path.exists()

    visitor.run_json("approve", untrusted_id, "--pool", "personal")
    assert get_statuses(visitor.run_json("prove", untrusted_id)) == {untrusted_id: "proven"}


def test_prove_records_in_checkout_only_when_user_can_contribute(user, create_user, pool):
    deposit_proof(user, "--auto-approve", "--shareable")
    original_head = run_git(pool, "rev-parse", "HEAD")
    visitor = create_user("visitor")

    assert visitor.run_json("prove", "--no-record", "--pool", ".", cwd=pool)["recorded_in"] == []
    assert not (visitor.home / "keys").exists()

    visitor.run_json("pool", "trust", cwd=pool)
    assert visitor.run_json("prove", cwd=pool)["recorded_in"] == ["personal"]
    assert run_git(pool, "rev-parse", "HEAD") == original_head

    user.run_json("prove")
    assert "Evox-Entry: prove" in run_git(pool, "log", "-1")
