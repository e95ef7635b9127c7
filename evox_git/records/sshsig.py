"""Ed25519 signatures in OpenSSH's SSHSIG format, which `ssh-keygen -Y verify` also accepts."""

import base64
import hashlib
from functools import lru_cache

from nacl.bindings import crypto_sign_open
from nacl.exceptions import BadSignatureError
from nacl.signing import SigningKey

NAMESPACE = "evox"
_ARMOR_HEADER = "-----BEGIN SSH SIGNATURE-----"
_ARMOR_FOOTER = "-----END SSH SIGNATURE-----"
_ARMOR_WIDTH = 70
_MAGIC = b"SSHSIG"
_VERSION = 1
_KEY_TYPE = b"ssh-ed25519"
_KEY_SIZE = 32
_SIGNATURE_SIZE = 64


def _encode_strings(*strings: bytes) -> bytes:
    """Concatenate `strings` in the SSH wire format, each after its 32-bit length."""
    return b"".join(len(string).to_bytes(4) + string for string in strings)


def _decode_public_key(public_key: str) -> bytes:
    return base64.b64decode(public_key.split()[1])


def format_public_key(raw_key: bytes) -> str:
    """Return the 32-byte `raw_key` as an `ssh-ed25519` line."""
    return "ssh-ed25519 " + base64.b64encode(_encode_strings(_KEY_TYPE, raw_key)).decode()


def format_allowed_signer(name: str, public_key: str) -> str:
    """Return the line of an `allowed_signers` file that accepts `public_key` as `name`."""
    return f'{name.replace(" ", "_")} namespaces="{NAMESPACE}" {public_key}'


def compute_fingerprint(public_key: str) -> str:
    """Return the fingerprint of `public_key`, as `ssh-keygen -l` prints it."""
    digest = hashlib.sha256(_decode_public_key(public_key)).digest()
    return "SHA256:" + base64.b64encode(digest).decode().rstrip("=")


def _build_signed_data(message: bytes, hash_algorithm: str) -> bytes:
    digest = hashlib.new(hash_algorithm, message).digest()
    return _MAGIC + _encode_strings(NAMESPACE.encode(), b"", hash_algorithm.encode(), digest)


@lru_cache(maxsize=256)
def _get_raw_key_and_blob_prefix(public_key: str, hash_algorithm: str) -> tuple[bytes, bytes]:
    """Return the raw key, and the part of a signature blob that precedes the raw signature."""
    wire_key = _decode_public_key(public_key)
    placeholder = _encode_strings(_KEY_TYPE, bytes(_SIGNATURE_SIZE))
    blob = _MAGIC + _VERSION.to_bytes(4)
    blob += _encode_strings(wire_key, NAMESPACE.encode(), b"", hash_algorithm.encode(), placeholder)
    return wire_key[-_KEY_SIZE:], blob[:-_SIGNATURE_SIZE]


def sign_message(key: SigningKey, message: bytes) -> str:
    """Return the armored signature of `message` by `key`."""
    _, prefix = _get_raw_key_and_blob_prefix(format_public_key(bytes(key.verify_key)), "sha512")
    signature = key.sign(_build_signed_data(message, "sha512")).signature
    text = base64.b64encode(prefix + signature).decode()
    lines = [text[start : start + _ARMOR_WIDTH] for start in range(0, len(text), _ARMOR_WIDTH)]
    return "\n".join([_ARMOR_HEADER, *lines, _ARMOR_FOOTER])


def is_valid_signature(public_key: str, message: bytes, armored: str) -> bool:
    """Return whether `armored` is a signature of `message` by `public_key` in `NAMESPACE`."""
    armored = armored.strip()
    if not (armored.startswith(_ARMOR_HEADER) and armored.endswith(_ARMOR_FOOTER)):
        return False
    body = armored[len(_ARMOR_HEADER) : -len(_ARMOR_FOOTER)]
    try:
        blob = base64.b64decode("".join(body.split()), validate=True)
        prefix, signature = blob[:-_SIGNATURE_SIZE], blob[-_SIGNATURE_SIZE:]
        for hash_algorithm in ("sha512", "sha256"):
            raw_key, expected_prefix = _get_raw_key_and_blob_prefix(public_key, hash_algorithm)
            if prefix == expected_prefix:
                crypto_sign_open(signature + _build_signed_data(message, hash_algorithm), raw_key)
                return True
    except ValueError, BadSignatureError:
        return False
    return False
