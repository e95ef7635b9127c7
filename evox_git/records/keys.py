"""Signers: an unencrypted key file, or `ssh-keygen` for SSH agents and encrypted keys."""

import subprocess
import tempfile
from pathlib import Path
from typing import Protocol

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from nacl.signing import SigningKey
from pydantic import TypeAdapter, ValidationError

from evox_git.errors import InputError, TrustError
from evox_git.files import decode_user_text, read_file, write_atomically
from evox_git.records import sshsig
from evox_git.records.base import PublicKey

MAX_KEY_FILE_SIZE = 1 << 16


class Signer(Protocol):
    """A private key. `key` is its public key, as an `ssh-ed25519` line."""

    key: str

    def sign(self, message: bytes) -> str:
        """Return the armored SSHSIG signature of `message`."""


class SeedSigner:
    """A signer that holds the 32-byte Ed25519 seed in memory."""

    def __init__(self, seed: bytes) -> None:
        self._private_key = SigningKey(seed)
        self.key = sshsig.format_public_key(bytes(self._private_key.verify_key))

    def sign(self, message: bytes) -> str:
        return sshsig.sign_message(self._private_key, message)


class SshKeygenSigner:
    """A signer that runs `ssh-keygen`. Without `private_key_path`, it uses the SSH agent."""

    def __init__(self, key: str, private_key_path: Path | None = None) -> None:
        self.key = key
        self._private_key_path = private_key_path

    def sign(self, message: bytes) -> str:
        with tempfile.TemporaryDirectory() as directory:
            public_key_path = Path(directory, "key.pub")
            public_key_path.write_text(self.key + "\n", encoding="utf-8")
            key_path = str(self._private_key_path or public_key_path)
            command = ["ssh-keygen", "-q", "-Y", "sign", "-n", sshsig.NAMESPACE, "-f", key_path]
            result = subprocess.run(command, input=message, capture_output=True)
        signature = "\n".join(result.stdout.decode(errors="replace").splitlines())
        if not sshsig.is_valid_signature(self.key, message, signature):
            reason = result.stderr.decode(errors="replace").strip() or "it used a different key"
            raise TrustError(
                f"ssh-keygen could not sign with the key ...{self.key[-8:]}: {reason}.",
                "Load the key with `ssh-add`, then repeat the command.",
            )
        return signature


def resolve_public_key(line_or_path: str) -> str:
    """Return the key, without its comment, from an `ssh-ed25519` line or a file that has one."""
    text = line_or_path.strip().removeprefix("key::")
    if not text.startswith(("ssh-", "ecdsa-", "sk-")):
        text = decode_user_text(read_file(Path(text).expanduser(), MAX_KEY_FILE_SIZE), text)
    try:
        return TypeAdapter[str](PublicKey).validate_python(" ".join(text.split()[:2]))
    except ValidationError:
        # The message omits the value, which may be a private key.
        raise InputError(
            "The key is not a public key of the form `ssh-ed25519 AAAA...`.",
            "Use the output of `evox whoami`, or the .pub file of an Ed25519 key.",
        ) from None


def is_literal_key(source: str) -> bool:
    """Return whether the signing key `source` is a public key rather than a path."""
    return source.startswith(("key::", "ssh-"))


def load_signer(source: str) -> Signer:
    """Load `source`: a private or public key file, or a public key, as in `user.signingKey`."""
    if is_literal_key(source):
        return SshKeygenSigner(resolve_public_key(source))
    path = Path(source).expanduser()
    if path.suffix == ".pub":
        private_key_path = path.with_suffix("")
        return SshKeygenSigner(
            resolve_public_key(source), private_key_path if private_key_path.exists() else None
        )
    try:
        private_key = serialization.load_ssh_private_key(read_file(path, MAX_KEY_FILE_SIZE), None)
    except TypeError, ValueError, UnsupportedAlgorithm:
        # The key is probably encrypted. ssh-keygen prompts for the passphrase or uses the agent.
        if Path(f"{path}.pub").exists():
            return SshKeygenSigner(resolve_public_key(f"{path}.pub"), path)
        private_key = None
    if not isinstance(private_key, Ed25519PrivateKey):
        raise InputError(
            f"{path} is not a readable ssh-ed25519 key.",
            "Specify an Ed25519 key. An encrypted key needs its .pub file in the same directory.",
        )
    return SeedSigner(private_key.private_bytes_raw())


def create_key_file(path: str) -> None:
    """Write a new unencrypted OpenSSH private key to `path`, readable only by its owner."""
    content = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.OpenSSH,
        serialization.NoEncryption(),
    )
    write_atomically(path, content, mode=0o600)
