"""pi-evox-lab's gene signatures: raw Ed25519 over sorted JSON, with PEM public keys."""

import base64
import hashlib
import json
import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any, NotRequired, TypedDict

import rfc8785
from nacl.exceptions import BadSignatureError
from nacl.signing import SigningKey, VerifyKey

from evox_git.errors import InputError, TrustError
from evox_git.records.base import RecordFields

# The `signed` value of a gene without a signature.
UNSIGNED = "unsigned"
_UNCOVERED_FIELDS = frozenset({"sig", "keyid", "pubkey", "signed_at", "sig_v"})
_PEM_BEGIN = "-----BEGIN PUBLIC KEY-----"
_PEM_END = "-----END PUBLIC KEY-----"
# The DER header of every Ed25519 SubjectPublicKeyInfo (RFC 8410).
_SPKI_HEADER = bytes.fromhex("302a300506032b6570032100")
_FAST_ENCODER = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, sort_keys=True, separators=(",", ":")
)
# JavaScript differs from Python in how it formats floats and sorts characters above U+FFFF.
_FLOAT_OR_ASTRAL_CHARACTER = re.compile(r"[:,\[]-?\d+[.e]|[\U00010000-\U0010ffff]")


class SignatureInfo(TypedDict):
    """How a gene is signed: `v1`, `v2` or `unsigned`, and with which key."""

    signed: str
    keyid: NotRequired[str]


@lru_cache(maxsize=256)
def read_public_key(pem: str) -> VerifyKey:
    """Parse the Ed25519 public key `pem`, or raise InputError."""
    body = pem.strip().removeprefix(_PEM_BEGIN).removesuffix(_PEM_END)
    try:
        der = base64.b64decode("".join(body.split()), validate=True)
        if der.startswith(_SPKI_HEADER):
            return VerifyKey(der.removeprefix(_SPKI_HEADER))
    except ValueError:
        pass
    raise InputError(
        "The key is not an Ed25519 public key in PEM format.",
        f"Ask its owner for the text that starts with {_PEM_BEGIN}.",
    )


def format_public_key(key: VerifyKey) -> str:
    """Return `key` in PEM format."""
    return f"{_PEM_BEGIN}\n{base64.b64encode(_SPKI_HEADER + bytes(key)).decode()}\n{_PEM_END}\n"


def compute_key_id(key: VerifyKey) -> str:
    return hashlib.sha256(format_public_key(key).encode()).hexdigest()[:16]


def build_signed_message(gene: RecordFields) -> bytes:
    """Return the bytes that the signature of `gene` covers."""
    content = {name: value for name, value in gene.items() if name not in _UNCOVERED_FIELDS}
    if _get_version(gene) == "v1":
        # Version 1 covers a nested key only if a top-level key has the same name.
        content = _filter_keys(content, content.keys())
    return f"{gene.get('asset_id', '')}\n".encode() + encode_canonical_json(content)


def encode_canonical_json(record: RecordFields) -> bytes:
    """Encode `record` by RFC 8785, using the much faster `json` where its output is identical."""
    text = _FAST_ENCODER.encode(record)
    return rfc8785.dumps(record) if _FLOAT_OR_ASTRAL_CHARACTER.search(text) else text.encode()


def verify_gene(gene: RecordFields) -> SignatureInfo:
    """Return how `gene` is signed. Raise an error if it has a signature that is invalid."""
    if not gene.get("sig"):
        return {"signed": UNSIGNED}
    key = read_public_key(str(gene.get("pubkey")))
    try:
        key.verify(build_signed_message(gene), base64.b64decode(str(gene["sig"]), validate=True))
    except (BadSignatureError, ValueError) as error:
        raise TrustError(
            "The gene's signature does not match its content, so it was modified after signing.",
            "Ask its author to sign it again (`resign` in pi-evox-lab).",
        ) from error
    # The signature does not cover the gene's `keyid`, so recompute it.
    return {"signed": _get_version(gene), "keyid": compute_key_id(key)}


def sign_gene(gene: RecordFields, key: SigningKey, timestamp: str) -> RecordFields:
    """Return a copy of `gene` with a version 2 signature, made with `key` at `timestamp`."""
    versioned_gene = {**gene, "sig_v": 2}
    signature = key.sign(build_signed_message(versioned_gene)).signature
    return versioned_gene | {
        "sig": base64.b64encode(signature).decode(),
        "keyid": compute_key_id(key.verify_key),
        "pubkey": format_public_key(key.verify_key),
        "signed_at": timestamp,
    }


def _get_version(gene: RecordFields) -> str:
    return "v2" if gene.get("sig_v") == 2 else "v1"


def _filter_keys(value: Any, names: Collection[str]) -> Any:
    """Remove every key that is not in `names` from `value`, recursively."""
    if isinstance(value, dict):
        return {name: _filter_keys(item, names) for name, item in value.items() if name in names}
    if isinstance(value, list):
        return [_filter_keys(item, names) for item in value]
    return value
