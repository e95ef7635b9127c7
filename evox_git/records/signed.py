"""Sign a mapping as a record, and verify a parsed record."""

from dataclasses import dataclass
from hashlib import sha256
from typing import TYPE_CHECKING

from evox_git.errors import InputError, TrustError
from evox_git.records import sshsig, yaml_writer
from evox_git.records.base import FORMAT_VERSION, Record, RecordFields, validate_fields
from evox_git.records.canonical import encode_canonical

if TYPE_CHECKING:  # `keys` imports cryptography, which verification does not need
    from evox_git.records.keys import Signer


@dataclass(frozen=True, slots=True)
class Signed[R: Record]:
    """A record with a valid signature. `fields` is the signed mapping, and `record` its model."""

    id: str
    fields: RecordFields
    record: R

    def to_yaml(self) -> bytes:
        return yaml_writer.dump(self.fields)


def sign_record[R: Record](model: type[R], fields: RecordFields, signer: Signer) -> Signed[R]:
    """Sign `fields` as a `model`. They must include `kind`, and their text must be normalized."""
    fields = {"kind": fields["kind"], "format": FORMAT_VERSION, **fields, "signer": signer.key}
    message = encode_canonical(fields)
    fields["signature"] = signer.sign(message)
    return Signed(sha256(message).hexdigest(), fields, validate_fields(model, fields))


def verify_record[R: Record](model: type[R], fields: object) -> Signed[R]:
    """Verify the parsed file `fields`.

    Raise InputError if it is not a valid `model`, and TrustError if its signature is missing or
    invalid.
    """
    if not isinstance(fields, dict):
        raise InputError(
            "The file is not a record, because it is not a YAML mapping.",
            "Remove the file, or add its content with an evox command.",
        )
    version = fields.get("format")
    if isinstance(version, str) and version.isdigit() and version != FORMAT_VERSION:
        raise InputError(
            f"The record has format {version[:8]}, and this evox reads format {FORMAT_VERSION}.",
            "Upgrade evox to read it.",
        )
    if not fields.get("signature") or not fields.get("signer"):
        raise TrustError(
            "The record has no signature.",
            "Restore the file with git, or sign a gene with `evox amend FILE`.",
        ).with_rule("unsigned")
    record = validate_fields(model, fields)
    message = encode_canonical(fields)
    if not sshsig.is_valid_signature(record.signer, message, record.signature):
        raise TrustError(
            "The signature does not match: the record was edited after it was signed.",
            "Restore the file with git, or sign an edited gene with `evox amend FILE`.",
        )
    return Signed(sha256(message).hexdigest(), fields, record)
