"""Store the changes that format 1 cannot express: the `agent` role and `visibility`.

A format 1 reader stops at the first link that it cannot parse, and would then miss every later
removal, and the quarantines of every later member. Such a change is therefore stored in a format 2
extension file. Its link has the file's digest, and the part of the change that format 1 can
express. A format 1 reader follows the whole chain, and reports that the extension needs an upgrade.
"""

from collections.abc import Mapping
from dataclasses import replace

from evox_git.errors import InputError, TrustError
from evox_git.files import decode_text
from evox_git.pool import layout
from evox_git.records import yaml_reader
from evox_git.records.base import RecordFields, validate_fields
from evox_git.records.canonical import compute_digest
from evox_git.records.signed import Signed
from evox_git.records.trust import Enrolment, Link, Policy

_EXTENSION_FORMAT = "2"
_NONCE_PREFIX = "extension:"
_CHANGE_FIELDS = ("add", "remove", "policy")


def get_extension_path(link_number: int) -> str:
    """Return the path of the extension of link `link_number`."""
    return f"{layout.RULINGS_DIRECTORY}/link-{link_number:04}.yaml"


def split_link_fields(
    fields: RecordFields, members: Mapping[str, Enrolment], policy: Policy
) -> tuple[RecordFields, RecordFields | None]:
    """Return the format 1 fields of a new link, and its extension if it needs one.

    `members` and `policy` are the state before the link.
    """
    change = {name: fields[name] for name in _CHANGE_FIELDS if name in fields}
    # A link must have a change, so one that only concerns agents repeats the policy.
    format_1_change = _select_format_1_change(change, members) or {
        "policy": _omit_visibility(policy.to_link_fields())
    }
    if format_1_change == change:
        return fields, None
    extension = {"format": _EXTENSION_FORMAT, **change}
    nonce = _NONCE_PREFIX + compute_digest(extension)
    return _omit_change(fields) | {"nonce": nonce} | format_1_change, extension


def _select_format_1_change(change: RecordFields, members: Mapping[str, Enrolment]) -> RecordFields:
    if "policy" in change:
        return {"policy": _omit_visibility(change["policy"])}
    if "add" in change:
        return {} if change["add"]["role"] == "agent" else change
    keys = [key for key in change["remove"]["keys"] if members[key].role != "agent"]
    return {"remove": change["remove"] | {"keys": keys}} if keys else {}


def _omit_visibility(policy_fields: RecordFields) -> RecordFields:
    return {name: value for name, value in policy_fields.items() if name != "visibility"}


def _omit_change(fields: RecordFields) -> RecordFields:
    return {name: value for name, value in fields.items() if name not in _CHANGE_FIELDS}


def has_extension(link: Link) -> bool:
    return bool(link.previous and link.nonce and link.nonce.startswith(_NONCE_PREFIX))


def apply_extension(link: Signed[Link], data: bytes | InputError | None) -> Signed[Link]:
    """Return `link` with the change in its extension file, whose content is `data`.

    Raise TrustError if the file is missing or edited, and InputError if it cannot be read.
    """
    if isinstance(data, InputError):
        raise data
    extension = yaml_reader.parse(decode_text(data)) if data else None
    if not isinstance(extension, dict) or link.record.nonce != (
        _NONCE_PREFIX + compute_digest(extension)
    ):
        raise TrustError(
            "The link's extension file is missing or was edited.", "Restore it with git."
        ).with_rule("bad-extension")
    if extension.pop("format", None) != _EXTENSION_FORMAT or extension.keys() - _CHANGE_FIELDS:
        raise InputError("A newer evox wrote the link's extension.", "Upgrade evox to read it.")
    return replace(link, record=validate_fields(Link, _omit_change(link.fields) | extension))
