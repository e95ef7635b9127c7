"""Plan which template files go into a pool's first commit, and which must stay out of it."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from evox_git.files import write_atomically
from evox_git.git.repository import Repository
from evox_git.pool.sources import GitTreeSource
from evox_git.scaffold import file_merging
from evox_git.scaffold.forges import detect_forges, validate_selection
from evox_git.scaffold.gitlab_pipeline import inspect_pipeline
from evox_git.scaffold.install_source import InstallSource
from evox_git.scaffold.manifest import MANIFEST_NAME, build_manifest
from evox_git.scaffold.template import render_template
from evox_git.scaffold.wheel import WHEEL_NAME, build_wheel

CHECKER_DIRECTORY = "checker"
# Text that is decoded with this error handler encodes to the same bytes.
LOSSLESS = "surrogateescape"


class TemplateOptions(NamedTuple):
    """The user's choices for a new pool. Without `forges`, the forge in use is detected."""

    source: InstallSource | None
    code_owners: Sequence[str]
    forges: Sequence[str]
    workflows: Sequence[str]


@dataclass
class ScaffoldPlan:
    """The template files of a new pool, by their paths relative to `repository_directory`."""

    repository_directory: Path
    forges: list[str]
    committed: dict[str, bytes] = field(default_factory=dict)
    # Files that are changed only on disk, because a commit would include the user's edits.
    uncommitted: dict[str, bytes] = field(default_factory=dict)
    # Existing files that stay unchanged, with the template text that could not be merged.
    unmerged: dict[str, str] = field(default_factory=dict)

    def merge_into_existing(self, path: str, template_text: str, head_text: str | None) -> None:
        """Merge `template_text` into `path`. `head_text` is None if the user has edited it."""
        existing_text = read_regular_file(self.repository_directory / path)
        if existing_text is None:
            self.unmerged[path] = template_text
            return
        destination = self.uncommitted
        # Git can convert line endings on checkout, and `skip-worktree` can hide an edit.
        if head_text is not None and head_text.splitlines() == existing_text.splitlines():
            existing_text = head_text
            destination = self.committed
        merged_text = file_merging.merge_file(path, existing_text, template_text)
        if merged_text is None:
            self.unmerged[path] = template_text
        else:
            destination[path] = merged_text.encode(errors=LOSSLESS)

    def write_uncommitted(self) -> None:
        for path, content in self.uncommitted.items():
            file = self.repository_directory / path
            write_atomically(file, content, file.stat().st_mode)


def plan_scaffold(repository: Repository, prefix: str, options: TemplateOptions) -> ScaffoldPlan:
    """Plan the files of a pool at `prefix`. Without a source, include a wheel of evox."""
    forges = list(options.forges) or detect_forges(repository)
    validate_selection(forges, options.workflows)
    plan = ScaffoldPlan(Path(repository.directory), forges)
    existing_codeowners = _find_existing_files(repository, file_merging.CODEOWNERS_PATHS)
    codeowners_path = next(iter(existing_codeowners), "CODEOWNERS")
    variables = build_variables(repository, prefix, options.source)
    variables |= {"owners": options.code_owners, "codeowners": codeowners_path}
    files = render_template(prefix, variables, forges, options.workflows)
    files[codeowners_path] = files.pop("CODEOWNERS")

    existing_files = _find_existing_files(repository, list(files))
    for path, text in files.items():
        if path in existing_files:
            plan.merge_into_existing(path, text, existing_files[path])
        else:
            plan.committed[path] = text.encode()
    manifest = build_manifest(options.source, forges, list(options.workflows), files)
    plan.committed[prefix + MANIFEST_NAME] = manifest.to_json()
    if not options.source:
        plan.committed[f"{prefix}{CHECKER_DIRECTORY}/{WHEEL_NAME}"] = build_wheel()
    return plan


def build_variables(
    repository: Repository, prefix: str, source: InstallSource | None
) -> dict[str, object]:
    """Return the template's variables for a pool at `prefix`, with no code owners."""
    pipeline_path = Path(repository.directory, file_merging.GITLAB_CI_PATH)
    pipeline = inspect_pipeline(read_regular_file(pipeline_path) or "")
    branch = _get_default_branch_name(repository)
    return {
        "url": source.url if source else None,
        "revision": source.revision if source else None,
        "action": source.action if source else None,
        "requirement": source.requirement if source else f"./{prefix}{CHECKER_DIRECTORY}/*.whl",
        "owners": (),
        "codeowners": "CODEOWNERS",
        "branch": branch,
        # The branch of a new repository is often renamed before the first push.
        "branches": json.dumps(sorted({branch, "main"})),
        "has_pipeline": pipeline.exists,
        "has_only_branch_pipelines": pipeline.exists and not pipeline.may_run_for_merge_requests,
        "stage": pipeline.stage,
        "tags": pipeline.tags,
    }


def _find_existing_files(repository: Repository, paths: Sequence[str]) -> dict[str, str | None]:
    """Return the `paths` that exist on disk or in git, each with its text in HEAD.

    The text is None if the file is edited, untracked or not a regular file.
    """
    edited_paths = repository.list_changed_paths(paths, ignored=True)
    head = repository.resolve_commit("HEAD")
    head_files = GitTreeSource(repository, head).list_files(*paths) if head else []
    tracked_files = {file.path: file for file in head_files}
    existing_files: dict[str, str | None] = {}
    for path in paths:
        file = tracked_files.get(path)
        if file and file.is_regular and path not in edited_paths:
            content = repository.run_binary("cat-file", "blob", file.version)
            existing_files[path] = content.decode(errors=LOSSLESS)
        elif file or path in edited_paths or os.path.lexists(Path(repository.directory, path)):
            existing_files[path] = None
    return existing_files


def read_regular_file(path: Path) -> str | None:
    """Return the text of `path`, or None if it is missing or not a regular file."""
    if path.is_symlink() or not path.is_file():
        return None
    return path.read_bytes().decode(errors=LOSSLESS)


def _get_default_branch_name(repository: Repository) -> str:
    ref = repository.find_default_branch() or repository.try_query("symbolic-ref", "HEAD") or "main"
    return ref.removeprefix("refs/heads/").removeprefix(f"refs/remotes/{repository.remote}/")
