"""Exporting bundles, and importing them again."""

from pathlib import Path

import pytest

from evox_git.api.starter import list_pack_files
from evox_git.exchange import pi_signatures
from evox_git.records.gene import compute_text_digest
from tests.support.predecessor import FIXTURES, read_json_lines, write_json_lines
from tests.support.users import GENES

BUNDLE = Path("bundle.jsonl")


def get_ids(genes):
    return [gene["id"] for gene in genes]


def map_digests_to_models(bundle):
    """Map the text digest of each gene in the evox `bundle` to its `provenance.model`."""
    _, *genes = read_json_lines(Path(bundle))
    return {compute_text_digest(gene): gene.get("provenance", {}).get("model") for gene in genes}


@pytest.fixture
def author(user):
    """A user with 56 shareable genes that cover proofs, provenance, Chinese and `FIX:` labels."""
    flags = ("--shareable", "--auto-approve", "--model", "some-model")
    user.run_json("deposit", *list_pack_files(), *flags)
    user.run_json("import", FIXTURES / "bundle.jsonl", "--tier", "official")
    superseded_id = user.deposit("locked")["id"]
    fix = "Run pip install PyYAML.\nFIX: twice,\tthen AVOID: yaml.load"
    user.deposit("yaml", "--shareable", "--scenes=a,b", f"--supersedes={superseded_id}", fix=fix)
    return user


def test_evox_bundle_round_trips_byte_for_byte(author, create_user):
    exported_ids = get_ids(author.run_json("export")["exported"])
    assert len(exported_ids) == 56

    colleague = create_user("colleague")
    result = colleague.run_json("import", BUNDLE, "--tier", "official")
    assert get_ids(result["imported"]) == exported_ids
    colleague.run_json("export", "--out", "round-trip.jsonl")
    assert Path("round-trip.jsonl").read_bytes() == BUNDLE.read_bytes()
    assert colleague.run_json("import", BUNDLE)["commit"] is None


def test_pi_evox_lab_bundle_has_its_format_and_round_trips_text(author, create_user):
    author.run_json("export", "--out", "original.jsonl")
    author.run_json("export", "--format", "pi-evox-lab")

    header, *genes = read_json_lines(BUNDLE)
    assert header["type"] == "GeneBundle"
    assert header["count"] == 56
    for gene in genes:
        assert pi_signatures.verify_gene(gene) == {"signed": "v2", "keyid": header["keyid"]}
        assert gene["type"] == "Gene"
        assert gene["shareable"] is True
        assert gene["id"] == f"gene_manual_{gene['asset_id'][7:15]}"
        assert gene["strategy"][0].startswith("AVOID: ")
    _, *imported_genes = read_json_lines(FIXTURES / "bundle.jsonl")
    assert {gene["asset_id"] for gene in imported_genes} < {gene["asset_id"] for gene in genes}

    colleague = create_user("colleague")
    colleague.run_json("import", BUNDLE, "--tier", "official")
    colleague.run_json("export", "--out", "round-trip.jsonl")
    assert map_digests_to_models("round-trip.jsonl") == map_digests_to_models("original.jsonl")


def test_export_writes_nothing_when_no_gene_is_approved_and_shareable(user):
    user.deposit("locked")
    user.deposit("shallow", "--shareable", approve=False)
    assert user.run_json("export", exit_code=1)["error"]["code"] == "E_NOTFOUND"
    assert not BUNDLE.exists()


def test_export_omits_private_pending_quarantined_and_modified_genes(user):
    user.deposit("locked")
    user.deposit("shallow", "--shareable", approve=False)
    valid_gene = user.deposit("yaml", "--shareable", "--scene=one")
    quarantined_gene = user.deposit(
        "yaml", "--shareable", "--scene=two", fix="Run pip install PyYAML==5."
    )
    modified_gene = user.deposit("yaml", "--shareable", "--scene=three", fix="Run uv add PyYAML.")
    scene_result = user.run_json("export", "--scene", "Two")
    assert get_ids(scene_result["exported"]) == [quarantined_gene["id"]]

    user.run_json("quarantine", quarantined_gene["id"], "--reason", "Wrong.")
    path = Path(modified_gene["path"])
    path.write_bytes(path.read_bytes().replace(b"PyYAML", b"PyYAMI"))
    result = user.run_json("export", "--force")

    assert get_ids(result["exported"]) == [valid_gene["id"]]
    assert path.name in result["warnings"][0]


def test_export_fails_when_output_path_exists(user):
    user.deposit("yaml", "--shareable")
    BUNDLE.write_bytes(b"existing")
    assert user.run_json("export", exit_code=1)["error"]["code"] == "E_GUARD"
    assert BUNDLE.read_bytes() == b"existing"

    error = user.run_json("export", "--out=.", "--force", exit_code=1)["error"]
    assert "not a file" in error["cause"]


def test_export_refuses_personal_gene_when_it_contains_team_code_name(user, pool):
    fix = "Run python -m pip install PyYAML in the Bluefinch image."
    personal_gene = user.deposit("yaml", "--shareable", "--pool=personal", fix=fix)
    team_gene = user.deposit("locked", "--shareable")
    user.run_json("policy", "--add-code-name", "Bluefinch")

    result = user.run_json("export", exit_code=1)

    assert get_ids(result["refused"]) == [personal_gene["id"]]
    assert get_ids(result["exported"]) == [team_gene["id"]]
    assert b"Bluefinch" not in (pool / BUNDLE).read_bytes()


def test_import_signs_gene_as_importer_when_author_is_not_member(user, create_user, pool):
    non_member = create_user("non-member")
    original_id = non_member.deposit("yaml", "--shareable")["id"]
    bundle = pool.parent / BUNDLE
    non_member.run_json("export", "--out", bundle)
    header, gene = read_json_lines(bundle)
    write_json_lines(bundle, [header, gene, {**gene, "fix": GENES["locked"]["fix"]}])

    result = user.run_json("import", bundle, "--pool", pool, exit_code=1)

    assert "signature does not match" in result["refused"][0]["reason"]
    (imported_id,) = get_ids(result["imported"])
    imported_gene = user.run_json("show", imported_id)
    assert imported_gene["signer"] == user.key
    assert imported_gene["state"] == "pending"
    assert imported_gene["fix"] == gene["fix"]
    expected_origin = {"system": "evox", "evox_id": original_id, "evox_signer": non_member.key}
    assert imported_gene["provenance"]["origin"] == expected_origin
    assert user.run_json("import", bundle, "--pool", pool, exit_code=1)["commit"] is None
    assert user.run_json("verify")["findings"] == []


def test_import_refuses_evox_gene_when_modified(user, create_user):
    user.deposit("yaml", "--shareable")
    user.run_json("export")
    _, gene = read_json_lines(BUNDLE)
    modified_genes = [
        {name: value for name, value in gene.items() if name != "signature"},
        {**gene, "fix": GENES["locked"]["fix"]},
        {**gene, "signature": ""},
        {**gene, "tool": None},
        {**gene, "fix": "\ud800"},
    ]
    write_json_lines(BUNDLE, modified_genes)

    result = create_user("colleague").run_json("import", BUNDLE, "--tier", "official", exit_code=1)

    assert result["imported"] == []
    assert len(result["refused"]) == len(modified_genes)
