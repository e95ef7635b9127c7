"""Editing of JSON values that preserves every other character, including comments.

Hosts' settings range from strict JSON to JSON5, so the parser accepts comments, trailing commas,
unquoted keys and single quotes. Inserted text is strict JSON.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

_WHITESPACE_AND_COMMENTS = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_SCALAR = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[\w$+.-]+""")
_CLOSING_BRACKETS = {"{": "}", "[": "]"}
_MAX_DEPTH = 100
# NaN and Infinity are parsed as strings, because a float NaN never equals itself.
_STRICT_DECODER = json.JSONDecoder(parse_constant=str)


@dataclass
class _Node:
    """A parsed value and its offsets in the text."""

    value: Any
    start: int
    end: int
    children: list[_Node] = field(default_factory=list)
    key: str = ""
    # The offset of the key in an object, or of the value in an array.
    member_start: int = 0
    # The offset of the comma after the value, if there is one.
    comma_offset: int | None = None


def loads(text: str) -> Any:
    """Return the value in `text`. Raise json.JSONDecodeError, which includes the line number."""
    return _parse_document(text).value


def rewrite_text(text: str, new_value: Any) -> str:
    """Return `text` with the minimal edits that make it encode `new_value`."""
    first_indent = re.search(r"^[ \t]+(?=[\"'\w])", text, re.MULTILINE)
    indent_unit = first_indent.group() if first_indent else "  "
    while (root := _parse_document(text)).value != new_value:
        text = _edit_first_difference(text, root, new_value, indent_unit)
    return text


def _parse_document(text: str) -> _Node:
    root = _parse_value(text, _skip_whitespace(text, 0), depth=0)
    end = _skip_whitespace(text, root.end)
    if end != len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return root


def _skip_whitespace(text: str, offset: int) -> int:
    """Return the first offset from `offset` on that is not whitespace or a comment."""
    match = _WHITESPACE_AND_COMMENTS.match(text, offset)
    return match.end() if match else offset


def _parse_value(text: str, start: int, depth: int) -> _Node:
    closing_bracket = _CLOSING_BRACKETS.get(text[start : start + 1])
    if not closing_bracket:
        return _parse_scalar(text, start)
    if depth > _MAX_DEPTH:
        raise json.JSONDecodeError(f"Nested more than {_MAX_DEPTH} levels deep", text, start)
    is_object = closing_bracket == "}"
    children: list[_Node] = []
    offset = _skip_whitespace(text, start + 1)
    while not text.startswith(closing_bracket, offset):
        if children and children[-1].comma_offset is None:
            raise json.JSONDecodeError(f"Expected ',' or '{closing_bracket}'", text, offset)
        key, value_start = _parse_key(text, offset) if is_object else ("", offset)
        child = _parse_child(text, value_start, depth + 1)
        child.key = key
        child.member_start = offset
        children.append(child)
        offset = _skip_whitespace(text, child.end)
        if text.startswith(",", offset):
            child.comma_offset = offset
            offset = _skip_whitespace(text, offset + 1)
    if not is_object:
        return _Node([child.value for child in children], start, offset + 1, children)
    members = {child.key: child.value for child in children}
    if len(members) < len(children):
        raise json.JSONDecodeError("Duplicate key in the object", text, start)
    return _Node(members, start, offset + 1, children)


def _parse_child(text: str, start: int, depth: int) -> _Node:
    """Parse a nested value. For speed, a strict JSON container gets no child nodes until edited."""
    if text.startswith(("{", "["), start):
        with suppress(ValueError, RecursionError):
            value, end = _STRICT_DECODER.raw_decode(text, start)
            return _Node(value, start, end)
    return _parse_value(text, start, depth)


def _parse_key(text: str, start: int) -> tuple[str, int]:
    """Return the key at `start` and the offset of its value."""
    key = _parse_scalar(text, start, allow_unquoted=True)
    colon_offset = _skip_whitespace(text, key.end)
    if not text.startswith(":", colon_offset):
        raise json.JSONDecodeError("Expected ':'", text, colon_offset)
    return key.value, _skip_whitespace(text, colon_offset + 1)


def _parse_scalar(text: str, start: int, allow_unquoted: bool = False) -> _Node:
    match = _SCALAR.match(text, start)
    token = match.group() if match else ""
    end = start + len(token)
    if token.startswith("'"):
        return _Node(token[1:-1], start, end)
    if allow_unquoted and token and not token.startswith('"'):
        return _Node(token, start, end)
    try:
        return _Node(_STRICT_DECODER.decode(token), start, end)
    except ValueError:
        raise json.JSONDecodeError("Expected a value", text, start) from None


def _edit_first_difference(text: str, node: _Node, new_value: Any, indent_unit: str) -> str:
    """Return `text` without the first difference between `node` and `new_value`."""
    if not node.children:
        node = _parse_value(text, node.start, depth=0)
    if isinstance(node.value, dict) and isinstance(new_value, dict):
        for child in node.children:
            if child.key not in new_value:
                return _remove_member(text, node, child)
            if child.value != new_value[child.key]:
                return _edit_first_difference(text, child, new_value[child.key], indent_unit)
        key = next(key for key in new_value if key not in node.value)
        return _append_member(text, node, f"{json.dumps(key)}: ", new_value[key], indent_unit)
    if isinstance(node.value, list) and isinstance(new_value, list):
        for index, child in enumerate(node.children):
            if index < len(new_value) and new_value[index] == child.value:
                continue
            if len(node.children) > len(new_value):
                return _remove_member(text, node, child)
            return _edit_first_difference(text, child, new_value[index], indent_unit)
        return _append_member(text, node, "", new_value[len(node.children)], indent_unit)
    return text[: node.start] + json.dumps(new_value, ensure_ascii=False) + text[node.end :]


def _append_member(text: str, parent: _Node, key_prefix: str, value: Any, indent_unit: str) -> str:
    """Return `text` with `key_prefix` and `value` appended to `parent`, in the existing style."""
    bracket_offset = parent.end - 1
    insert_offset = len(text[:bracket_offset].rstrip())
    last_child = parent.children[-1] if parent.children else None
    suffix = text[insert_offset:]
    if last_child and "\n" not in text[parent.start : bracket_offset]:
        member = " " + key_prefix + json.dumps(value, ensure_ascii=False)
    else:
        parent_indent = _get_indent(text, parent.start)
        if last_child:
            indent = _get_indent(text, last_child.member_start)
        else:
            indent = parent_indent + indent_unit
        member = "\n" + key_prefix + json.dumps(value, indent=indent_unit, ensure_ascii=False)
        member = member.replace("\n", "\n" + indent)
        if "\n" not in text[insert_offset:bracket_offset]:
            suffix = "\n" + parent_indent + text[bracket_offset:]
    if last_child is None:
        return text[:insert_offset] + member + suffix
    if last_child.comma_offset is None:
        trailing_comment = text[last_child.end : insert_offset]
        return text[: last_child.end] + "," + trailing_comment + member + suffix
    return text[:insert_offset] + member + "," + suffix


def _remove_member(text: str, parent: _Node, child: _Node) -> str:
    """Return `text` without `child`, its comma and the whitespace before it."""
    start = len(text[: child.member_start].rstrip())
    end = child.end if child.comma_offset is None else child.comma_offset + 1
    prefix = text[:start]
    suffix = text[end:]
    if "//" in prefix.rpartition("\n")[2] and not suffix.lstrip(" \t").startswith("\n"):
        prefix += "\n"  # Otherwise the suffix would become part of a line comment.
    if len(parent.children) == 1:
        if not _COMMENT.search(text[parent.start : start] + text[end : parent.end]):
            suffix = suffix.lstrip()
    elif child.comma_offset is None:
        # The last member is removed, so the comma before it would become a trailing comma.
        comma_offset = parent.children[-2].comma_offset
        if comma_offset is not None:
            prefix = prefix[:comma_offset] + prefix[comma_offset + 1 :]
    return prefix + suffix


def _get_indent(text: str, offset: int) -> str:
    """Return the leading whitespace of the line that contains `offset`."""
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip())]
