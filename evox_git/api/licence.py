"""Verify a pi-evox-lab licence token."""

from typing import TypedDict

from evox_git.exchange.licence_token import read_token
from evox_git.exchange.pi_signatures import read_public_key
from evox_git.files import StrPath, decode_user_text, read_file

_MAX_KEY_FILE_SIZE = 4_096


class LicenceResult(TypedDict):
    """The claims of an authentic token. `valid` is false if it has expired."""

    valid: bool
    iss: str
    sub: str
    tier: str
    iat: str
    exp: str | None


def verify_licence(token: str, issuer_key: StrPath) -> LicenceResult:
    """Verify `token` with the PEM file `issuer_key`. Raise TrustError if the signature is bad."""
    issuer = read_public_key(decode_user_text(read_file(issuer_key, _MAX_KEY_FILE_SIZE)))
    licence = read_token(token, issuer)
    claims = licence.model_dump(mode="json")
    return {
        "valid": not licence.is_expired,
        "iss": licence.iss,
        "sub": licence.sub,
        "tier": licence.tier,
        "iat": claims["iat"],
        "exp": claims["exp"],
    }
