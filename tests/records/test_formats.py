"""Every release reads the frozen format 1 pool, and the published schemas match the models."""

import json
import shutil
from pathlib import Path

import pytest
from jsonschema import validate

from evox_git.records import yaml_reader
from evox_git.records.schemas import build_schemas

PROJECT_ROOT = Path(__file__).parents[2]
FROZEN_POOL = PROJECT_ROOT / "tests" / "data" / "frozen-pool"
# Every other kind of record has a schema of the same name.
SCHEMA_NAMES_BY_KIND = {"lesson": "candidate", "edit": "candidate", "result": "trialresult"}


@pytest.fixture
def reader(user, tmp_path):
    """A user whose working directory is a copy of the frozen pool."""
    user.cwd = shutil.copytree(FROZEN_POOL, tmp_path / "frozen")
    return user


@pytest.fixture
def published_schemas():
    paths = (PROJECT_ROOT / "docs" / "schemas").iterdir()
    return {path.name: json.loads(path.read_text("utf-8")) for path in paths}


def test_verify_accepts_frozen_pool(reader):
    result = reader.run_json("verify")
    assert result["findings"] == []
    assert result["records"] == 20


def test_commands_read_expected_state_from_frozen_pool(reader):
    assert {gene_id[:12]: state for gene_id, state in reader.get_gene_states().items()} == {
        "69e89ee1de86": "superseded",
        "03e9deb049d8": "approved",
        "5df4cfae2e9b": "approved",
        "ffe37e91b764": "quarantined",
        "0fd54936c95e": "pending",
    }
    history = reader.run_json("show", "5df4cfae2e9b")["history"]
    assert [entry["verb"] for entry in history] == ["approve", "prove", "hit", "negate"]
    assert [gene_id[:12] for gene_id in reader.recall_ids("shallow")] == ["03e9deb049d8"]
    assert reader.run_json("policy")["policy"]["approve"] == "peer"
    assert "Write dates in ISO form." in reader.run("skill", "show", "release-notes").stdout


def test_build_schemas_matches_published_schemas(published_schemas):
    remedy = "run: python -m evox_git.records.schemas docs/schemas"
    assert build_schemas() == published_schemas, remedy


def test_published_schemas_accept_every_kind_of_record(published_schemas):
    used_file_names = set()
    for path in FROZEN_POOL.rglob("*.yaml"):
        record = yaml_reader.parse(path.read_text("utf-8"))
        file_name = SCHEMA_NAMES_BY_KIND.get(record["kind"], record["kind"]) + ".json"
        validate(record, published_schemas[file_name])
        used_file_names.add(file_name)
    assert used_file_names == published_schemas.keys() - {"draft.json"}
