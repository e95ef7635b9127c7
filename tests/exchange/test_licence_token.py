"""Verifying pi-evox-lab licence tokens."""

import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nacl.signing import SigningKey

from evox_git.errors import EvoxError
from evox_git.exchange import licence_token, pi_signatures

ISSUER_KEY = SigningKey(bytes(32))
CLAIMS = {
    "iss": "pi-evox-loop",
    "sub": "a team",
    "tier": "team-annual",
    "iat": "2020-01-01T00:00:00.000Z",
    "exp": "2999-01-01T00:00:00.000Z",
}


def encode_base64url(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def create_token(key=ISSUER_KEY, **overrides):
    """Return a token with CLAIMS and their `overrides`, signed with `key`."""
    body = encode_base64url(json.dumps(CLAIMS | overrides).encode())
    return f"{body}.{encode_base64url(key.sign(body.encode()).signature)}"


def create_tampered_token():
    body, _ = create_token(tier="team-lifetime").split(".")
    _, signature = create_token().split(".")
    return f"{body}.{signature}"


@pytest.fixture
def verify_token(user, tmp_path):
    """A function that runs `evox license verify`, with a key file that has a BOM and CRLF."""
    pem = pi_signatures.format_public_key(ISSUER_KEY.verify_key).replace("\n", "\r\n")
    (tmp_path / "issuer.txt").write_bytes(pem.encode("utf-8-sig"))
    arguments = ("license", "verify", "-", "--issuer-key", "issuer.txt")
    return lambda token, exit_code=0: user.run_json(*arguments, stdin=token, exit_code=exit_code)


def test_verify_returns_claims_when_token_is_line_wrapped(verify_token):
    token = create_token()
    licence = verify_token(f"{token[:70]}\r\n{token[70:]}\n")
    assert licence["valid"] is True
    assert licence["sub"] == "a team"
    assert licence["tier"] == "team-annual"


def test_verify_accepts_token_when_it_has_no_expiry(verify_token):
    assert verify_token(create_token(exp=None))["valid"] is True


def test_verify_fails_when_token_has_expired(verify_token):
    assert verify_token(create_token(exp="2020-02-01T00:00:00.000Z"), exit_code=1)["valid"] is False


@pytest.mark.parametrize(
    ("token", "error_code"),
    [
        pytest.param(create_token(SigningKey(b"x" * 32)), "E_TRUST", id="other key"),
        pytest.param(create_tampered_token(), "E_TRUST", id="tampered"),
        pytest.param(create_token(iss="another product"), "E_ARGS", id="other issuer"),
        pytest.param(create_token(exp="soon"), "E_ARGS", id="invalid expiry"),
        pytest.param(create_token()[:-9], "E_ARGS", id="truncated"),
        pytest.param("", "E_ARGS", id="empty"),
        pytest.param("é.é", "E_ARGS", id="non-ASCII"),
    ],
)
def test_verify_reports_error_when_token_is_invalid(verify_token, token, error_code):
    assert verify_token(token, exit_code=1)["error"]["code"] == error_code


@given(st.text() | st.text("ab.=_-"))
def test_read_token_raises_when_text_is_arbitrary(text):
    with pytest.raises(EvoxError):
        licence_token.read_token(text, ISSUER_KEY.verify_key)
