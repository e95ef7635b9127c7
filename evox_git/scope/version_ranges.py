"""Compare versions with ranges in the syntax of PEP 440 or of npm, in any ecosystem."""

import re

import nodesemver
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version


def is_valid_range(text: str) -> bool:
    """Return whether `text` is a range in either syntax."""
    return _parse_pep440_range(text) is not None or _parse_semver_range(text) is not None


def is_in_range(version: str, text: str, is_python: bool) -> bool:
    """Return whether `version` is in the range `text`, or either is not understood.

    A range that is valid in both syntaxes, such as `<=1.2`, has its ecosystem's meaning.
    """
    release = re.match(r"v?(\d+(?:\.\d+)*)", version)
    if not release:
        return True
    pep440_range, semver_range = _parse_pep440_range(text), _parse_semver_range(text)
    if pep440_range is not None and (is_python or semver_range is None):
        try:
            return pep440_range.contains(Version(version), prereleases=True)
        except InvalidVersion:
            return pep440_range.contains(release[1])
    if semver_range is None:
        return True
    if not nodesemver.parse(version, loose=False):
        version = ".".join([*(str(int(part)) for part in release[1].split(".")), "0", "0"][:3])
    return bool(nodesemver.satisfies(version, semver_range, include_prerelease=True))


def _parse_pep440_range(text: str) -> SpecifierSet | None:
    try:
        return SpecifierSet(text) or None
    except InvalidSpecifier:
        return None


def _parse_semver_range(text: str) -> str | None:
    """Return `text` in npm's syntax. Cargo separates comparators with commas."""
    text = text.replace(",", " ").strip()
    return text if text and nodesemver.valid_range(text, loose=False) else None
