"""Verify the licence tokens of pi-evox-lab. No feature of evox requires one."""

import base64
from datetime import UTC, datetime
from typing import Literal

from nacl.exceptions import BadSignatureError
from nacl.signing import VerifyKey
from pydantic import AwareDatetime, BaseModel, ValidationError

from evox_git.errors import InputError, TrustError


class Licence(BaseModel):
    """The claims of a token: issuer, subject, tier, issue time and expiry time."""

    iss: Literal["pi-evox-loop"]
    sub: str
    tier: str
    iat: AwareDatetime
    exp: AwareDatetime | None = None

    @property
    def is_expired(self) -> bool:
        return self.exp is not None and self.exp <= datetime.now(UTC)


def read_token(token: str, issuer: VerifyKey) -> Licence:
    """Verify that `issuer` signed `token`, and return its claims.

    Whitespace in `token` is ignored, because an email client may have wrapped it.
    """
    try:
        body, signature = "".join(token.split()).split(".")
        claims = _decode_base64url(body)
        issuer.verify(body.encode("ascii"), _decode_base64url(signature))
    except ValueError as error:
        raise InputError(
            "The token is not two base64url parts, claims and signature, joined by a dot.",
            "Copy the whole token again.",
        ) from error
    except BadSignatureError as error:
        raise TrustError(
            "The token was not signed by this issuer key, or was modified after signing.",
            "Check the --issuer-key file, or ask the issuer for a new token.",
        ) from error
    try:
        return Licence.model_validate_json(claims)
    except ValidationError as error:
        raise InputError(
            "The token has a valid signature, but it is not a pi-evox-lab licence.",
            "Ask the issuer for a token with the claims iss, sub, tier, iat and exp.",
        ) from error


def _decode_base64url(text: str) -> bytes:
    padding = "=" * (-len(text) % 4)
    return base64.b64decode(text + padding, altchars="-_", validate=True)
