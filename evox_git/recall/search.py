"""Search the pools in use for the genes that match an error or a task.

Hooks call this module, so each part that a search may not need is imported on demand.
"""

from collections.abc import Mapping

from evox_git.errors import EvoxError
from evox_git.index.pool_index import IndexNotReadyError
from evox_git.index.pool_set import PoolSet, retry_on_corruption
from evox_git.pool import locations
from evox_git.pool.fold import GeneState
from evox_git.recall.eligibility import EligibilityCheck
from evox_git.recall.query import Query
from evox_git.recall.ranking import MIN_ODDS, Match, QueryKind, parse_query, rank_candidates
from evox_git.scope.project import Project
from evox_git.text.output import has_error_keyword

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.recall.results import RecalledGene, RecallResult, SuppressedGene
    from evox_git.recall.selection import RatedMatch
    from evox_git.recall.vector_cache import VectorCache

MAX_RESULTS = 5
MAX_EXPLAINED_GENES = 5


@retry_on_corruption
def search_genes(
    *,
    task: str | None = None,
    error: str | None = None,
    max_results: int = MAX_RESULTS,
    scene: str | None = None,
    agent: Mapping[str, str] | None = None,
    explain: bool = False,
    pool: str | None = None,
    cwd: str | None = None,
    trusted_only: bool = False,
) -> RecallResult:
    """Return the genes that match `error` or, if there are none, those that match `task`.

    Only genes that apply in `cwd` are returned. `agent` holds the caller's `model` and `kv`. With
    `trusted_only`, as in hooks, the search reads only the default branches of trusted pools,
    ignores `pool`, never blocks, omits stale genes, and returns one gene for each pitfall.
    """
    if trusted_only:
        pools = PoolSet(locations.list_active_pools(trusted_only=True), blocking=False)
    else:
        pools = PoolSet.open(cwd, pool)
        if error is None and task and _is_error_output(task):
            error = task
    project = Project(cwd)
    search = _Search(pools, project, max_results, scene or "", agent or {}, explain, trusted_only)
    try:
        with pools:
            for _ in pools.read_consistently():
                result = search.find_genes(task, error)
            result["warnings"] = pools.list_warnings() + search.warnings
    except IndexNotReadyError:
        # Return nothing: the pool that is not ready may quarantine a gene of another pool.
        return {"results": [], "warnings": ["An index is being built in the background."]}
    project.save_cache()
    if search.vector_cache and not search.vector_cache.is_complete:
        from evox_git.recall.embedding_job import start_embedding_process

        start_embedding_process(pools)
    return result


class _Search:
    """The options of one search in `pools`. If `is_for_hook`, it embeds no new genes."""

    def __init__(
        self,
        pools: PoolSet,
        project: Project,
        max_results: int,
        scene: str,
        agent: Mapping[str, str],
        explain: bool,
        is_for_hook: bool,
    ) -> None:
        self.warnings: list[str] = []
        self.vector_cache: VectorCache | None = None
        self._pools = pools
        self._max_results = max_results
        self._project = project
        self._eligibility = EligibilityCheck(pools, project, is_for_hook, scene)
        self._agent = agent
        self._explain = explain
        self._is_for_hook = is_for_hook

    def find_genes(self, task: str | None, error: str | None) -> RecallResult:
        result: RecallResult = {"results": [], "warnings": []}
        if error is not None:
            self._eligibility.query_text = error
            result = self._run_query(parse_query(error, QueryKind.ERROR))
        if task is not None and not result["results"]:
            self._eligibility.query_text = task
            result = self._run_query(self._parse_task(task))
        return result

    def _parse_task(self, text: str) -> Query:
        """Return a semantic query for a sentence if the model is available, or a lexical one."""
        from evox_git.recall.embedding_model import find_model_directory
        from evox_git.recall.task_query import TaskQuery

        query = TaskQuery(text)
        if not query.is_sentence or not self._pools.indexes:
            return query
        try:
            model_directory = find_model_directory()
            return self._parse_semantic_task(text, model_directory) if model_directory else query
        except EvoxError as error:
            self.warnings = [f"The task was matched without the embedding model. {error}"]
            return query

    def _parse_semantic_task(self, text: str, model_directory: str) -> Query:
        from evox_git.recall.embedder import Embedder
        from evox_git.recall.semantic_query import SemanticQuery
        from evox_git.recall.vector_cache import BATCH_SIZE, VectorCache

        max_inline_genes = 0 if self._is_for_hook else BATCH_SIZE
        self.vector_cache = VectorCache(Embedder(model_directory), max_inline_genes)
        return SemanticQuery(text, self.vector_cache)

    def _run_query(self, query: Query) -> RecallResult:
        databases = [index.db for index in self._pools.indexes]
        matches = rank_candidates(databases, query, self._eligibility.is_eligible)
        result: RecallResult = {"results": [], "warnings": []}
        if any(not match.suppression_reason for match in matches):
            from evox_git.recall.selection import select_matches

            selected = select_matches(
                self._pools, matches, self._agent, self._max_results, self._is_for_hook
            )
            result["results"] = [self._describe_selected(rated) for rated in selected]
        if self._explain:
            suppressed = [match for match in matches if match.suppression_reason]
            # Ineligible genes must not compete with eligible ones, so they are ranked separately.
            for match in rank_candidates(databases, query, self._is_stored_but_ineligible):
                if match.odds >= MIN_ODDS:
                    match.suppression_reason = self._eligibility.get_reason(match.id)
                    suppressed.append(match)
            suppressed.sort(key=lambda match: -match.odds)
            result["held_back"] = [
                self._describe_suppressed(match) for match in suppressed[:MAX_EXPLAINED_GENES]
            ]
        return result

    def _is_stored_but_ineligible(self, gene_id: str) -> bool:
        is_stored = bool(self._pools.find_containing_pools(gene_id))
        return is_stored and not self._eligibility.is_eligible(gene_id)

    def _describe_selected(self, rated: RatedMatch) -> RecalledGene:
        from evox_git.recall.descriptions import describe_gene

        match, matched = rated.match, rated.match.evidence.matched
        gene = describe_gene(
            self._pools, self._project, match.id, rated.feedback, match.score, matched
        )
        if self._explain:
            gene["evidence"] = _round_values(match.contributions)
            gene["standing"] = _round_values(rated.factors)
        return gene

    def _describe_suppressed(self, match: Match) -> SuppressedGene:
        """Omit the advice, and an unapproved gene's summary: they must not reach an agent."""
        is_approved = self._pools.get_state(match.id) == GeneState.APPROVED
        return {
            "id": match.id,
            "summary": match.gene.fields["summary"] if is_approved else "",
            "score": match.score,
            "reason": match.suppression_reason or "",
            "evidence": _round_values(match.contributions),
        }


def _is_error_output(text: str) -> bool:
    if ":" not in text or not has_error_keyword(text[-20_000:]):
        return False
    from evox_git.text.error_text import is_error_output

    return is_error_output(text)


def _round_values(values: Mapping[str, float]) -> dict[str, float]:
    return {name: round(value, 2) for name, value in values.items() if value}
