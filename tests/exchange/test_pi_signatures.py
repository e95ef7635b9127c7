"""Verifying and creating pi-evox-lab signatures."""

import hashlib
import json
import shutil
import subprocess

import pytest
import rfc8785
from hypothesis import example, given
from hypothesis import strategies as st

from evox_git.errors import InputError, TrustError
from evox_git.exchange import pi_signatures
from tests.support.predecessor import build_unsigned_gene, load_stored_genes, sign_gene

KEY_ID_A = "2f3614abcfc6063d"
KEY_ID_B = "844d493bef1be69f"
NODE_VERIFY_SCRIPT = """
const {sig, keyid, pubkey, signed_at, sig_v, ...rest} = JSON.parse(fs.readFileSync(0));
const sortKeys = (_, value) => value?.constructor === Object
  ? Object.fromEntries(Object.keys(value).sort().map(key => [key, value[key]])) : value;
const message = Buffer.from(rest.asset_id + "\\n" + JSON.stringify(rest, sortKeys));
console.log(require("crypto").verify(null, message, pubkey, Buffer.from(sig, "base64")));
"""
NUMBERS = st.integers(-(10**15), 10**15) | st.floats(allow_nan=False, allow_infinity=False)
JSON_VALUES = st.none() | st.booleans() | NUMBERS | st.text() | st.lists(NUMBERS, max_size=2)


@pytest.mark.parametrize(
    ("id_suffix", "version", "key_id", "message_length", "message_digest"),
    [
        ("487212d8", "v2", KEY_ID_A, 930, "307854020afb319d"),
        ("76c76459", "v2", KEY_ID_A, 1067, "efff2f7f03b14265"),
        ("0de9a239", "v2", KEY_ID_A, 875, "af18a2720c0887ab"),
        ("84472e36", "v2", KEY_ID_A, 854, "d2cd9e37fc433418"),
        ("ed8edf03", "v2", KEY_ID_A, 802, "8ec0999268ea02e5"),
        ("3f10b2c0", "v2", KEY_ID_A, 883, "ec843dcc501d2d28"),
        ("a30044fa", "v1", KEY_ID_B, 595, "69138c211e257b57"),
    ],
)
def test_verify_gene_accepts_stored_signatures(
    id_suffix, version, key_id, message_length, message_digest
):
    gene = load_stored_genes()[id_suffix]
    message = pi_signatures.build_signed_message(gene)
    assert len(message) == message_length
    assert hashlib.sha256(message).hexdigest()[:16] == message_digest
    # The result must not depend on `keyid`, which the signature does not cover.
    signature_info = pi_signatures.verify_gene({**gene, "keyid": "0" * 16})
    assert signature_info == {"signed": version, "keyid": key_id}


@pytest.mark.parametrize(
    ("id_suffix", "overrides"),
    [
        ("487212d8", {"strategy": ["FIX: run git fetch."]}),
        ("487212d8", {"constraints": {}}),
        ("487212d8", {"added": "later"}),
        ("487212d8", {"sig_v": 1}),
        ("487212d8", {"sig": "not base64"}),
        ("487212d8", {"summary": "\ud800"}),
        ("a30044fa", {"strategy": ["FIX: run git fetch."]}),
        ("a30044fa", {"sig_v": 2}),
    ],
)
def test_verify_gene_raises_when_gene_is_modified(id_suffix, overrides):
    with pytest.raises(TrustError):
        pi_signatures.verify_gene(load_stored_genes()[id_suffix] | overrides)


@pytest.mark.parametrize("public_key", [None, "", "text", "-----BEGIN PUBLIC KEY-----\nAAAA", "é"])
def test_verify_gene_raises_when_public_key_is_invalid(public_key):
    with pytest.raises(InputError):
        pi_signatures.verify_gene({**load_stored_genes()["487212d8"], "pubkey": public_key})


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_sign_gene_creates_signature_that_node_verifies():
    # Python and JavaScript encode or sort each of these differently.
    extra = {"🧬": 1.0, "ｚ": 1e21, "small": 1e-7, "text": '乱\n"\u2028'}
    content = json.dumps(sign_gene(build_unsigned_gene(extra=extra))).encode()
    assert subprocess.check_output(["node", "-e", NODE_VERIFY_SCRIPT], input=content) == b"true\n"


@given(st.dictionaries(st.text(), JSON_VALUES, max_size=3))
@example({"\U0001f9ec": 1, "\uff5e": 2})
@example({"whole": 12.0})
def test_encode_canonical_json_matches_rfc_8785(record):
    assert pi_signatures.encode_canonical_json(record) == rfc8785.dumps(record)
