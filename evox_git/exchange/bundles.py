"""Encode bundles: JSON Lines files with a header, followed by one gene per line."""

import json
import os
from collections.abc import Sequence
from enum import StrEnum

from nacl.signing import SigningKey

from evox_git import home
from evox_git.errors import InputError
from evox_git.exchange import gep, pi_signatures
from evox_git.exchange.json_rows import MAX_FILE_SIZE, MAX_ROWS
from evox_git.files import acquire_lock, write_atomically
from evox_git.records import clock
from evox_git.records.base import FORMAT_VERSION, RecordFields
from evox_git.records.gene import GeneText
from evox_git.store.admission import AcceptedGene

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


class BundleFormat(StrEnum):
    """The tool that reads a bundle."""

    EVOX = "evox"
    PI_EVOX_LAB = "pi-evox-lab"


def encode_bundle(genes: Sequence[AcceptedGene], bundle_format: BundleFormat) -> bytes:
    """Encode `genes` in `bundle_format`. Raise InputError if the result is too large to import."""
    if bundle_format == BundleFormat.EVOX:
        records = _build_evox_records(genes)
    else:
        records = _build_pi_records(genes)
    content = "".join(f"{_ENCODER.encode(record)}\n" for record in records).encode()
    if len(content) > MAX_FILE_SIZE or len(records) > MAX_ROWS:
        raise InputError(
            f"The bundle would exceed the limit of {MAX_ROWS:,} lines or {MAX_FILE_SIZE:,} bytes.",
            "Export one --scene at a time, or share the pool through git.",
        )
    return content


def _build_evox_records(genes: Sequence[AcceptedGene]) -> list[RecordFields]:
    """Return a header and `genes` as their authors signed them, so that they keep their ids."""
    header = {"kind": "bundle", "format": FORMAT_VERSION, "count": len(genes)}
    return [header, *(gene.fields for gene in genes)]


def _build_pi_records(genes: Sequence[AcceptedGene]) -> list[RecordFields]:
    """Return a header and `genes` in pi-evox-lab's format, signed with the export key."""
    key = _load_or_create_export_key()
    timestamp = clock.get_current_timestamp()
    header = {
        "type": "GeneBundle",
        "generated_at": timestamp,
        "keyid": pi_signatures.compute_key_id(key.verify_key),
        "count": len(genes),
    }
    records = [pi_signatures.sign_gene(_convert_to_pi_gene(gene), key, timestamp) for gene in genes]
    return [header, *records]


def _convert_to_pi_gene(gene: AcceptedGene) -> RecordFields:
    fields = gene.fields
    provenance = fields.get("provenance", {})
    origin = provenance.get("origin", {})
    asset_id = f"sha256:{gene.id}"
    if origin.get("system") == gep.PI_EVOX_LAB_SYSTEM and "supersedes" not in fields:
        # With its original id, pi-evox-lab recognizes the gene and does not add it twice.
        asset_id = origin.get("asset_id", asset_id)
    avoid_prefix = f"AVOID: {fields['avoid']} " if fields.get("avoid") else ""
    agent = {f"source_{name}": value for name, value in provenance.items() if name != "origin"}
    record = {
        "type": "Gene",
        "schema_version": "1.13.0",
        "id": f"gene_manual_{asset_id.removeprefix('sha256:')[:8]}",
        "category": fields.get("category", "repair"),
        "signals_match": fields.get("signals", []),
        "strategy": [f"{avoid_prefix}FIX: {fields['fix']}"],
        "anti_patterns": fields.get("anti_patterns", []),
        "validation": [],
        "summary": fields["summary"],
        "generation_meta": {"source": "evox-git", **agent},
        "shareable": True,
        "asset_id": asset_id,
    }
    if contributor := origin.get("contributor"):
        record["provenance"] = {"contributor": contributor}
    if overrides := _find_lossy_fields(fields, record):
        record["evox"] = overrides
    return record


def _find_lossy_fields(fields: RecordFields, record: RecordFields) -> RecordFields:
    """Return the `fields` that importing `record` would alter. An absent field maps to `""`."""
    imported_fields = gep.convert_record(record, {})
    return {
        name: fields.get(name, "")
        for name in GeneText.model_fields
        if name != "provenance" and fields.get(name) != imported_fields.get(name)
    }


def _load_or_create_export_key() -> SigningKey:
    """Return the key for pi-evox-lab bundles.

    The user's key is not used: it may be in an SSH agent, which cannot make raw signatures.
    """
    path = home.get_data_path("keys", "pi-evox-lab.seed")
    home.create_home()
    with acquire_lock(f"{path}.lock"):
        if not os.path.exists(path):
            home.exclude_from_git(os.path.dirname(path))
            write_atomically(path, bytes(SigningKey.generate()), mode=0o600)
    with open(path, "rb") as file:
        return SigningKey(file.read())
