"""Importing evolver's genes and capsules."""

import pytest

from evox_git.exchange import gep
from tests.support.predecessor import EVOLVER_CAPSULE, EVOLVER_GENE, write_json_lines


@pytest.fixture
def assets_directory(tmp_path):
    """The assets of an evolver project: one gene, one successful capsule and one failed one."""
    directory = tmp_path / "project" / "assets" / "gep"
    failed_capsule = {**EVOLVER_CAPSULE, "id": "capsule_2", "outcome": {"status": "failed"}}
    capsules = [EVOLVER_CAPSULE, failed_capsule]
    write_json_lines(directory / "genes.json", [{"version": 1, "genes": [EVOLVER_GENE]}])
    write_json_lines(directory / "capsules.json", [{"version": 1, "capsules": capsules}])
    return directory


def test_import_converts_genes_and_successful_capsules(user, assets_directory, tmp_path):
    result = user.run_json("import", "project", "--tier", "official", exit_code=1)

    gene, capsule = [user.run_json("show", item["id"]) for item in result["imported"]]
    assert gene["summary"] == "Free busy port"
    assert gene["signals"] == ["EADDRINUSE", "端口占用", "address already in use"]
    assert gene["fix"] == "1. Find the listener with lsof -i :3000\n2. Stop it, or set PORT=3001"
    assert gene["context"] == EVOLVER_GENE["preconditions"][0]
    assert gene["shareable"] is False
    expected_origin = {"system": "evolver", "id": EVOLVER_GENE["id"], "signed": "unsigned"}
    assert gene["provenance"]["origin"] == expected_origin

    assert capsule["fix"] == gene["fix"]
    assert capsule["error"].startswith("Error: listen")
    assert "build-box" not in str(capsule)
    assert "failed attempt" in result["refused"][0]["reason"]

    recalled_genes = user.run_json("recall", "--query", " ".join(gene["signals"]))["results"]
    assert gene["id"] in [item["id"] for item in recalled_genes]
    # The gene's `validation` command would have created this file.
    assert not list(tmp_path.rglob("validated"))


def test_import_refuses_capsule_when_its_gene_is_missing(user, assets_directory):
    capsule_file = assets_directory / "capsules.json"
    assert user.run_json("import", capsule_file, exit_code=1)["added"] == 1

    (assets_directory / "genes.json").unlink()
    result = user.run_json("import", capsule_file, exit_code=1)
    assert "genes.json in the same directory" in result["refused"][0]["reason"]


def test_convert_record_derives_summary_from_signals_when_id_is_generated():
    gene = {
        **EVOLVER_GENE,
        "id": "gene_auto_0a1b2c3d",
        "signals_match": ["port_busy", "dev_server"],
    }
    assert gep.convert_record(gene, {})["summary"] == "Steps for port_busy, dev_server"
