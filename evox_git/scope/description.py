"""Describe a gene's scope and triggers as text."""

from evox_git.scope.project import Project
from evox_git.scope.repositories import is_opaque

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.records.gene_fields import GeneFields


def describe_scope(fields: GeneFields, project: Project | None = None) -> str:
    """Return the conditions of `applies_to` in `fields`, as seen from `project`, or ""."""
    scope = fields.get("applies_to", {})
    conditions = []
    if repositories := scope.get("repositories"):
        names = [name for name in repositories if not is_opaque(name)]
        is_current = project is not None and project.has_identifier(repositories)
        unnamed = "this repository" if is_current else f"the repository {repositories[0]}"
        conditions.append(" or ".join(names) or unnamed)
    if os_names := scope.get("os"):
        conditions.append(" or ".join(os_names))
    conditions += (f"{name} {text}" for name, text in scope.get("packages", {}).items())
    return ", ".join(conditions)


def describe_triggers(fields: GeneFields) -> str:
    """Return the commands and path globs that trigger the gene with `fields`, or ""."""
    triggers = fields.get("triggers", {})
    commands = [f"the command `{command}`" for command in triggers.get("commands", ())]
    return ", ".join(commands + [f"the path `{glob}`" for glob in triggers.get("paths", ())])
