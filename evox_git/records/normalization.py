"""Normalize text before signing, so that editors and formatters cannot invalidate a signature."""

import re
import unicodedata
from typing import Any

_TERMINAL_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])"
)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1b\x1f\x7f-\x84\x86-\x9f]")
_INVALID_CODE_POINT = re.compile("[\ud800-\udfff\ufffe\uffff]")


def normalize_text(text: str) -> str:
    """Return `text` in NFC with LF line endings, without control codes or trailing whitespace."""
    if text.isascii() and text.isprintable():
        return text.strip()
    text = _CONTROL_CHARACTER.sub("", _TERMINAL_ESCAPE.sub("", text))
    text = unicodedata.normalize("NFC", _INVALID_CODE_POINT.sub("\ufffd", text))
    return "\n".join(line.rstrip() for line in text.splitlines()).strip()


def normalize_strings(value: Any) -> Any:
    """Return a copy of `value`, a tree of lists and dicts, with every string normalized."""
    if isinstance(value, dict):
        return {key: normalize_strings(item) for key, item in value.items()}
    if isinstance(value, list):
        return [normalize_strings(item) for item in value]
    return normalize_text(value) if isinstance(value, str) else value
