"""Search for genes, and their injection into a conversation within its size limits."""

from enum import StrEnum

from evox_git.hooks import holdout
from evox_git.hooks.conversation import SHORT_ID_LENGTH, ConversationState, record_journal_event
from evox_git.hosts.events import HookEvent
from evox_git.journal.event_log import JournalEventKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.recall.results import RecalledGene

# Hosts truncate or drop a response over 10,000 bytes, and a response can also contain a note.
MAX_RESPONSE_BYTES = 6000
MAX_TASK_BYTES = 18000
MAX_GENES_PER_RESPONSE = 3


class Trigger(StrEnum):
    """The triggers that inject genes, with their ids in the journal."""

    PROMPT = "T1"
    ACTION = "T2"
    ERROR = "T3"


_JOURNAL_MODES = {Trigger.PROMPT: "task", Trigger.ERROR: "error"}


def search_trusted_pools(
    event: HookEvent, trigger: Trigger, query: str | None = None, error: str | None = None
) -> list[RecalledGene]:
    """Return the genes that match `query` or `error`, and record the search in the journal."""
    from evox_git.recall.search import search_genes

    agent = {"model": event.model} if event.model else {}
    search = search_genes(task=query, error=error, agent=agent, cwd=event.cwd, trusted_only=True)
    results = search["results"]
    gene_ids = [result["id"] for result in results]
    mode = _JOURNAL_MODES[trigger]
    record_journal_event(
        event,
        JournalEventKind.RECALL,
        mode=mode,
        trigger=trigger,
        genes=gene_ids,
        call=event.call_id or None,
    )
    return results


def inject_unless_withheld(
    conversation: ConversationState, event: HookEvent, trigger: Trigger, results: list[RecalledGene]
) -> str:
    """Return the text of the search `results`, or "" if `conversation` is in the holdout.

    The group is drawn at the first match, so both groups are treated alike until then.
    """
    percent = holdout.load_percent() if results else 0
    # An unsaved group would be drawn again at every match.
    if percent and not conversation.holdout_group and conversation.is_writable:
        group = holdout.draw_group(percent)
        conversation.set_holdout_group(group)
        record_journal_event(
            event,
            JournalEventKind.ASSIGNMENT,
            group=group,
            percent=percent,
            trigger=trigger,
            genes=[result["id"] for result in results],
        )
    if percent and conversation.holdout_group == holdout.Group.WITHHELD:
        return ""
    return inject_genes(conversation, event, trigger, results)


def select_unseen(
    conversation: ConversationState, results: list[RecalledGene]
) -> list[RecalledGene]:
    """Return the first `MAX_GENES_PER_RESPONSE` of `results` that are new to `conversation`."""
    unseen = [result for result in results if not conversation.is_shown(result["id"])]
    return unseen[:MAX_GENES_PER_RESPONSE]


def inject_genes(
    conversation: ConversationState, event: HookEvent, trigger: Trigger, results: list[RecalledGene]
) -> str:
    """Return the text of the unseen `results` that fit the size limits, and mark them as shown."""
    max_bytes = MAX_RESPONSE_BYTES
    # Earlier matches on text must not keep an exact trigger from firing.
    if trigger != Trigger.ACTION:
        max_bytes = min(max_bytes, MAX_TASK_BYTES - conversation.injected_bytes)
    text, gene_ids = render_within_limit(select_unseen(conversation, results), max_bytes)
    if not gene_ids:
        return ""
    conversation.mark_shown(gene_ids)
    conversation.add_injected_bytes(len(text.encode()))
    targets = {target for result in results for target in result.get("targets", ())}
    record_journal_event(
        event,
        JournalEventKind.INJECTION,
        genes=gene_ids,
        trigger=trigger,
        call=event.call_id or None,
        targets=" ".join(sorted(targets)) or None,
    )
    return text


def render_within_limit(
    results: list[RecalledGene], max_bytes: int = MAX_RESPONSE_BYTES
) -> tuple[str, list[str]]:
    """Return the text and gene ids of the longest prefix of `results` that fits in `max_bytes`."""
    if not results:
        return "", []
    from evox_git.recall.rendering import render_results

    selected = []
    for result in results:
        is_too_long = len(render_results([result]).encode()) > MAX_RESPONSE_BYTES
        selected.append(_replace_with_reference(result) if is_too_long else result)
    while selected:
        text = render_results(selected)
        if len(text.encode()) <= max_bytes:
            return text, [result["id"] for result in selected]
        selected.pop()
    return "", []


def _replace_with_reference(result: RecalledGene) -> RecalledGene:
    """Replace the text of `result` by a command that prints it. A truncated fix could be wrong."""
    reference = f"Too long to show here. Read it with `evox show {result['id'][:SHORT_ID_LENGTH]}`."
    return {**result, "avoid": "", "fix": reference}
