"""Find the files of a directory that can contain notes."""

from collections.abc import Iterator
from pathlib import Path

from evox_git.errors import InputError

MAX_FILE_COUNT = 20_000
_MARKDOWN_SUFFIXES = (".md", ".mdc", ".mdx", ".markdown")
_RULE_FILE_NAMES = (".cursorrules", ".windsurfrules", ".clinerules")
_HIDDEN_SOURCE_DIRECTORIES = (".claude", ".cursor", ".github", ".mulch")
# Other projects' documentation, and copies of the work tree.
_EXCLUDED_DIRECTORIES = ("node_modules", "site-packages", "vendor", "third_party", "worktrees")


def is_markdown_file(path: Path) -> bool:
    return path.suffix.lower() in _MARKDOWN_SUFFIXES or path.name.lower() in _RULE_FILE_NAMES


def find_note_files(root: Path) -> list[Path]:
    """Return the Markdown files, mulch records and cq databases under `root`, sorted."""
    files = []
    for file in _walk_files(root):
        is_mulch_file = file.suffix.lower() == ".jsonl" and file.parent.name == "expertise"
        is_cq_database = file.name == "local.db" and file.parent.name == "cq"
        if is_markdown_file(file) or is_mulch_file or is_cq_database:
            files.append(file)
        if len(files) > MAX_FILE_COUNT:
            cause = f"{root} is over the limit of {MAX_FILE_COUNT:,} files to import."
            raise InputError(cause, "Pass one of its subdirectories.")
    return sorted(files)


def _walk_files(root: Path) -> Iterator[Path]:
    for directory, subdirectories, names in root.resolve().walk():
        subdirectories[:] = filter(_is_source_directory, subdirectories)
        relative_directory = directory.relative_to(root.resolve())
        yield from (root / relative_directory / name for name in names)


def _is_source_directory(name: str) -> bool:
    if name.startswith("."):
        return name in _HIDDEN_SOURCE_DIRECTORIES
    return name not in _EXCLUDED_DIRECTORIES
