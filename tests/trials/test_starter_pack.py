"""The starter pack: its deposit, its recall and its proofs."""

from importlib import resources

import pytest

from evox_git.records import yaml_reader
from evox_git.records.proof import Proof
from evox_git.scope.project import Project
from evox_git.trials.proofs import run_proof
from tests.support.users import run_git

STARTER_GENES = [
    gene
    for path in sorted((resources.files("evox_git") / "starter").glob("*.yaml"))
    for gene in yaml_reader.parse(path.read_text(encoding="utf-8"))
]
GENES_WITH_PROOF = [gene for gene in STARTER_GENES if "proof" in gene]


def test_starter_makes_one_commit_and_preserves_later_quarantine(user, pool):
    result = user.run_json("starter", "--pool", pool)
    assert len(result["deposited"]) == 50
    assert result["refused"] == []
    assert set(user.get_gene_states().values()) == {"approved"}
    assert run_git(pool, "rev-parse", "HEAD") == result["commit"]

    quarantined_id = result["deposited"][0]["id"]
    user.run_json("quarantine", quarantined_id, "--reason", "Not for us.")
    assert user.run_json("starter", "--pool", pool)["commit"] is None
    assert user.get_gene_states()[quarantined_id] == "quarantined"


def test_recall_finds_each_starter_gene_by_its_error(user):
    user.run_json("starter")

    assert len(STARTER_GENES) == 50
    for gene in STARTER_GENES:
        if Project().find_scope_mismatch(gene):
            continue
        matches = user.run_json("recall", f"--error={gene['error']}")["results"]
        assert [match["summary"] for match in matches[:1]] == [gene["summary"]]


def test_recall_finds_no_starter_gene_when_error_is_unrelated(user):
    user.run_json("starter")

    for error in (
        "PermissionError: [Errno 13] Permission denied: 'app.ini'",
        "git@github.com: Permission denied (publickey).",
        "mkdir: cannot create directory 'out': File exists",
        "ModuleNotFoundError: No module named 'requests'",
        "bash: jq: command not found",
    ):
        assert user.run_json("recall", "--error", error)["results"] == [], error


def test_starter_proofs_pass():
    failures = {}
    skip_reasons = set()
    for gene in GENES_WITH_PROOF:
        result = run_proof(Proof.model_validate(gene["proof"]), gene["error"], 120)
        if result.status == "skipped":
            skip_reasons.add(result.reason)
        elif result.status != "proven":
            failures[gene["summary"]] = result

    assert failures == {}
    assert len(GENES_WITH_PROOF) >= 40
    if skip_reasons:
        pytest.skip(" ".join(sorted(skip_reasons)))


@pytest.mark.slow
def test_starter_proofs_fail_when_fix_is_removed():
    for gene in GENES_WITH_PROOF:
        proof = Proof.model_validate(gene["proof"])
        if proof.fixed_files or proof.apply:
            overrides = {"fixed_files": [], "apply": None}
        else:
            overrides = {"confirm": None}

        result = run_proof(proof.model_copy(update=overrides), gene["error"], 120)

        if result.status != "skipped":
            assert "`confirm`" in result.reason, gene["summary"]
