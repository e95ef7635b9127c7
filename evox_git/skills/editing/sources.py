"""The sources of `evox skill add`: a file, a directory of one or more skills, or a git URL."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from evox_git.errors import InputError
from evox_git.files import decode_text
from evox_git.git import remotes
from evox_git.git.repository import Repository, get_object_format, strip_credentials
from evox_git.pool.skills.content import MAX_MAIN_FILE_SIZE
from evox_git.pool.skills.frontmatter import split_frontmatter
from evox_git.pool.skills.paths import MAIN_FILE, is_ignored_path
from evox_git.skills.sync.marker import read_marker

EXCLUDED_NAME = re.compile(r"\.git(?!keep$|ignore$).*|\.history|\.venv|node_modules")

_GIT_URL = re.compile(r"(?:https?|ssh|git|file)://.+|[\w.-]+@[\w.-]+:.+")
# The address of a directory's page on GitHub or GitLab.
_DIRECTORY_PAGE_URL = re.compile(r"(https?://[^/]+/[^/]+/.+?)(?:/-)?/tree/([^/]+)/?(.*)")
_MAX_SEARCHED_DIRECTORIES = 20_000


class SkillSource(NamedTuple):
    """The skills under `path`. Symbolic links may point to any file under `root`."""

    path: Path
    root: Path
    label: str  # A URL, or the last component of a local path, whose other components are private.
    revision: str  # The git commit, or "".
    is_clone: bool = False

    def format_path(self, path: Path) -> str:
        """Return `path` for a message. The temporary directory of a clone is omitted."""
        return path.relative_to(self.root.parent).as_posix() if self.is_clone else str(path)


@contextmanager
def open_source(argument: str, cwd: str | None) -> Iterator[SkillSource]:
    """Yield the source `argument`. A git URL, optionally with `#REF`, is cloned temporarily."""
    if not _GIT_URL.fullmatch(argument):
        path = Path(os.path.abspath(Path(cwd or "", os.path.expanduser(argument))))
        if not path.exists():
            raise InputError(
                f"{argument} does not exist.", "Pass a skill, a directory of skills or a git URL."
            )
        root = path if path.is_dir() else path.parent
        yield SkillSource(path, root, root.name, _get_local_revision(path, root))
        return

    url, _, ref = argument.partition("#")
    subdirectory = ""
    if page := _DIRECTORY_PAGE_URL.fullmatch(url):
        url, ref, subdirectory = page.groups()
    label = strip_credentials(argument)
    with tempfile.TemporaryDirectory(prefix="evox-skills-") as directory:
        # A skill that declares no name takes that of its directory.
        name = re.findall(r"\w[\w.-]*", url.removesuffix("/").removesuffix(".git"))[-1]
        root = Path(directory, name).resolve()
        revision = _clone_revision(url, ref or "HEAD", root)
        path = (root / subdirectory).resolve()
        if not path.exists() or not path.is_relative_to(root):
            raise InputError(f"{label} has no directory {subdirectory}.", "Correct the URL.")
        yield SkillSource(path, root, label, revision, is_clone=True)


def _clone_revision(url: str, ref: str, directory: Path) -> str:
    """Write the files of `ref` at `url` to `directory`, and return its commit id."""
    directory.mkdir()
    repository = Repository(directory)
    listing = remotes.run_with_retries(repository, "ls-remote", "--", url, ref, "HEAD")
    object_format = get_object_format(listing.partition("\t")[0] or ref)
    repository.create(f"--object-format={object_format}", use_template=False)
    remotes.fetch_refspec(repository, url, f"{ref}:refs/evox/source", "--depth=1")
    # These settings keep the stored line endings.
    settings = ("-c", "core.autocrlf=false", "-c", "core.eol=lf")
    repository.run(*settings, "read-tree", "--reset", "-u", "refs/evox/source")
    revision = repository.resolve_commit("refs/evox/source") or ""
    repository.close()
    return revision


def _get_local_revision(path: Path, directory: Path) -> str:
    """Return the HEAD of the repository that tracks `path`, or "" if `path` differs from it."""
    repository = Repository(directory, offline=True)
    is_tracked = repository.try_query("ls-files", "--", str(path))
    if not is_tracked or repository.try_query("status", "--porcelain", "--", str(path)):
        return ""
    return repository.try_query("rev-parse", "--verify", "--quiet", "HEAD") or ""


def find_skill_paths(source: SkillSource) -> list[Path]:
    """Return the path of each skill in `source`, at any depth, or raise InputError if none."""
    if source.path.is_file() or _has_main_file(source.path):
        return [source.path]
    paths = [path for path in sorted(source.path.glob("*.md")) if _is_standalone_skill(path)]
    linked_paths: list[Path] = []
    for index, (parent, names, _) in enumerate(os.walk(source.path)):
        if index == _MAX_SEARCHED_DIRECTORIES:
            raise InputError(
                f"{source.label} has over {_MAX_SEARCHED_DIRECTORIES:,} directories.",
                "Pass the directory that contains the skills.",
            )
        children = [Path(parent, name) for name in sorted(names) if _is_searched(name)]
        skill_paths = list(filter(_has_main_file, children))
        names[:] = [child.name for child in children if child not in skill_paths]
        for path in skill_paths:
            (linked_paths if path.is_symlink() else paths).append(path)

    paths_by_target: dict[Path, Path] = {}
    for path in [*paths, *linked_paths]:
        # A link in someone else's repository must not select a local directory.
        is_outside_clone = source.is_clone and not path.resolve().is_relative_to(source.root)
        if not is_outside_clone and not _is_bundled_copy(path):
            paths_by_target.setdefault(path.resolve(), path)
    if not paths_by_target:
        raise InputError(
            f"{source.format_path(source.path)} has no SKILL.md.",
            "Pass a skill, a directory of skills or a git URL.",
        )
    return list(paths_by_target.values())


def is_main_file(path: str) -> bool:
    return path.lower() == MAIN_FILE.lower()


def _has_main_file(directory: Path) -> bool:
    return any(map(is_main_file, os.listdir(directory)))


def _is_searched(name: str) -> bool:
    # GitHub Copilot reads skills from `.github/skills`.
    return name == ".github" or not (EXCLUDED_NAME.fullmatch(name) or is_ignored_path(name))


def _is_standalone_skill(path: Path) -> bool:
    """Return whether the Markdown file `path` has the frontmatter of a skill."""
    if path.is_symlink() or not path.is_file() or path.stat().st_size > MAX_MAIN_FILE_SIZE:
        return False
    try:
        frontmatter = split_frontmatter(decode_text(path.read_bytes())).frontmatter
    except InputError:
        return False
    return frontmatter.keys() >= {"name", "description"}


def _is_bundled_copy(directory: Path) -> bool:
    """Return whether `sync` installed `directory` from evox itself, and not from a pool."""
    marker = read_marker(str(directory))
    return marker is not None and marker.get("sealed") == ""
