"""Reserved file and skill names. This module has no imports, so hot paths can use it."""

MAIN_FILE = "SKILL.md"
LESSONS_DIRECTORY = "lessons"
AUTHORING_GUIDE_NAME = "skill-authoring"

# Interpreters and file managers create these. They are never sealed or installed.
_IGNORED_FILE_NAMES = {"__pycache__", ".DS_Store", "Thumbs.db", "desktop.ini"}


def is_ignored_path(path: str) -> bool:
    """Return whether any component of `path` is an ignored file name."""
    return not _IGNORED_FILE_NAMES.isdisjoint(path.split("/"))
