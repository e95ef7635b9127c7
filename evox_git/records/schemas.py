"""Generate JSON Schemas from the record models: python -m evox_git.records.schemas DIRECTORY"""

import json
import sys
from pathlib import Path

from pydantic.json_schema import JsonSchemaValue

from evox_git.records.base import Record
from evox_git.records.gene import Gene, GeneText
from evox_git.records.ledger import LedgerFile
from evox_git.records.skill import Candidate, Plan, TrialResult
from evox_git.records.trust import Link, Ruling

_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
_MODELS: dict[str, type[Record]] = {
    "candidate.json": Candidate,
    "gene.json": Gene,
    "ledger.json": LedgerFile,
    "link.json": Link,
    "plan.json": Plan,
    "ruling.json": Ruling,
    "trialresult.json": TrialResult,
}


def build_schemas() -> dict[str, JsonSchemaValue]:
    """Return the schemas of all records and of gene drafts, by file name."""
    schemas = {file_name: model.model_json_schema() for file_name, model in _MODELS.items()}
    schemas["draft.json"] = _build_draft_schema()
    return {file_name: _DIALECT | schema for file_name, schema in schemas.items()}


def _build_draft_schema() -> JsonSchemaValue:
    schema = GeneText.model_json_schema()
    schema["required"] = ["fix"]  # the summary can be derived from the error
    schema["properties"]["shareable"] = {"type": "boolean"}
    return schema


def write_schemas(output_directory: Path) -> None:
    for file_name, schema in build_schemas().items():
        text = json.dumps(schema, indent=2) + "\n"
        (output_directory / file_name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
