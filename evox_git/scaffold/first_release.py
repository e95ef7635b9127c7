"""Reconstruct the manifest of a pool that evox 0.1.0 created, which wrote none."""

import re
from pathlib import Path

from evox_git.pool.locations import PoolLocation
from evox_git.scaffold import forges
from evox_git.scaffold.file_merging import GITLAB_CI_PATH, PRE_COMMIT_CONFIG_PATH, load_mapping
from evox_git.scaffold.install_source import InstallSource
from evox_git.scaffold.manifest import Manifest
from evox_git.scaffold.planning import build_variables, read_regular_file
from evox_git.scaffold.template import get_output_path, render_template

_TEMPLATE_DIRECTORY = Path(__file__).with_name("template-0.1.0")
_CHECK_WORKFLOW_PATH = ".github/workflows/evox.yml"
_REQUIREMENT = re.compile(r"evox-git @ git\+(?P<url>\S+)@(?P<revision>[\w./+-]+)")
_ACTION = re.compile(r"uses: (?!actions/)(?P<repository>[\w.-]+/[\w.-]+)@(?P<revision>\S+)")


def reconstruct_manifest(location: PoolLocation) -> Manifest:
    """Render the 0.1.0 template with the options that the files of the pool at `location` show."""

    def read_text(template_name: str) -> str:
        path = get_output_path(template_name, location.prefix)
        return read_regular_file(Path(location.repository_directory, path)) or ""

    workflow_text, pipeline_text = read_text(_CHECK_WORKFLOW_PATH), read_text(GITLAB_CI_PATH)
    job = load_mapping(pipeline_text).get("evox-verify")
    files_by_forge = {forges.GITHUB: workflow_text, forges.GITLAB: job}
    used_forges = [forge for forge, content in files_by_forge.items() if content]
    workflows = [
        name for name in forges.OPTIONAL_WORKFLOWS if read_text(f".github/workflows/{name}.yml")
    ]
    source = None
    if not any(Path(location.root).glob("checker/*.whl")):
        source = _find_hook_source(read_text(PRE_COMMIT_CONFIG_PATH)) or _find_job_source(
            workflow_text + pipeline_text
        )
    variables = build_variables(location.open_repository(), location.prefix, source)
    # 0.1.0 gave the job `rules` only if there was no pipeline.
    variables["has_pipeline"] = "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH" not in str(job)
    files = render_template(location.prefix, variables, used_forges, workflows, _TEMPLATE_DIRECTORY)
    return Manifest(
        version="0.1.0",
        template_digest="",
        source=source,
        forges=used_forges,
        workflows=workflows,
        files={path: text.splitlines() for path, text in files.items()},
    )


def _find_hook_source(config_text: str) -> InstallSource | None:
    for repo in load_mapping(config_text).get("repos") or ():
        if isinstance(repo, dict) and "rev" in repo and "evox-signatures" in str(repo):
            return InstallSource(str(repo.get("repo")), str(repo["rev"]))
    return None


def _find_job_source(job_text: str) -> InstallSource | None:
    if match := _REQUIREMENT.search(job_text):
        return InstallSource(match["url"], match["revision"])
    if match := _ACTION.search(job_text):
        return InstallSource(f"https://github.com/{match['repository']}", match["revision"])
    return None
