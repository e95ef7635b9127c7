"""Signatures, the canonical encoding, and interoperability with OpenSSH."""

import hashlib
import os
import re
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import rfc8785
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from evox_git.errors import EvoxError, InputError, TrustError
from evox_git.records import sshsig, yaml_reader
from evox_git.records.canonical import encode_canonical
from evox_git.records.gene import Gene
from evox_git.records.keys import SeedSigner
from evox_git.records.signed import sign_record, verify_record
from tests.support.users import GENES

SIGNER = SeedSigner(bytes(32))
SIGNED_GENE = sign_record(Gene, {"kind": "gene", **GENES["yaml"]}, SIGNER)

RECORD_KEYS = st.text(st.characters(codec="ascii"), max_size=5)
RECORD_VALUES = st.recursive(
    st.text(st.characters(exclude_categories=["Cs"])),
    lambda children: st.lists(children) | st.dictionaries(RECORD_KEYS, children),
    max_leaves=6,
)


def run_ssh_keygen(*arguments, stdin=b""):
    return subprocess.run(["ssh-keygen", *map(str, arguments)], input=stdin, capture_output=True)


def read_public_key(key_path):
    """Return the public key of the private key at `key_path`, without its comment."""
    return " ".join(Path(f"{key_path}.pub").read_text(encoding="utf-8").split()[:2])


def sign_with_ssh_keygen(key_path, namespace, hash_algorithm):
    """Return the fields of SIGNED_GENE, signed by ssh-keygen with the key at `key_path`."""
    fields = {**SIGNED_GENE.fields, "signer": read_public_key(key_path)}
    options = ("-Y", "sign", "-f", key_path, "-n", namespace, "-O", f"hashalg={hash_algorithm}")
    signature = run_ssh_keygen(*options, stdin=encode_canonical(fields)).stdout.decode()
    return {**fields, "signature": signature}


@pytest.fixture
def key_path(tmp_path):
    """The path of a new, unencrypted private key."""
    run_ssh_keygen("-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "id")
    return tmp_path / "id"


def test_ssh_keygen_verifies_gene_when_other_libraries_encode_it(user, pool, tmp_path):
    gene = user.deposit("yaml", "--shareable", summary="导入 yaml 失败 🧬")
    fields = YAML(typ="base").load(Path(gene["path"]))
    signature_path = tmp_path / "signature"
    signature_path.write_text(fields.pop("signature"), encoding="utf-8")
    signers_path = tmp_path / "allowed_signers"
    signers_path.write_text(user.run("member", "list", "--allowed-signers").stdout, "utf-8")
    options = ("-Y", "verify", "-f", signers_path, "-I", "user", "-n", "evox", "-s", signature_path)
    message = rfc8785.dumps(fields)

    assert hashlib.sha256(message).hexdigest() == gene["id"]
    assert run_ssh_keygen(*options, stdin=message).returncode == 0
    assert run_ssh_keygen(*options, stdin=message + b" ").returncode != 0


@pytest.mark.parametrize("hash_algorithm", ["sha512", "sha256"])
def test_verify_record_accepts_signature_from_ssh_keygen(key_path, hash_algorithm):
    fields = sign_with_ssh_keygen(key_path, "evox", hash_algorithm)
    assert verify_record(Gene, fields).record.signer == read_public_key(key_path)


@pytest.mark.parametrize("hash_algorithm", ["sha512", "sha256"])
def test_verify_record_rejects_signature_when_namespace_differs(key_path, hash_algorithm):
    fields = sign_with_ssh_keygen(key_path, "git", hash_algorithm)
    with pytest.raises(TrustError, match="does not match"):
        verify_record(Gene, fields)


def test_config_enrols_new_signing_key_in_personal_pool(user, key_path):
    first_gene = user.deposit("yaml")
    user.run_json("config", "--signing-key", key_path)
    assert user.key == read_public_key(key_path)
    second_gene = user.deposit("locked")
    assert user.get_gene_states() == {first_gene["id"]: "approved", second_gene["id"]: "approved"}


@pytest.mark.skipif(sys.platform == "win32", reason="ssh-agent is a system service on Windows")
def test_write_signs_through_ssh_agent_only_while_it_runs(user, key_path, monkeypatch):
    agent_output = subprocess.check_output(["ssh-agent", "-s"], encoding="utf-8")
    for name, value in re.findall(r"(SSH_\w+)=([^;]+);", agent_output):
        monkeypatch.setenv(name, value)
    try:
        subprocess.run(["ssh-add", "-q", key_path], check=True)
        key_path.unlink()
        user.run_json("config", "--signing-key", f"{key_path}.pub")
        gene = user.deposit()
        assert user.run_json("show", gene["id"])["signer"] == read_public_key(key_path)
    finally:
        subprocess.run(["ssh-agent", "-k"], capture_output=True, check=True)
    result = user.run("hit", gene["id"])
    assert result.exit_code == 1
    assert "ssh-add" in result.stderr


def test_default_key_is_created_by_first_write_and_not_by_reads(user):
    default_key_path = user.home / "keys" / "id_ed25519"
    user.run_json("list")
    user.recall_ids()
    assert not default_key_path.exists()
    user.deposit()
    assert run_ssh_keygen("-y", "-f", default_key_path).stdout.decode().strip() == user.key
    if os.name == "posix":
        assert stat.S_IMODE(default_key_path.stat().st_mode) == 0o600


@given(st.dictionaries(RECORD_KEYS, RECORD_VALUES, max_size=4))
def test_encode_canonical_matches_rfc_8785(fields):
    assert encode_canonical(fields) == rfc8785.dumps(fields)


@given(st.data())
def test_verify_record_accepts_no_different_gene_when_file_is_corrupted(data):
    content = bytearray(SIGNED_GENE.to_yaml())
    for _ in range(data.draw(st.integers(1, 3))):
        offset = data.draw(st.integers(0, len(content) - 1))
        length = data.draw(st.integers(0, 4))
        content[offset : offset + length] = data.draw(st.binary(max_size=4))
    try:
        gene = verify_record(Gene, yaml_reader.parse(content.decode(errors="replace")))
    except EvoxError:
        return
    assert gene.id == SIGNED_GENE.id


@given(st.text(), st.binary(max_size=40))
def test_is_valid_signature_rejects_arbitrary_armored_text(body, message):
    armored = f"-----BEGIN SSH SIGNATURE-----\n{body}\n-----END SSH SIGNATURE-----"
    assert not sshsig.is_valid_signature(SIGNER.key, message, armored)


def test_verify_record_suggests_upgrade_when_format_is_newer():
    with pytest.raises(InputError, match="Upgrade"):
        verify_record(Gene, {**SIGNED_GENE.fields, "format": "2"})
