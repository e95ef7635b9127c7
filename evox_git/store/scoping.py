"""Connect the derivation of a gene's scope to the directory in which a command runs."""

from evox_git.pool.locations import is_pool
from evox_git.scope.derivation import ScopeDeriver
from evox_git.scope.project import Project


def create_scope_deriver(project: Project) -> ScopeDeriver:
    """Return the deriver for `project`. The files of a pool's own repository are no references."""
    return ScopeDeriver(project, reads_files=not is_pool(project.top_level or project.directory))
