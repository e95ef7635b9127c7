"""Parse and verify the bytes of a record file."""

import re

from evox_git.errors import InputError, TrustError
from evox_git.files import decode_text
from evox_git.pool.findings import Finding, convert_error
from evox_git.records import yaml_reader
from evox_git.records.base import Record
from evox_git.records.signed import Signed, verify_record

_CONFLICT_MARKER = re.compile(rb"^(<{7}|>{7})( |\r?$)", re.M)


def read_signed_record[R: Record](
    model: type[R], path: str, data: bytes | InputError
) -> Signed[R] | Finding:
    """Return `data` as a verified `model`, or a finding on `path` that says why it is not one."""
    if isinstance(data, InputError):
        return convert_error(path, "record", "not-a-record", data)
    try:
        return verify_record(model, yaml_reader.parse(decode_text(data)))
    except TrustError as error:
        return convert_error(path, "signature", "bad-signature", error)
    except InputError as error:
        if marker := _CONFLICT_MARKER.search(data):
            line = data.count(b"\n", 0, marker.start()) + 1
            message = "The file contains merge conflict markers. Restore one side's version of it."
            return Finding(path, line, "record", "conflict-markers", message)
        return convert_error(path, "record", "malformed", error)
