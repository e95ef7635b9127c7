"""Render the Jinja templates in `pool-template/`."""

from collections.abc import Collection, Mapping
from pathlib import Path

from jinja2 import Environment, StrictUndefined

import evox_git
from evox_git.scaffold.forges import is_selected

_INSTALL_SCRIPT = "_install.sh"
_PULL_REQUEST_TEMPLATE = ".github/pull_request_template.md"
_WORKFLOWS_PREFIX = ".github/workflows/"
# These are at the top level of the repository even if the pool is embedded.
_TOP_LEVEL_PREFIXES = (".github/", ".gitlab-ci.yml", ".pre-commit-config.yaml", "CODEOWNERS")
# The default delimiters would conflict with GitHub's `${{ }}` expressions.
_JINJA = Environment(
    block_start_string="<%%",
    block_end_string="%%>",
    variable_start_string="<%=",
    variable_end_string="%>",
    comment_start_string="<%#",
    comment_end_string="#%>",
    line_statement_prefix="#%",
    keep_trailing_newline=True,
    undefined=StrictUndefined,
)


def find_template_directory() -> Path:
    """Return the template's directory: in the package in a wheel, and next to it in a checkout."""
    package_directory = Path(evox_git.__file__).parent
    packaged_template = package_directory / "pool-template"
    if packaged_template.is_dir():
        return packaged_template
    return package_directory.parent / "pool-template"


def read_directory_files(directory: Path) -> dict[str, bytes]:
    """Return the files under `directory`, except for bytecode, by relative POSIX path."""
    files = {}
    for path in sorted(directory.rglob("*")):
        relative_path = path.relative_to(directory)
        if path.is_file() and "__pycache__" not in relative_path.parts:
            files[relative_path.as_posix()] = path.read_bytes()
    return files


def render_template(
    prefix: str,
    variables: Mapping[str, object],
    forges: Collection[str],
    workflows: Collection[str],
    directory: Path | None = None,
) -> dict[str, str]:
    """Render the files of a pool at `prefix`, by path relative to the repository.

    `directory` is the template, by default the current one.
    """
    files = read_directory_files(directory or find_template_directory())
    templates = {
        name: _JINJA.from_string(content.decode())
        for name, content in files.items()
        if is_selected(name, forges, workflows)
    }
    install = templates.pop(_INSTALL_SCRIPT).render(variables, prefix=prefix).strip()
    return {
        get_output_path(name, prefix): template.render(variables, prefix=prefix, install=install)
        for name, template in templates.items()
    }


def get_output_path(name: str, prefix: str) -> str:
    """Return the repository path of the template file `name`, for a pool at `prefix`."""
    if not prefix:
        return name
    if name == _PULL_REQUEST_TEMPLATE:
        # Most pull requests in a code repository change code, so this template is optional.
        return ".github/PULL_REQUEST_TEMPLATE/evox.md"
    if name.startswith(_WORKFLOWS_PREFIX) and not name.startswith(f"{_WORKFLOWS_PREFIX}evox"):
        # CODEOWNERS matches the pool's workflows by the pattern `evox*`.
        return name.replace(_WORKFLOWS_PREFIX, f"{_WORKFLOWS_PREFIX}evox-")
    return name if name.startswith(_TOP_LEVEL_PREFIXES) else prefix + name
