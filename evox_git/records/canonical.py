"""The canonical encoding of a record, which is what is signed and hashed."""

import hashlib
import json
from collections.abc import Mapping

# This equals RFC 8785 for string scalars and ASCII keys, which the readers enforce.
_ENCODER = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"))


def encode_canonical(fields: Mapping[str, object]) -> bytes:
    """Return `fields`, without `signature`, as canonical JSON."""
    unsigned_fields = {name: value for name, value in fields.items() if name != "signature"}
    return _ENCODER.encode(unsigned_fields).encode()


def compute_digest(fields: Mapping[str, object]) -> str:
    """Return the hexadecimal SHA-256 of the canonical encoding of `fields`."""
    return hashlib.sha256(encode_canonical(fields)).hexdigest()
