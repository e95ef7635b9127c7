"""The kinds of file that the installer manages."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path
from typing import Protocol

from evox_git.installer.entries import SettingsEntry
from evox_git.installer.formats import SettingsDocument

_SHIM_MARKER = "Written by `evox install`"
_ARGV_PLACEHOLDER = '["evox", "hook", "HOST"]'
_BEGIN_MARKER = "<!-- evox:begin -->"
_END_MARKER = "<!-- evox:end -->"


class ManagedFile(Protocol):
    """A file that contains evox's entries.

    `text` has LF newlines and is "" for a missing file. Methods raise ValueError if they cannot
    change it safely.
    """

    @property
    def path(self) -> Path: ...

    def add_entries(self, text: str) -> str:
        """Return `text` with evox's entries added or updated."""

    def remove_entries(self, text: str) -> str:
        """Return `text` without evox's entries, or "" if nothing else remains."""

    def find_commands(self, text: str) -> list[list[str] | None]:
        """Return each required entry's argv in `text`: [] if it runs nothing, None if absent."""

    def is_outdated(self, text: str) -> bool:
        """Return whether `text` lacks something that this version installs."""


@dataclass(frozen=True)
class SettingsFile:
    """A host's settings file. See `SettingsFileSpec`."""

    path: Path
    entries: Sequence[SettingsEntry]
    required_settings: Mapping[str, object]

    def add_entries(self, text: str) -> str:
        document = SettingsDocument(text, self.path.suffix)
        for key, value in self.required_settings.items():
            document.settings.setdefault(key, value)
        for entry in self.entries:
            entry.add_to(document.settings)
        return document.render_text()

    def remove_entries(self, text: str) -> str:
        document = SettingsDocument(text, self.path.suffix)
        # An optional entry alone, such as a permission rule, is the user's own.
        if not any(
            entry.is_required and entry.is_present(document.settings) for entry in self.entries
        ):
            return text
        for entry in self.entries:
            entry.remove_from(document.settings)
        if document.settings == self.required_settings:
            document.settings.clear()
        new_text = document.render_text()
        return "" if new_text.strip() in ("", "{}") else new_text

    def find_commands(self, text: str) -> list[list[str] | None]:
        settings = SettingsDocument(text, self.path.suffix).settings
        return [entry.find_command(settings) for entry in self.entries if entry.is_required]

    def is_outdated(self, text: str) -> bool:
        settings = SettingsDocument(text, self.path.suffix).settings
        return any(entry.is_missing(settings) for entry in self.entries)


@dataclass(frozen=True)
class ShimFile:
    """A plugin file that evox owns, which runs `argv`. See `ShimSpec`."""

    path: Path
    templates: Sequence[str]
    argv: list[str]

    def render_text(self) -> str:
        """Return the concatenated templates with `argv` substituted."""
        text = "\n".join(_read_resource("evox_git.hosts", name) for name in self.templates)
        return text.replace(_ARGV_PLACEHOLDER, json.dumps(self.argv))

    def add_entries(self, text: str) -> str:
        if text.strip() and _SHIM_MARKER not in text:
            raise ValueError("evox did not write this file")
        return self.render_text()

    def remove_entries(self, text: str) -> str:
        return "" if _SHIM_MARKER in text else text

    def find_commands(self, text: str) -> list[list[str] | None]:
        if _SHIM_MARKER not in text:
            return [None]
        match = re.search(r"COMMAND = (\[.*\])", text)
        return [json.loads(match[1]) if match else []]

    def is_outdated(self, text: str) -> bool:
        (installed_argv,) = self.find_commands(text)
        return text != replace(self, argv=installed_argv or self.argv).render_text()


@dataclass(frozen=True)
class InstructionFile:
    """An agent instruction file, such as AGENTS.md, in which evox owns one marked block."""

    path: Path

    def add_entries(self, text: str) -> str:
        instructions = _read_resource("evox_git.installer", "instructions.md")
        block = f"{_BEGIN_MARKER}\n{instructions}{_END_MARKER}"
        if span := _find_block(text):
            start, end = span
            return text[:start] + block + text[end:]
        if text:
            text = text.removesuffix("\n") + "\n\n"
        return f"{text}{block}\n"

    def remove_entries(self, text: str) -> str:
        span = _find_block(text)
        if span is None:
            return text
        start, end = span
        prefix = text[:start]
        if prefix.endswith("\n\n"):
            prefix = prefix.removesuffix("\n")
        return prefix + text[end:].removeprefix("\n")

    def find_commands(self, text: str) -> list[list[str] | None]:
        return [[] if _find_block(text) else None]

    def is_outdated(self, text: str) -> bool:
        return text != self.add_entries(text)


def _find_block(text: str) -> tuple[int, int] | None:
    """Return the start and end offsets of the marked block in `text`, or None."""
    # A marker must be alone on its line, because prose can mention one.
    markers = list(re.finditer(rf"^({_BEGIN_MARKER}|{_END_MARKER})[ \t]*$", text, re.MULTILINE))
    if not markers:
        return None
    if [marker[1] for marker in markers] != [_BEGIN_MARKER, _END_MARKER]:
        raise ValueError(f"the markers {_BEGIN_MARKER} and {_END_MARKER} are not one pair")
    return markers[0].start(), markers[1].end()


def _read_resource(package: str, name: str) -> str:
    return resources.files(package).joinpath(name).read_text(encoding="utf-8")
