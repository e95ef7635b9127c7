"""Records and files in the formats of pi-evox-lab and evolver."""

import json
from pathlib import Path

from nacl.signing import SigningKey

from evox_git.exchange import pi_signatures

FIXTURES = Path(__file__).parents[1] / "data" / "predecessor-store"
_SIGNING_KEY = SigningKey(bytes(range(32)))

EVOLVER_GENE = {
    "type": "Gene",
    "id": "gene_gep_free_busy_port",
    "category": "repair",
    "signals_match": ["EADDRINUSE|端口占用", "/address\\s+already in use/i"],
    "preconditions": ["a development server does not start"],
    "strategy": ["Find the listener with lsof -i :3000", "Stop it, or set PORT=3001"],
    "anti_patterns": [{"at": "2026-01-01", "mode": "soft"}],
    "validation": ["touch validated"],
    "avoid": None,
}
EVOLVER_CAPSULE = {
    "type": "Capsule",
    "id": "capsule_1",
    "gene": EVOLVER_GENE["id"],
    "summary": "Freed the port of the preview server",
    "trigger": ["log_error", "errsig:Error: listen EADDRINUSE: address already in use :::3000"],
    "outcome": {"status": "success", "score": 0.9},
    "env_fingerprint": {"hostname": "build-box", "cwd": "/srv/shop"},
}


def read_json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_json_lines(path, records):
    """Write `records` to `path`, creating its directory, and return `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
    return path


def load_stored_genes():
    """Return the genes of the fixture store, by the last eight digits of their ids."""
    genes = read_json_lines(FIXTURES / "store" / "assets" / "genes.jsonl")
    return {gene["id"][-8:]: gene for gene in genes}


def build_unsigned_gene(**overrides):
    """Return the fixture store's unsigned gene, with field `overrides`."""
    return {**load_stored_genes()["658f9cca"], **overrides}


def sign_gene(gene):
    """Return `gene` with a pi-evox-lab signature by a fixed key."""
    return pi_signatures.sign_gene(gene, _SIGNING_KEY, "2026-01-01T00:00:00.000Z")
