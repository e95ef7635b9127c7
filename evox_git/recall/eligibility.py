"""Decide whether a gene may be returned in a project, whatever its score."""

from evox_git.index.pool_index import PoolIndex
from evox_git.index.pool_set import PoolSet, get_scenes
from evox_git.pool.fold import GeneState
from evox_git.pool.locations import PoolKind
from evox_git.scope.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.records.gene_fields import GeneFields


class EligibilityCheck:
    """The conditions on the genes of `pools` in `project`. Use it inside `read_consistently`.

    `scene` is the scene that a gene must have. `query_text` is compared with its exclusions.
    """

    def __init__(
        self, pools: PoolSet, project: Project, excludes_stale: bool, scene: str = ""
    ) -> None:
        self.query_text = ""
        self._pools = pools
        self._project = project
        self._excludes_stale = excludes_stale
        self._scene = scene.strip().lower()
        self._applicability: dict[PoolIndex, bool] = {}
        self._silenced_queries: dict[str, list[str]] | None = None

    def is_eligible(self, gene_id: str) -> bool:
        # The scope comes first, because it is much cheaper to check than the state.
        return not self._find_mismatch(gene_id) and self._pools.is_recallable(gene_id)

    def get_reason(self, gene_id: str) -> str | None:
        """Return why `gene_id` is not eligible, or None if it is."""
        state = self._pools.get_verified_state(gene_id)
        return self._find_mismatch(gene_id) if state == GeneState.APPROVED else f"it is {state}"

    def _find_mismatch(self, gene_id: str) -> str | None:
        indexes = self._pools.find_containing_pools(gene_id)
        fields = indexes[0].get_gene_fields(gene_id) if indexes else None
        if not fields:
            return "no pool in use contains it"
        if not any(map(self._is_pool_applicable, indexes)):
            return f"pool {indexes[0].location.name} applies only in its own repository"
        if self._scene and self._scene not in get_scenes(fields):
            return f"it is not in the scene {self._scene}"
        if mismatch := self._project.find_scope_mismatch(fields):
            return mismatch
        if self._excludes_stale and (paths := self._project.list_missing_references(fields)):
            return f"it is stale: this checkout lacks {', '.join(paths)}"
        return self._find_exclusion(gene_id, fields) if self.query_text else None

    def _is_pool_applicable(self, index: PoolIndex) -> bool:
        """Return False for a pool that is embedded in another repository than the project's."""
        if index not in self._applicability:
            location = index.location
            if location.kind == PoolKind.PULLED:
                is_restricted = bool(index.get_metadata("prefix"))
            else:  # A checkout contains the working directory, or the user has named it.
                is_restricted = location.kind == PoolKind.BRANCH and bool(location.prefix)
            self._applicability[index] = not is_restricted or self._project.is_clone_of(
                location.repository_directory
            )
        return self._applicability[index]

    def _find_exclusion(self, gene_id: str, fields: GeneFields) -> str | None:
        if self._silenced_queries is None:
            from evox_git.recall.silenced_queries import load_silenced_queries

            self._silenced_queries = load_silenced_queries()
        silenced = [
            text
            for version_id in (gene_id, *fields.get("supersedes", ()))
            for text in self._silenced_queries.get(version_id, ())
        ]
        if not silenced and "excluded_errors" not in fields:
            return None
        from evox_git.recall.exclusions import is_excluded

        if is_excluded(fields, fields.get("excluded_errors", []), self.query_text):
            return "the query matches one of its `excluded_errors`"
        if is_excluded(fields, silenced, self.query_text):
            return "you negated it as not relevant to this query"
        return None
