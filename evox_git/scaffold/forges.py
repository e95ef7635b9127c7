"""Select the forges and the optional workflows that a pool has files for."""

from collections.abc import Collection
from pathlib import Path
from urllib.parse import urlsplit

from evox_git.errors import InputError
from evox_git.git import remotes
from evox_git.git.repository import Repository
from evox_git.scaffold.file_merging import GITLAB_CI_PATH

GITHUB = "github"
GITLAB = "gitlab"
FORGES = (GITHUB, GITLAB)
OPTIONAL_WORKFLOWS = ("evolve", "prove")
_PATHS_BY_FORGE = {GITHUB: (".github",), GITLAB: (GITLAB_CI_PATH, ".gitlab")}


def detect_forges(repository: Repository) -> list[str]:
    """Return the forge in the remote's URL, else those that have files, and else GitHub."""
    url = remotes.resolve_remote_url(repository, repository.remote) if repository.remote else ""
    if GITHUB in urlsplit(remotes.get_web_url(url) or "").netloc:
        return [GITHUB]
    if remotes.is_gitlab_url(url):
        return [GITLAB]
    configured_forges = [
        forge
        for forge, paths in _PATHS_BY_FORGE.items()
        if any(Path(repository.directory, path).exists() for path in paths)
    ]
    return configured_forges or [GITHUB]


def validate_selection(forges: Collection[str], workflows: Collection[str]) -> None:
    """Raise InputError for an unknown name, or for `workflows` that `forges` cannot run."""
    for option, names, choices in (
        ("--forge", forges, FORGES),
        ("--workflow", workflows, OPTIONAL_WORKFLOWS),
    ):
        if unknown_names := set(names) - set(choices):
            raise InputError(
                f"The {option} value {min(unknown_names)[:40]!r} is unknown.",
                f"Give {' or '.join(choices)}.",
            )
    if workflows and forges and GITHUB not in forges:
        raise InputError(
            f"The workflow `{min(workflows)}` runs only on GitHub, and the pool uses GitLab.",
            "Omit --workflow, or add --forge github.",
        )


def is_selected(template_name: str, forges: Collection[str], workflows: Collection[str]) -> bool:
    """Return whether a pool with `forges` and `workflows` has the file `template_name`."""
    if template_name == GITLAB_CI_PATH:
        return GITLAB in forges
    if not template_name.startswith(".github/"):
        return True
    name = Path(template_name).stem
    return GITHUB in forges and (name in workflows or name not in OPTIONAL_WORKFLOWS)
