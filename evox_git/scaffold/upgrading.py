"""Bring a pool's template files and checker up to this evox, keeping the local edits."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import evox_git
from evox_git.errors import GuardError, StorageError
from evox_git.git.repository import GitError, Repository
from evox_git.git.work_tree import WorkTree
from evox_git.pool.locations import PoolLocation
from evox_git.scaffold import file_merging, line_merging
from evox_git.scaffold.first_release import reconstruct_manifest
from evox_git.scaffold.forges import GITHUB, validate_selection
from evox_git.scaffold.install_source import (
    InstallSource,
    detect_install_source,
    parse_install_source,
)
from evox_git.scaffold.manifest import MANIFEST_NAME, Manifest, build_manifest, read_manifest
from evox_git.scaffold.planning import CHECKER_DIRECTORY, LOSSLESS, build_variables
from evox_git.scaffold.template import render_template
from evox_git.scaffold.wheel import WHEEL_NAME, build_wheel

_BYTE_ORDER_MARK = "\ufeff"


@dataclass
class Upgrade:
    """The changes of an upgrade, by path relative to the repository."""

    manifest: Manifest
    edits: dict[str, bytes | None] = field(default_factory=dict)
    # The template's changes that were not applied because of local edits, as a diff.
    conflicts: dict[str, str] = field(default_factory=dict)
    commit: str | None = None


def upgrade_pool(
    location: PoolLocation,
    source: InstallSource | None,
    forges: Sequence[str],
    workflows: Sequence[str],
    dry_run: bool,
) -> Upgrade:
    """Commit the upgrade of the checkout `location`, unless it is current or `dry_run` is set.

    `source` and `forges`, if given, replace the pool's own. `workflows` are added to its own.
    """
    work_tree = WorkTree(location.repository_directory)
    with work_tree.lock():
        old = read_manifest(location.root) or reconstruct_manifest(location)
        if old.is_from_newer_version:
            raise GuardError(
                f"The pool's files are from evox {old.version}, "
                f"and this is evox {evox_git.__version__}.",
                "Upgrade evox itself first.",
            )
        forges = forges or old.forges
        validate_selection(forges, workflows)
        workflows = [*old.workflows, *workflows] if GITHUB in forges else []
        source = source or _select_source(old.source)
        variables = build_variables(work_tree.repository, location.prefix, source)
        files = render_template(location.prefix, variables, forges, workflows)
        new = build_manifest(source, list(forges), workflows, files)
        upgrade = _plan_upgrade(work_tree.repository, location.prefix, old, new)
        if upgrade.edits and not dry_run:
            upgrade.commit = work_tree.commit(upgrade.edits, _format_commit_message(upgrade))
    return upgrade


def _select_source(pinned: InstallSource | None) -> InstallSource | None:
    """Return the running revision if it is from the `pinned` repository, and else its HEAD."""
    if not pinned:
        return None
    running = detect_install_source()
    if running and running.url.removesuffix(".git") == pinned.url.removesuffix(".git"):
        return InstallSource(pinned.url, running.revision)
    try:
        return parse_install_source(pinned.url)
    except GitError as error:
        raise StorageError(
            f"The latest revision of {pinned.url} is unknown: {error.stderr.strip()}",
            "Give the revision with --source URL@REVISION.",
        ) from error


def _plan_upgrade(repository: Repository, prefix: str, old: Manifest, new: Manifest) -> Upgrade:
    upgrade = Upgrade(new)
    checker_directory = f"{prefix}{CHECKER_DIRECTORY}"
    manifest_path = prefix + MANIFEST_NAME
    template_paths = sorted(old.files.keys() | new.files.keys())
    paths = [*template_paths, manifest_path, checker_directory]
    committed = _read_committed_files(repository, paths)

    contents = {path: None for path in committed if path.endswith(".whl")} | {
        manifest_path: new.to_json()
    }
    if not new.source:
        contents[f"{checker_directory}/{WHEEL_NAME}"] = build_wheel()
    for path in template_paths:
        text = committed[path].decode(errors=LOSSLESS) if path in committed else None
        text, conflicts = _upgrade_file(path, text, old.files.get(path), new.files.get(path))
        contents[path] = None if text is None else text.encode(errors=LOSSLESS)
        if conflicts:
            upgrade.conflicts[path] = "\n".join(conflicts)
    upgrade.edits = {
        path: content for path, content in contents.items() if content != committed.get(path)
    }
    _reject_uncommitted_changes(repository, upgrade.edits, committed)
    return upgrade


def _read_committed_files(repository: Repository, paths: Sequence[str]) -> dict[str, bytes]:
    names = repository.query_list("ls-tree", "-r", "-z", "--name-only", "HEAD", "--", *paths)
    return {name: repository.read_object(f"HEAD:{name}") for name in names}


def _reject_uncommitted_changes(
    repository: Repository, paths: Iterable[str], committed: Mapping[str, bytes]
) -> None:
    """Compare the files' lines with HEAD's, because `skip-worktree` hides edits from git."""
    for path in paths:
        file = Path(repository.directory, path)
        committed_lines = committed.get(path, b"").splitlines()
        if file.is_file() and file.read_bytes().splitlines() != committed_lines:
            raise GuardError(
                f"{file} has uncommitted changes.", "Commit or stash them, then repeat the command."
            )


def _upgrade_file(
    path: str, text: str | None, base: list[str] | None, new: list[str] | None
) -> tuple[str | None, list[str]]:
    """Return the upgraded `text` of `path`, and the diff lines that could not be applied.

    `base` and `new` are the template's old and new lines. None stands for a missing file.
    """
    if base is None:
        template_text = "\n".join(new or ()) + "\n"
        if text is None:
            return template_text, []
        merged_text = file_merging.merge_file(path, text, template_text)
        return (merged_text, []) if merged_text else (text, _format_diff([], new or []))
    if text is None or base == new:  # a file that the user deleted stays deleted
        return text, []

    bom = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
    newline = "\r\n" if "\r\n" in text else "\n"
    local = text.removeprefix(bom).replace("\r\n", "\n").removesuffix("\n").split("\n")
    new = new or []
    if path == file_merging.PRE_COMMIT_CONFIG_PATH:
        base, new = (file_merging.indent_repo_item(lines, text) for lines in (base, new))
    if not line_merging.is_derived_from(base, local):
        return text, []
    lines, conflicts = line_merging.merge_lines(base, local, new)
    if not lines:
        return None, []
    merged_text = bom + newline.join(lines) + newline
    if path.endswith((".yml", ".yaml")) and not file_merging.load_mapping(merged_text):
        return text, _format_diff(base, new)
    return merged_text, conflicts


def _format_diff(base: list[str], new: list[str]) -> list[str]:
    return list(difflib.unified_diff(base, new, lineterm=""))[2:]  # without the file names


def _format_commit_message(upgrade: Upgrade) -> str:
    lines = [f"Upgrade the pool's files to evox {evox_git.__version__}"]
    if upgrade.conflicts:
        lines += ["", "Local edits override some of the template's changes in:", *upgrade.conflicts]
    return "\n".join(lines) + "\n"
