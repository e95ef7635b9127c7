"""Round-trip editing of JSON, TOML and YAML settings, preserving comments and layout.

The TOML and YAML libraries are slow to import, so each is loaded only for a file of its format.
"""

import io
from collections.abc import Callable, MutableMapping
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any, NamedTuple

from evox_git.installer import jsonc

type Settings = MutableMapping[str, Any]


class _ParsedText(NamedTuple):
    value: Any
    # Serializes `value` with the changes made to it since parsing.
    dump: Callable[[], str]


class SettingsDocument:
    """The text of a settings file, parsed into the mutable mapping `settings`."""

    def __init__(self, text: str, suffix: str) -> None:
        """Parse `text` in the format of the file name `suffix`. Raise ValueError if invalid."""
        self._text = text
        self._parse = _PARSERS[suffix]
        value, self._dump = self._parse(text)
        if not isinstance(value, MutableMapping):
            raise ValueError("the top level is not a mapping of settings")
        self.settings: Settings = value

    def render_text(self) -> str:
        """Return the text with the changes to `settings`. Raise ValueError if that is unsafe."""
        if self.settings == self._parse(self._text).value:
            return self._text
        new_text = _restore_comments(self._text, self._dump())
        if self._parse(new_text).value != self.settings:
            raise ValueError("its layout cannot be extended safely (in TOML, use [table] headers)")
        return new_text


def _restore_comments(old_text: str, new_text: str) -> str:
    """Reinsert lost comment lines. Removing an entry also drops the comments that follow it."""
    old_lines = old_text.splitlines(keepends=True)
    new_lines = new_text.splitlines(keepends=True)
    remaining_lines = {line.strip() for line in new_lines}
    lost_comments = {
        line
        for line in old_lines
        if line.lstrip().startswith(("#", "//")) and line.strip() not in remaining_lines
    }
    if not lost_comments:
        return new_text
    lines = []
    matcher = SequenceMatcher(None, old_lines, new_lines)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        lines += [line for line in old_lines[old_start:old_end] if line in lost_comments]
        lines += new_lines[new_start:new_end]
    return "".join(line.removesuffix("\n") + "\n" for line in lines)


def _parse_json(text: str) -> _ParsedText:
    if not text.strip():
        text = "{}\n"
    settings = jsonc.loads(text)
    return _ParsedText(settings, lambda: jsonc.rewrite_text(text, settings))


def _parse_toml(text: str) -> _ParsedText:
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    try:
        document = tomlkit.parse(text)
    except TOMLKitError as error:
        raise ValueError(str(error)) from error
    return _ParsedText(document, document.as_string)


def _parse_yaml(text: str) -> _ParsedText:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 4096
    if _has_indented_lists(text):
        yaml.indent(mapping=2, sequence=4, offset=2)
    try:
        settings = yaml.load(text)
    except (YAMLError, RecursionError) as error:
        raise ValueError(" ".join(str(error).split())) from error
    if settings is None:
        settings = {}

    def dump_settings() -> str:
        stream = io.StringIO()
        if settings:
            yaml.dump(settings, stream)
        return stream.getvalue()

    return _ParsedText(settings, dump_settings)


def _has_indented_lists(text: str) -> bool:
    """Return whether the YAML `text` indents list items under their key. The default is True."""
    lines = [line for line in text.splitlines() if line.strip()[:1] not in ("", "#")]
    for key_line, item_line in pairwise(lines):
        if item_line.lstrip().startswith("- "):
            return item_line.index("-") > len(key_line) - len(key_line.lstrip())
    return True


_PARSERS = {".json": _parse_json, ".toml": _parse_toml, ".yaml": _parse_yaml}
