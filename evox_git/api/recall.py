"""Recall the genes that match a task or an error."""

from collections.abc import Mapping

from evox_git.errors import UsageError
from evox_git.journal.event_log import JournalEventKind, record_event
from evox_git.recall.search import MAX_RESULTS, search_genes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.recall.results import RecallResult


def recall(
    *,
    query: str | None = None,
    error: str | None = None,
    top: int = MAX_RESULTS,
    scene: str | None = None,
    agent: Mapping[str, str] | None = None,
    explain: bool = False,
    record: str | None = None,
    pool: str | None = None,
    cwd: str | None = None,
    unasked: bool = False,
) -> RecallResult:
    """Return up to `top` genes that match `error` or, if there are none, the task `query`.

    `agent` holds the caller's `model` and `kv`. `record` is a note on the results for the journal.
    With `unasked`, recall behaves as in a hook: it reads only the default branches of trusted
    pools, never blocks, and does not write to the journal.
    """
    if query is None and error is None:
        raise UsageError("Neither a query nor an error was given.", "Give --query or --error.")
    if top < 1:
        raise UsageError(f"--top is {top}.", f"Give a number from 1 to {MAX_RESULTS}.")
    result = search_genes(
        task=query,
        error=error,
        max_results=min(top, MAX_RESULTS),
        scene=scene,
        agent=agent,
        explain=explain,
        pool=pool,
        cwd=cwd,
        trusted_only=unasked,
    )
    if not unasked:
        _record_recall(result, query, error, record)
    return result


def _record_recall(
    result: RecallResult, query: str | None, error: str | None, note: str | None
) -> None:
    gene_ids = [gene["id"] for gene in result["results"]]
    mode, text = ("task", query) if error is None else ("error", error)
    # Masking the text is slow, so store it only if `negate --cause not-relevant` can need it.
    record_event(
        JournalEventKind.RECALL, mode=mode, genes=gene_ids, query=text if gene_ids else None
    )
    if note is None:
        return
    if not record_event(JournalEventKind.VERIFICATION, text=note, query=text, genes=gene_ids):
        result["warnings"].append("The journal is not writable, so the note was not recorded.")
